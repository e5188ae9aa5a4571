package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A character that yaml.v3 would refuse, or take for a line break, travels
// through it as maskMark and maskDigits hex digits.
const (
	maskMark   = '\uE000'
	maskDigits = 8
)

func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

func isUnprintable(r rune) bool {
	return isControl(r) || r >= 0x7F && r <= 0x9F && r != 0x85 || r == 0xFFFE || r == 0xFFFF
}

// isAwkward reports whether some YAML parser treats r as more than a character.
func isAwkward(r rune) bool {
	return isUnprintable(r) || r == 0x85 || r == '\u2028' || r == '\u2029' || r == '\uFEFF'
}

func maskRune(r rune) string { return fmt.Sprintf("%c%0*x", maskMark, maskDigits, r) }

func (a *adapter) mask(text string) string {
	text = decodeUTF8(text)
	var masked strings.Builder
	copied := 0
	for i, r := range text {
		loneCR := r == '\r' && a.dialect == Settings && !strings.HasPrefix(text[i:], "\r\n")
		if isAwkward(r) || r == maskMark || loneCR {
			masked.WriteString(text[copied:i] + maskRune(r))
			copied = i + utf8.RuneLen(r)
		}
	}
	return masked.String() + text[copied:]
}

func unmask(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, string(maskMark))
		if !found || len(after) < maskDigits {
			return plain.String() + text
		}
		code, _ := strconv.ParseInt(after[:maskDigits], 16, 32) // written by maskRune
		plain.WriteString(before)
		plain.WriteRune(rune(code))
		text = after[maskDigits:]
	}
}

// decodeUTF8 replaces invalid bytes as Node does: one U+FFFD for each longest
// run that could have begun a character.
func decodeUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var valid strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		for r == utf8.RuneError && size < len(text) && !utf8.FullRuneInString(text[:size+1]) {
			size++
		}
		valid.WriteRune(r)
		text = text[size:]
	}
	return valid.String()
}

func utf16Length(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}
