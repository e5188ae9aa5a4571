package jsonfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// expectation is what the grammar allows next.
type expectation int

const (
	wantValue expectation = iota
	wantEntry             // after an opening bracket or a comma
	wantColon
	wantComma // or a closing bracket; at the top level, the end
)

// bracket is an object or array that is still open.
type bracket struct {
	closer    rune
	indent    []byte // of the line that opened it
	multiline bool
}

// reader copies src to out as valid JSON, noting each fault. It halts at one that it cannot
// mend or, if strict, at the first. It does not recurse, as JSON.parse has no depth limit.
type reader struct {
	src    []byte
	strict bool

	pos    int
	want   expectation
	open   []bracket
	indent []byte // of the current line

	out                  []byte
	valueEnd, valueDepth int // len(out) and len(open) after the last complete value
	comma                struct{ pos, out, size int }
	outdented            bool // some bracket closed left of its opening line, so another is missing above

	first  *SyntaxError
	fixes  []string
	halted bool
}

// note records a fault in src[start:start+length] and reports whether reading goes on.
func (r *reader) note(f fault, start, length int) bool {
	if r.first == nil {
		r.first = &SyntaxError{Offset: start, Length: length, Reason: f.reason}
	}
	if !slices.Contains(r.fixes, f.fix) {
		r.fixes = append(r.fixes, f.fix)
	}
	r.halted = r.halted || r.strict || f.fix == ""
	return !r.halted
}

// replace notes a fault in the next length bytes, and writes text in their place.
func (r *reader) replace(f fault, length int, text string) {
	if r.note(f, r.pos, length) {
		r.out = append(r.out, text...)
		r.pos += length
	}
}

func (r *reader) keep(length int) {
	r.out = append(r.out, r.src[r.pos:r.pos+length]...)
	r.pos += length
}

func (r *reader) at(prefix string) bool {
	return bytes.HasPrefix(r.src[r.pos:], []byte(prefix))
}

func (r *reader) inObject() bool {
	return len(r.open) > 0 && r.open[len(r.open)-1].closer == '}'
}

func (r *reader) read() {
	r.indent = leadingBlanks(r.src)
	for r.pos < len(r.src) && !r.halted {
		if c, size := utf8.DecodeRune(r.src[r.pos:]); !r.filler(c, size) {
			r.token(c, size)
		}
	}
	switch {
	case r.halted, len(r.open) == 0 && r.want == wantComma:
	case len(r.open) == 0:
		r.note(empty, 0, 0)
	case len(r.open) > 1 || !r.inObject() || r.want != wantComma || r.outdented:
		r.note(cutOff, r.pos, 0)
	case r.note(missingBrace, r.pos, 0):
		r.out = bytes.TrimRight(r.out, whitespace)
		r.closeAll()
	}
}

func (r *reader) token(c rune, size int) {
	switch {
	case r.at("<<<<<<<"):
		r.note(mergeConflict, r.pos, len("<<<<<<<"))
	case len(r.open) == 0 && r.want == wantComma:
		r.afterDocument(c, size)
	case c == 0:
		r.note(cutOff, r.pos, 1)
	case r.want == wantColon && (c == ':' || c == '：'):
		r.punctuation(":", size)
		r.want = wantValue
	case r.want == wantColon:
		r.note(missingColon, r.pos, size)
	case r.want != wantValue && (c == ',' || c == '，'):
		r.readComma(size)
	case r.want != wantValue && (c == '}' || c == ']'):
		r.closeBracket(c)
	case r.want == wantComma:
		r.supplyComma(c, size)
	case r.want == wantEntry && r.inObject():
		r.readKey(c, size)
	default:
		r.readValue(c, size)
	}
}

func (r *reader) afterDocument(c rune, size int) {
	switch c {
	case '}':
		r.drop(surplusBrace, size)
	case ',':
		r.replace(trailingComma, size, "")
	default:
		r.note(trailingText, r.pos, size)
	}
}

func (r *reader) punctuation(ascii string, size int) {
	if size > 1 {
		r.replace(fullWidth, size, ascii)
	} else {
		r.keep(1)
	}
}

func (r *reader) readComma(size int) {
	if r.want != wantComma {
		r.replace(surplusComma, size, "")
		return
	}
	r.comma.pos, r.comma.out, r.comma.size = r.pos, len(r.out), size
	r.punctuation(",", size)
	r.want = wantEntry
}

func (r *reader) supplyComma(c rune, size int) {
	startsEntry := c == '{' || c == '[' || closingQuotes(c) != "" || isWordRune(c)
	// Text that touches a string may be part of it, behind an unescaped quote.
	touchesString := r.valueEnd == len(r.out) && r.out[r.valueEnd-1] == '"'
	if !startsEntry || touchesString {
		r.note(unexpected, r.pos, size)
	} else if r.note(missingComma, r.pos, size) {
		r.out = slices.Insert(r.out, r.valueEnd, ',')
		r.want = wantEntry
	}
}

func (r *reader) closeBracket(c rune) {
	innermost := r.open[len(r.open)-1]
	if c != innermost.closer {
		r.note(wrongBracket, r.pos, 1)
		return
	}
	if r.want == wantEntry && r.comma.size > 0 {
		if !r.note(trailingComma, r.comma.pos, r.comma.size) {
			return
		}
		r.out = slices.Delete(r.out, r.comma.out, r.comma.out+1)
	}
	r.outdented = r.outdented || len(r.indent) < len(innermost.indent)
	r.open = r.open[:len(r.open)-1]
	r.keep(1)
	r.endValue()
}

// closeAll ends the document, with each closing bracket laid out like its opening one.
func (r *reader) closeAll() {
	newline := lineEnd(r.src)
	for _, b := range slices.Backward(r.open) {
		if b.multiline {
			r.out = append(append(r.out, newline...), b.indent...)
		}
		r.out = utf8.AppendRune(r.out, b.closer)
	}
	r.out = append(r.out, newline...)
}

func (r *reader) readKey(c rune, size int) {
	r.want = wantColon
	if closingQuotes(c) != "" {
		r.readString(c, size)
	} else if word := r.word(); len(word) > 0 {
		r.replace(unquotedKey, len(word), `"`+string(word)+`"`)
	} else {
		r.note(unexpected, r.pos, size)
	}
}

func (r *reader) readValue(c rune, size int) {
	switch {
	case c == '{' || c == '[':
		r.keep(1)
		closer := c + 2 // In ASCII, for both kinds.
		r.open = append(r.open, bracket{closer, r.indent, r.at("\n") || r.at("\r\n")})
		r.want, r.comma.size = wantEntry, 0
		return
	case closingQuotes(c) != "":
		r.readString(c, size)
	default:
		r.readLiteral(size)
	}
	if !r.halted {
		r.endValue()
	}
}

func (r *reader) readLiteral(size int) {
	word := r.word()
	end, valid := r.pos+len(word), json.Valid(word)
	// Of these, only true, false and null show by themselves that they are whole.
	whole := valid && unicode.IsLetter(rune(word[0]))
	switch {
	case !whole && len(r.open) > 0 && (end == len(r.src) || r.src[end] == 0):
		r.note(cutOff, end, 0)
	case !valid:
		r.note(badValue, r.pos, max(len(word), size))
	default:
		r.keep(len(word))
	}
}

func (r *reader) endValue() {
	r.want, r.valueEnd, r.valueDepth = wantComma, len(r.out), len(r.open)
}

// word is the literal or unquoted key at the current position.
func (r *reader) word() []byte {
	rest := r.src[r.pos:]
	end := 0
	for end < len(rest) && !startsComment(rest[end:]) {
		c, size := utf8.DecodeRune(rest[end:])
		if !isWordRune(c) {
			break
		}
		end += size
	}
	return rest[:end]
}

func isWordRune(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("_$@/.+-", c)
}
