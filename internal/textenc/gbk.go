package textenc

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// FromGBK converts the lines that are GBK and not UTF-8, and leaves the others as they are.
func FromGBK(text string) string {
	var out strings.Builder
	decoder := simplifiedchinese.GB18030.NewDecoder()
	for text != "" {
		line := text
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			line = text[:end+1]
		}
		if text = text[len(line):]; !utf8.ValidString(line) {
			if decoded, err := decoder.String(line); err == nil && !strings.ContainsRune(decoded, utf8.RuneError) {
				line = decoded
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
