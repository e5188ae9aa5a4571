package yamlfile

import "strings"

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
	alternating := len(text) > at+2 && text[at+1] != 0 && text[at+2] == 0
	switch {
	case strings.HasPrefix(text, bomUTF16LE), strings.HasPrefix(text, bomUTF16BE), alternating && at < 2:
		return refuse(0, 0, ReasonUTF16)
	case alternating || strings.Contains(text, "\r\x00\n\x00"):
		return refuse(at, at+1, ReasonUTF16Part)
	}
	return refuse(at, at+1, ReasonNUL)
}
