package yamlfile

import "strings"

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenPlain
	tokenQuoted // quoted or block: never a number, a boolean or null
	tokenAlias
	tokenAnchor
	tokenTag
	tokenOpen
	tokenClose
	tokenComma
	tokenDash
	tokenQuestion
	tokenColon
)

type token struct {
	kind       tokenKind
	verbatim   bool // a scalar whose value is its source text
	start, end int  // in the source
	out        int  // in the adapted text
}

// maxTokens bounds memory, of which a token takes some 250 bytes on its way to a Node.
const maxTokens = 1_000_000

// standIn takes the place of text that needs no decoding.
const standIn = "x"

// adapter respells a file for yaml.v3, which follows YAML 1.1 and reports no
// byte offsets. It drops comments, replaces whatever yaml.v3 would refuse or
// misread, and lists the tokens so that each node can be given its source span.
type adapter struct {
	text    string
	dialect Dialect
	out     []byte
	tokens  []token
	handles map[string]string // from %TAG
	err     *SyntaxError

	pos       int
	lineStart int
	fresh     bool // no token yet on this line
	indent    int  // leading spaces of this line
	tab       int  // first tab between this line's tokens, or -1

	longQuote token // the last quoted scalar that spans lines

	started, ended bool // by --- and ...
	directive      int  // a directive that still waits for ---, or -1

	layout
}

func adapt(text string, d Dialect) (*adapter, *SyntaxError) {
	a := &adapter{text: text, dialect: d, directive: -1, layout: layout{needsColon: -1}}
	a.out = make([]byte, 0, len(text)/4)
	a.tokens = make([]token, 0, min(len(text)/16, 1<<12))
	a.enterLine(textStart(text))
	for a.skipSpace(); a.err == nil && a.pos < len(text); a.skipSpace() {
		if !a.documentSyntax() {
			a.placeToken()
			a.readToken()
		}
		if a.err == nil && len(a.tokens) > maxTokens {
			a.err = overLimit(a.pos, a.pos, ReasonTooManyValues)
		}
	}
	if a.directive >= 0 {
		a.failLine(a.directive, ReasonDirective)
	}
	a.finishLayout()
	return a, a.err
}

// fail keeps the first fault, blamed on a quote or bracket left open if that led to it.
func (a *adapter) fail(start, end int, reason string) {
	if a.err != nil {
		return
	}
	a.err = refuse(start, min(end, len(a.text)), reason)
	if n := len(a.flows); n > 0 && a.flows[n-1].escaped {
		a.err = refuse(a.flows[n-1].start, a.flows[n-1].start+1, ReasonOpenBracket)
	}
	if q := a.longQuote; q.kind == tokenQuoted && start >= q.end && start <= lineEnd(a.text, q.end) {
		a.err = refuse(q.start, q.start+1, ReasonOpenQuote)
	}
}

func (a *adapter) failLine(start int, reason string) { a.fail(start, lineEnd(a.text, start), reason) }

func (a *adapter) last() token {
	if len(a.tokens) == 0 {
		return token{}
	}
	return a.tokens[len(a.tokens)-1]
}

// at reads a byte; past the end the text goes on as line breaks.
func (a *adapter) at(i int) byte {
	if i < len(a.text) {
		return a.text[i]
	}
	return '\n'
}

// breakAt knows that yaml 2 takes a lone CR for text.
func (a *adapter) breakAt(i int) bool {
	c := a.at(i)
	return c == '\n' || c == '\r' && (a.dialect == Patch || strings.HasPrefix(a.text[i:], "\r\n"))
}

func (a *adapter) spaceAt(i int) bool { return isBlank(a.at(i)) || isBreak(a.at(i)) }

// boundaryAt reports whether a word ends before i.
func (a *adapter) boundaryAt(i int) bool {
	return a.spaceAt(i) || len(a.flows) > 0 && isFlowIndicator(a.at(i))
}

func isFlowIndicator(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

func (a *adapter) endOfLine(i int) int {
	end := lineEnd(a.text, i)
	for !a.breakAt(end) {
		end = lineEnd(a.text, end+1)
	}
	return end
}

func (a *adapter) skipBlanks(i int) int {
	for isBlank(a.at(i)) {
		i++
	}
	return i
}

func (a *adapter) enterLine(start int) {
	a.pos, a.lineStart, a.fresh, a.tab = start, start, true, -1
	a.indent = indentOf(a.text[start:])
}

func (a *adapter) skipSpace() {
	for a.pos < len(a.text) {
		switch c := a.text[a.pos]; {
		case isBlank(c):
			if c == '\t' && a.tab < 0 {
				a.tab = a.pos
			}
			a.pos++
		case c == '#':
			if a.dialect == Settings && !a.fresh && !a.spaceAt(a.pos-1) {
				a.fail(a.pos, a.pos+1, ReasonTightComment)
			}
			a.pos = a.endOfLine(a.pos)
		case a.breakAt(a.pos):
			a.enterLine(nextLine(a.text, a.pos))
		default:
			return
		}
	}
}

// documentSyntax consumes a directive or a document marker. yaml.v3 sees neither.
func (a *adapter) documentSyntax() bool {
	rest := a.text[a.pos:]
	atMargin := a.pos == a.lineStart
	// js-yaml does not count a tab as indentation here.
	opening := (atMargin || a.dialect == Patch && a.indent == 0) && !a.started && len(a.tokens) == 0
	switch {
	case (opening || a.ended) && a.dialect == Settings && strings.HasPrefix(rest, bom) && !strings.HasSuffix(a.text[:a.pos], bom):
		a.enterLine(a.pos + len(bom))
	case a.ended:
		a.failLine(a.pos, ReasonDocuments)
	case opening && rest[0] == '%':
		a.readDirective()
	case opening && strings.HasPrefix(rest, "---") && (a.dialect == Patch || a.spaceAt(a.pos+3)):
		a.started, a.directive = true, -1
		a.pos += 3
		a.indent = a.skipBlanks(a.pos) - a.lineStart
		a.onMarkerLine = a.lineStart + 1
	case atMargin && startsWithWord(rest, "---"):
		a.finishLayout()
		a.fail(a.pos, a.pos+3, ReasonDocuments)
	case atMargin && startsWithWord(rest, "..."):
		a.finishLayout()
		a.ended = true
		a.pos += 3
	default:
		return false
	}
	return true
}

func (a *adapter) readDirective() {
	a.directive, a.pos = a.pos, a.endOfLine(a.pos)
	line, _, _ := strings.Cut(a.text[a.directive:a.pos], " #")
	words := strings.Fields(line)
	switch {
	case words[0] == "%TAG" && len(words) == 3:
		if a.handles == nil {
			a.handles = map[string]string{}
		}
		a.handles[words[1]] = words[2]
	case words[0] == "%YAML" && len(words) == 2 && a.readsVersion(words[1]):
	case words[0] == "%TAG", words[0] == "%YAML", words[0] == "%" && a.dialect == Patch:
		a.failLine(a.directive, ReasonDirective)
	}
}

func (a *adapter) readsVersion(version string) bool {
	major, minor, _ := strings.Cut(version, ".")
	return allDigits(major) && allDigits(minor) && (major == "1" || a.dialect == Settings)
}

// emit records the token that ends at end, and writes its spelling for yaml.v3.
func (a *adapter) emit(kind tokenKind, end int, spelling string) {
	verbatim := spelling == standIn
	a.tokens = append(a.tokens, token{kind: kind, verbatim: verbatim, start: a.pos, end: end, out: len(a.out)})
	a.out = append(a.out, spelling...)
	if i := strings.LastIndexAny(a.text[a.pos:end], "\r\n"); i >= 0 && a.breakAt(a.pos+i) {
		a.lineStart, a.tab = a.pos+i+1, -1
		a.indent = indentOf(a.text[a.lineStart:])
		if startsWithAny(a.text[a.pos:], `"'`) {
			a.longQuote = a.last()
		}
	}
	a.pos, a.fresh = end, false
}

func (a *adapter) readToken() {
	c := a.text[a.pos]
	inFlow := len(a.flows) > 0
	switch {
	case c == '-' && a.boundaryAt(a.pos+1):
		a.dash()
	case c == '?' && a.boundaryAt(a.pos+1):
		a.question()
	case c == ':' && (a.boundaryAt(a.pos+1) || inFlow && a.complete()):
		a.colon()
	case inFlow && c == ',':
		a.comma()
	case inFlow && (c == ']' || c == '}'):
		a.closeFlow()
	default:
		a.beginNode()
		a.readNode(c, inFlow)
	}
}

func (a *adapter) readNode(c byte, inFlow bool) {
	switch {
	case c == '[' || c == '{':
		a.openFlow()
	case c == '&':
		a.readName(tokenAnchor, "&a")
	case c == '*':
		a.readName(tokenAlias, standIn)
	case c == '!':
		a.readName(tokenTag, "!t")
	case c == '"' || c == '\'':
		a.readQuoted(c)
	case (c == '|' || c == '>') && !inFlow:
		a.readBlockScalar()
	case c == '@':
		a.fail(a.pos, a.pos+1, ReasonAt)
	case strings.IndexByte("%`|>,]}", c) >= 0:
		a.fail(a.pos, a.pos+1, ReasonReserved)
	default:
		a.readPlain()
	}
}

// readName reads an anchor, an alias or a tag. Their names may hold characters
// that yaml.v3 refuses, so the builder takes them from the source.
func (a *adapter) readName(kind tokenKind, spelling string) {
	end := a.pos + 1
	// A verbatim tag may hold commas, and js-yaml reads any tag up to a space.
	upToSpace := kind == tokenTag && (a.dialect == Patch || a.at(end) == '<')
	for !a.spaceAt(end) && (upToSpace || !isFlowIndicator(a.at(end))) {
		end++
	}
	touchesValue := a.dialect == Settings && kind != tokenAlias && (a.at(end) == '[' || a.at(end) == '{')
	twice := !a.fresh && a.last().kind == kind
	if touchesValue || twice || kind != tokenTag && end == a.pos+1 {
		a.fail(a.pos, a.pos+1, ReasonReserved)
	}
	a.emit(kind, end, spelling)
}
