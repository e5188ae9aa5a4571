package yamlfile

import (
	"strings"
	"unicode/utf8"
)

// closeValue adds the quote or bracket that a line lacks at its end. The fault
// may show further down, where the open value runs into something else.
func (m *mender) closeValue(entry []line, r reading) []line {
	i := firstUnclosed(entry, r.line)
	if i < 0 || entry[i].unended || !utf8.ValidString(entry[i].text) {
		return nil
	}
	p := dissect(entry[i].text)
	closer := m.missingCloser(p)
	if closer == "" || p.key == "disabled" && !strings.HasPrefix(p.value, exprTag) {
		return nil
	}
	m.did(FixUnclosed)
	return withText(entry, i, p.withValue(entry[i].text, p.value+closer))
}

// firstUnclosed finds, up to line last, a value that its line leaves open and no line below goes on with.
func firstUnclosed(entry []line, last int) int {
	for i := nextLive(entry, -1); i <= last; i = nextLive(entry, i) {
		p := dissect(entry[i].text)
		value := p.bare()
		openQuote := startsWithAny(value, `"'`) && quotedLength(value) == 0
		openBracket := startsWithAny(value, "[{") && strings.Count(value, "[")+strings.Count(value, "{") > strings.Count(value, "]")+strings.Count(value, "}")
		if !openQuote && !openBracket && !p.opensText() {
			continue
		}
		end := blockEnd(entry, i, p.owner()+1)
		if (openQuote || openBracket) && end == i+1 && !p.loose() && !continues(entry, i) {
			return i
		}
		i = end - 1
	}
	return -1
}

// continues reports whether the line below i, though not indented, looks like more of its value.
func continues(entry []line, i int) bool {
	next := nextLive(entry, i)
	if next == len(entry) {
		return false
	}
	p := dissect(entry[next].text)
	return p.loose()
}

// missingCloser returns "" if the opening mark may be the slip, or its partner could go in several places.
func (m *mender) missingCloser(p parts) string {
	value := p.bare()
	mark, content := value[:1], value[1:]
	if startsWithAny(mark, "[{") {
		return m.missingBracket(value)
	}
	kind, _ := resolve(content, m.dialect)
	doubtful := kind != String || startsWithAny(content, `!&*[{|>"' `) || isComment(p.afterValue) ||
		strings.ContainsAny(content, curlyQuotes) || strings.HasSuffix(content, `"`) || strings.HasSuffix(content, "'") && p.value == value ||
		p.key == "" && keyLength(content) > 0
	if doubtful || quotedLength(value+mark) == 0 {
		return ""
	}
	return mark
}

func (m *mender) missingBracket(value string) string {
	a, fault := adapt(value, m.dialect)
	if fault == nil || fault.Reason != ReasonOpenBracket || len(a.flows) != 1 || !a.complete() {
		return ""
	}
	depth := 0
	for _, t := range a.tokens {
		switch {
		case t.kind == tokenOpen:
			depth++
		case t.kind == tokenClose:
			depth--
		case t.kind == tokenComma && depth > 1 && value[a.last().start] == closerOf(value[0]):
			return ""
		}
	}
	if value[0] == '{' && !a.flows[0].paired {
		return ""
	}
	return string(closerOf(value[0]))
}

func closerOf(bracket byte) byte {
	if bracket == '[' {
		return ']'
	}
	return '}'
}
