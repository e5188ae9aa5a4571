package redact

import (
	"slices"
	"strings"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isWide(c byte) bool   { return c >= 0x80 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// at is s[i], and a line end beyond either end of s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// skip returns the first position from i on whose byte does not match.
func skip(s string, i int, match func(byte) bool) int {
	for i < len(s) && match(s[i]) {
		i++
	}
	return i
}

func all(s string, match func(byte) bool) bool { return skip(s, 0, match) == len(s) }

func lineEnd(s string, i int) int {
	return skip(s, i, func(c byte) bool { return c != '\n' })
}

// listed reports whether word is in a list of words that has a space before and after each.
func listed(word, list string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// followsEscape reports whether position i comes right after a spelled-out \n, \t, %20 or %3D.
func followsEscape(s string, i int) bool {
	return (at(s, i-2) == '\\' || at(s, i-3) == '%') && hasAnySuffix(s[:i], `\n`, `\t`, "%20", "%3D")
}

// quotedLength measures s up to its closing quote, or up to the line end if there is none.
func quotedLength(s, quote string) int {
	for i := 0; i < len(s); i++ {
		switch {
		case quote == "'" && strings.HasPrefix(s[i:], "''"): // YAML's escape
			i++
		case oneOf(s[i], "\r\n") || strings.HasPrefix(s[i:], quote):
			return i
		case s[i] == '\\' && at(s, i+1) != '\n':
			i++
		}
	}
	return len(s)
}

// span is a range of bytes within one line.
type span struct{ start, end int }

// maskSpans puts one Mask in place of each run of overlapping spans.
func maskSpans(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for i, found := range spans {
		if i == 0 || found.start > done {
			out.WriteString(s[done:found.start])
			out.WriteString(Mask)
		}
		done = max(done, found.end)
	}
	out.WriteString(s[done:])
	return out.String()
}
