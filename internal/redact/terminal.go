package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// neutralise drops escape sequences and the \r of \r\n. Anything else that could move the
// cursor or reorder text becomes U+FFFD, so that the reader sees that something was there.
func neutralise(s string) string {
	if !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch sequence := escapeLength(s); {
		case sequence > 0:
			size = sequence
		case strings.HasPrefix(s, "\r\n"):
		case isUnsafe(r):
			out.WriteRune(utf8.RuneError)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// escapeLength measures the complete CSI or OSC sequence that s starts with, if any.
func escapeLength(s string) int {
	switch {
	case strings.HasPrefix(s, "\x1b["):
		final := skip(s, 2, func(c byte) bool { return ' ' <= c && c <= '?' })
		if c := at(s, final); '@' <= c && c <= '~' {
			return final + 1
		}
	case strings.HasPrefix(s, "\x1b]"):
		end := skip(s, 2, func(c byte) bool { return c >= ' ' })
		for _, terminator := range []string{"\a", "\x1b\\"} {
			if strings.HasPrefix(s[end:], terminator) {
				return end + len(terminator)
			}
		}
	}
	return 0
}
