package yamlfile

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// plainLineEnd returns where a plain scalar's text ends on the line of i, and
// whether the scalar runs up to the line break.
func (a *adapter) plainLineEnd(i int) (end int, open bool) {
	inFlow := len(a.flows) > 0
	for end = i; !a.breakAt(i); i++ {
		c := a.text[i]
		if c == ':' && a.boundaryAt(i+1) || c == '#' && a.spaceAt(i-1) || inFlow && isFlowIndicator(c) {
			return end, false
		}
		if !isBlank(c) {
			end = i + 1
		}
	}
	return end, true
}

// plainGoesOn finds the next text that continues a plain scalar after end.
func (a *adapter) plainGoesOn(end int) (next int, ok bool) {
	for next = a.skipBlanks(end); next < len(a.text); {
		start := nextLine(a.text, next)
		next = a.skipBlanks(start)
		indented := indentOf(a.text[start:]) > a.margin()
		if !a.breakAt(next) {
			return next, indented && !isDocumentMarker(a.text[start:])
		}
		if a.dialect == Settings && !indented && strings.Contains(a.text[start:next], "\t") {
			break
		}
	}
	return 0, false
}

func (a *adapter) readPlain() {
	end, open := a.plainLineEnd(a.pos)
	firstEnd := end
	for open {
		next, ok := a.plainGoesOn(end)
		if !ok {
			break
		}
		var more int
		if more, open = a.plainLineEnd(next); more > next {
			end = more
		}
	}
	a.checkCharacters(a.pos, end, isUnprintable)
	if end == firstEnd {
		a.emit(tokenPlain, end, standIn)
		return
	}
	// Single quotes fold lines in the same way, and let any character through.
	a.emit(tokenPlain, end, "'"+a.mask(strings.ReplaceAll(a.text[a.pos:end], "'", "''"))+"'")
}

func (a *adapter) readQuoted(quote byte) {
	var spelling strings.Builder
	copied := a.pos
	decode := false
	for i := a.pos + 1; i < len(a.text) && a.err == nil; i++ {
		switch c := a.text[i]; {
		case c == '\'' && quote == '\'' && a.at(i+1) == '\'':
			decode = true
			i++
		case c == quote:
			a.checkCharacters(a.pos, i, isControl)
			if decode {
				a.emit(tokenQuoted, i+1, spelling.String()+a.mask(a.text[copied:i+1]))
			} else {
				a.emit(tokenQuoted, i+1, standIn)
			}
			return
		case c == '\\' && quote == '"' && !a.breakAt(i+1):
			escape, length := respellEscape(a.text[i:])
			if length == 0 {
				a.fail(i, i+1, ReasonEscape)
				return
			}
			spelling.WriteString(a.mask(a.text[copied:i]) + escape)
			copied, decode = i+length, true
			i = copied - 1
		case a.breakAt(i):
			decode = true
			if !a.quoteGoesOn(nextLine(a.text, i)) {
				i = len(a.text)
			}
		}
	}
	a.fail(a.pos, a.pos+1, ReasonOpenQuote)
}

func (a *adapter) quoteGoesOn(start int) bool {
	line := a.text[start:]
	indent := indentOf(line)
	return !isDocumentMarker(line) && (a.dialect == Patch || indent > a.margin() || a.breakAt(start+indent))
}

// respellEscape gives yaml.v3 a form that it takes for the escape that starts
// text. The length is 0 if the escape is invalid.
func respellEscape(text string) (spelling string, length int) {
	switch c := text[1]; {
	case c == '/':
		return "/", 2
	case strings.IndexByte("0abt\tnvfre \"\\N_LP", c) >= 0:
		return text[:2], 2
	}
	r, length := hexEscape(text)
	if low, n := hexEscape(text[length:]); utf16.DecodeRune(r, low) != utf8.RuneError {
		r, length = utf16.DecodeRune(r, low), length+n
	}
	return maskRune(r), length
}

func hexEscape(text string) (r rune, length int) {
	for prefix, length := range map[string]int{`\x`: 4, `\u`: 6, `\U`: 10} {
		if len(text) >= length && strings.HasPrefix(text, prefix) {
			if code, err := strconv.ParseUint(text[2:length], 16, 31); err == nil {
				return rune(code), length
			}
		}
	}
	return 0, 0
}

// blockHeader reads the indicators after | or >. The indent is 0 unless stated.
func (a *adapter) blockHeader() (chomp string, indent, end int) {
	for end = a.pos + 1; ; end++ {
		switch c := a.at(end); {
		case chomp == "" && (c == '+' || c == '-'):
			chomp = string(c)
		case indent == 0 && c >= '1' && c <= '9':
			indent = max(a.margin(), 0) + int(c-'0')
		default:
			if rest := a.skipBlanks(end); !a.breakAt(rest) && (rest == end || a.at(rest) != '#') {
				a.fail(a.pos, a.pos+1, ReasonReserved)
			}
			return chomp, indent, end
		}
	}
}

// blockIndent finds the indentation of a block scalar whose lines begin at start.
func (a *adapter) blockIndent(start int) int {
	indent := a.margin() + 1
	for ; start < len(a.text); start = nextLine(a.text, start) {
		depth := indentOf(a.text[start:])
		if !a.breakAt(start + depth) {
			if a.dialect == Settings && depth > a.margin() && depth < indent {
				a.failLine(start+depth, ReasonIndent)
			}
			return max(indent, depth)
		}
		indent = max(indent, depth)
	}
	return indent
}

// readBlockScalar states the indentation for yaml.v3, which otherwise stumbles on tabs.
func (a *adapter) readBlockScalar() {
	chomp, indent, end := a.blockHeader()
	start := nextLine(a.text, a.endOfLine(end))
	if indent == 0 {
		indent = a.blockIndent(start)
	}
	var spelling strings.Builder
	spelling.WriteString(a.text[a.pos:a.pos+1] + "1" + chomp)
	pad := "\n" + spaces(max(a.margin(), 0)+1)
	for ; start < len(a.text); start = nextLine(a.text, a.endOfLine(start)) {
		line := a.text[start:a.endOfLine(start)]
		depth := indentOf(line)
		if depth < min(indent, len(line)) || isDocumentMarker(line) {
			if a.dialect == Settings && line[depth] == '\t' {
				a.fail(start+depth, start+depth+1, ReasonTab)
			}
			break
		}
		if len(line) > indent || chomp == "+" {
			end = start + len(line)
		}
		a.checkCharacters(start, start+len(line), isUnprintable)
		spelling.WriteString(pad)
		spelling.WriteString(a.mask(line[min(indent, len(line)):]))
	}
	// The comment that ends the scalar keeps the next line break out of its value.
	a.emit(tokenQuoted, end, spelling.String()+"\n#")
}

// checkCharacters refuses what js-yaml refuses in a scalar; yaml 2 takes anything.
func (a *adapter) checkCharacters(start, end int, refused func(rune) bool) {
	if a.dialect != Patch {
		return
	}
	if i := strings.IndexFunc(a.text[start:end], refused); i >= 0 {
		a.fail(start+i, start+i+1, ReasonControl)
	}
}
