package yamlfile

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	bomUTF16LE = "\xFF\xFE"
	bomUTF16BE = "\xFE\xFF"
)

// encodingFault names the cause of the NUL bytes in text, if it has any.
func encodingFault(text string) *SyntaxError {
	at := strings.IndexByte(text, 0)
	if at < 0 {
		return nil
	}
	alternating := alternates(text[at:])
	switch {
	case strings.HasPrefix(text, bomUTF16LE), strings.HasPrefix(text, bomUTF16BE), alternating && at < 2:
		return refuse(0, 0, ReasonUTF16)
	case alternating || strings.Contains(text, "\r\x00\n\x00"):
		return refuse(at, at+1, ReasonUTF16Part)
	}
	return refuse(at, at+1, ReasonNUL)
}

// alternates reports whether text, which starts with a NUL, goes on as ASCII does in UTF-16.
func alternates(text string) bool { return len(text) > 2 && text[1] != 0 && text[2] == 0 }

// decodeUTF16Runs converts each stretch of UTF-16 and keeps what lies between,
// because appending with different shells mixes encodings in one file.
func decodeUTF16Runs(text string) string {
	var out strings.Builder
	for {
		start, order, found := findUTF16(text)
		if !found {
			return out.String() + text
		}
		end := start + utf16RunLength(text[start:], order)
		run := text[start:end]
		if len(run)%2 == 1 {
			run += "\x00" // trimmed as padding
		}
		decoded, _ := unicode.UTF16(order, unicode.UseBOM).NewDecoder().String(run) // bad units become U+FFFD
		out.WriteString(text[:start])
		if start > 0 && !isBreak(text[start-1]) && strings.TrimLeft(decoded, "\r\n") == decoded {
			out.WriteString(lineBreak(text[:start]))
		}
		out.WriteString(decoded)
		text = text[end:]
	}
}

func findUTF16(text string) (start int, order unicode.Endianness, found bool) {
	for at := range len(text) {
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, bomUTF16LE):
			return at, unicode.LittleEndian, true
		case strings.HasPrefix(rest, bomUTF16BE):
			return at, unicode.BigEndian, true
		case rest[0] != 0 || !alternates(rest):
		case at == 0 || at > 1 && text[at-1] == '\n' && len(rest)%2 == 0:
			return at, unicode.BigEndian, true
		default:
			return at - 1, unicode.LittleEndian, true
		}
	}
	return 0, unicode.LittleEndian, false
}

// utf16RunLength ends a run at the first line break that 8-bit text follows.
func utf16RunLength(text string, order unicode.Endianness) int {
	newline := "\n\x00"
	if order == unicode.BigEndian {
		newline = "\x00\n"
	}
	for at := 2; at < len(text); at += 2 {
		if text[at-2:at] != newline {
			continue
		}
		line, after, _ := strings.Cut(text[at:], "\n")
		lastUnit := len(text)-at == 1 && order == unicode.LittleEndian
		if !strings.Contains(line, "\x00") && !strings.HasPrefix(after, "\x00") && utf8.ValidString(line) && !lastUnit {
			return at
		}
	}
	return len(text)
}

// isText allows a few stray control characters, and the colour codes of a pasted log.
func isText(text string) bool {
	stray := 0
	for i := range len(text) {
		if c := text[i]; isControl(rune(c)) && c != '\x1B' && (i == 0 || text[i-1] != c) {
			stray++
		}
	}
	return stray <= 2+len(text)/50
}
