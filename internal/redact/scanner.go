package redact

import "strings"

// reading is what a text is, and so how much doubt goes in favour of masking.
type reading int

const (
	prose   reading = iota // messages and logs, whose sentences and ids must survive
	harvest                // a config file to learn from; a wrong guess would be masked everywhere
	excerpt                // a config file to show; a wrong guess costs one value
)

// scanner finds secrets by their shape in one pass. Its finders may read ahead; each notes
// how far it got and does not start again before that point.
type scanner struct {
	text    string
	reading reading
	spans   []span

	valueEnd, urlEnd, pemEnd int
	nestedEnd, flowEnd       [rankSecret + 1]int
}

func findSecrets(text string, how reading) []span {
	s := scanner{text: text, reading: how}
	for i := 0; i < len(text); {
		end := skip(text, i, isKeyByte)
		if end == i {
			i++
			continue
		}
		word := span{i, end}
		s.issuedTokens(word)
		s.authScheme(word)
		s.privateKey(word)
		s.url(word)
		s.entry(word)
		s.chineseEntry(word)
		i = end
	}
	if how != prose {
		s.opaqueValues()
		s.namedValues()
	}
	return s.spans
}

func isKeyByte(c byte) bool {
	return isAlnum(c) || c == '_' || c == '-' || c == '.'
}

func (s *scanner) add(start, end int) {
	if start < end {
		s.spans = append(s.spans, span{start, end})
	}
}

// addGenerated masks the token at start if it looks generated.
func (s *scanner) addGenerated(start int) {
	token := strings.TrimRight(s.text[start:start+tokenLength(s.text[start:])], ".")
	if looksGenerated(token) && !isHarmless(token) {
		s.add(start, start+len(token))
	}
}

// line is one line of a config file, or of a parser's quotation from one.
type line struct {
	span        // its content, after any margin
	indent int  // where the content starts, not counting a gutter
	item   bool // it opens with a list's dash
	quoted bool // it has a gutter, such as " 12 | "
}

// lineAt reads the line that starts at start. A comment sign is part of the margin,
// since a secret that is commented out is still a secret.
func (s *scanner) lineAt(start int) line {
	var l line
	l.end = lineEnd(s.text, start)
	text := strings.TrimRight(s.text[:l.end], "\r \t")
	l.end = max(start, len(text))

	number := skip(text, start, func(c byte) bool { return isBlank(c) || c == '>' })
	if bar := skip(text, number, isDigit); bar > number && strings.HasPrefix(text[bar:], " |") {
		start, l.quoted = bar+len(" |"), true
	}
	if strings.HasPrefix(s.text[start:], byteOrderMark) {
		start += len(byteOrderMark)
	}
	l.start = skip(text, start, func(c byte) bool { return isBlank(c) || c == '#' })
	l.indent = l.start - start
	for at(text, l.start) == '-' && isBlank(at(text, l.start+1)) {
		l.start, l.item = skip(text, l.start+1, isBlank), true
	}
	return l
}

const byteOrderMark = "\uFEFF"

// lineOpenedBy returns the line whose content starts with the key at start, if there is one.
func (s *scanner) lineOpenedBy(start int) (line, bool) {
	if isQuote(at(s.text, start-1)) {
		start--
	}
	if strings.HasSuffix(s.text[:start], "export ") {
		start -= len("export ")
	}
	margin := strings.TrimRight(s.text[:start], " \t#->|0123456789"+byteOrderMark)
	if at(margin, len(margin)-1) != '\n' {
		return line{}, false
	}
	l := s.lineAt(len(margin))
	return l, l.start == start
}

// nextLine returns the line after the one that holds position i.
func (s *scanner) nextLine(i int) (line, bool) {
	start := lineEnd(s.text, i) + 1
	if start > len(s.text) {
		return line{}, false
	}
	return s.lineAt(start), true
}
