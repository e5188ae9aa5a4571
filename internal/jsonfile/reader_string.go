package jsonfile

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// windowsPath matches text with a drive, a server or a leading dot, as in C:\ or link:..\ .
var windowsPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w+:/*)?([A-Za-z]:|\.\.?|\\)\\`)
})

// closingQuotes lists what may close a string that c opens. Input methods curl quotes either way.
func closingQuotes(c rune) string {
	switch c {
	case '"':
		return `"`
	case '\'':
		return `'`
	case '“', '”':
		return `”“"`
	case '‘', '’':
		return `’‘'`
	}
	return ""
}

// quoted is one reading of the text after an opening quote.
type quoted struct {
	body      []byte
	closer    rune // 0 if the reading stopped short of one
	end       int  // past the closing quote
	escapes   int  // how many are valid
	badEscape int  // offset of the first invalid one, or -1
}

func scanQuoted(text []byte, closers string, escaping bool) quoted {
	q := quoted{badEscape: -1}
	for q.end < len(text) && text[q.end] >= ' ' {
		c, size := utf8.DecodeRune(text[q.end:])
		if strings.ContainsRune(closers, c) {
			q.body, q.closer = text[:q.end], c
			q.end += size
			return q
		}
		if c == '\\' && escaping {
			if isEscape(text[q.end+1:], closers) {
				q.escapes++
				size++
			} else if q.badEscape < 0 {
				q.badEscape = q.end
			}
		}
		q.end += size
	}
	q.body = text[:q.end]
	return q
}

func isEscape(after []byte, closers string) bool {
	if len(after) >= 5 && after[0] == 'u' {
		return len(bytes.TrimLeft(after[1:5], "0123456789abcdefABCDEF")) == 0
	}
	return len(after) > 0 && (strings.IndexByte(`"\/bfnrt`, after[0]) >= 0 || after[0] == '\'' && closers == "'")
}

func (r *reader) readString(opener rune, size int) {
	start := r.pos + size
	text, closers := r.src[start:], closingQuotes(opener)
	q := scanQuoted(text, closers, true)
	if opener == '"' && !endsCleanly(q, text) {
		if curled := scanQuoted(text, `"”`, true); curled.closer == '”' && !bytes.ContainsRune(curled.body, '“') {
			q = curled
		}
	}
	if opener != '"' {
		r.note(wrongQuotes, r.pos, size)
	} else if q.closer == '”' {
		r.note(wrongQuotes, start+len(q.body), len("”"))
	}

	escaping := q.badEscape < 0 && q.closer != 0
	if !escaping {
		// In a path, even \n and a final \" are separators. Elsewhere they leave us guessing.
		plain := scanQuoted(text, closers, false)
		switch {
		case plain.closer != 0 && (q.escapes == 0 || windowsPath().Match(plain.body)):
			r.note(loneBackslash, start+max(q.badEscape, bytes.IndexByte(text, '\\')), 1)
		case q.closer != 0:
			r.note(unclearEscape, start+q.badEscape, 1)
		case q.end == len(text) || text[q.end] == 0:
			r.note(cutOff, start+q.end, 0)
		case text[q.end] == '\n' || text[q.end] == '\r':
			r.note(unclosedString, r.pos, size+q.end)
		default:
			r.note(controlInString, start+q.end, 1)
		}
		q = plain
	}
	r.out = appendString(r.out, q.body, escaping)
	r.pos = start + q.end
}

// endsCleanly reports whether q is closed, and followed by something that can follow a string.
func endsCleanly(q quoted, text []byte) bool {
	next, size := utf8.DecodeRune(text[q.end:])
	return q.closer != 0 && (size == 0 || strings.ContainsRune(whitespace+",:]}，：/", next))
}

// appendString writes body in double quotes. Unless escaping, a lone backslash stands for itself.
func appendString(out, body []byte, escaping bool) []byte {
	out = append(out, '"')
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			out = append(out, `\"`...)
		case c != '\\':
			out = append(out, c)
		case escaping:
			if i++; body[i] != '\'' {
				out = append(out, c)
			}
			out = append(out, body[i])
		default:
			out = append(out, `\\`...)
			// A pair is a separator that was doubled already, unless it leads a server's name.
			leads := i == 0 || string(body[:i]) == "link:" || string(body[:i]) == "file:"
			if !leads && bytes.HasPrefix(body[i:], []byte(`\\`)) {
				i++
			}
		}
	}
	return append(out, '"')
}
