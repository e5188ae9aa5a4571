// Package textenc recognises and decodes the UTF-16 and GBK that Windows tools save in place of UTF-8.
package textenc

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// IsUTF16 reports whether src looks like UTF-16, with or without a byte order mark.
func IsUTF16(src []byte) bool {
	_, ok := byteOrder(src)
	return ok
}

// FromUTF16 returns src as UTF-8 without its byte order mark.
// It fails if src is not UTF-16, or if decoding would lose anything.
func FromUTF16(src []byte) ([]byte, bool) {
	order, ok := byteOrder(src)
	if !ok {
		return nil, false
	}
	encoding := unicode.UTF16(order, unicode.IgnoreBOM)
	text, err := encoding.NewDecoder().Bytes(src)
	if err != nil {
		return nil, false
	}
	// The decoder silently replaces bad units, which only a round trip reveals.
	if again, err := encoding.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, src) {
		return nil, false
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), true
}

// byteOrder goes by the mark, or else by the zero bytes of the two ASCII characters
// that open nearly every configuration file. After a comment sign, any character may follow.
func byteOrder(src []byte) (order unicode.Endianness, ok bool) {
	head := string(src[:min(len(src), 4)])
	switch {
	case strings.HasPrefix(head, "\xFF\xFE"):
		return unicode.LittleEndian, true
	case strings.HasPrefix(head, "\xFE\xFF"):
		return unicode.BigEndian, true
	case len(head) < 4:
		return order, false
	case isText(head[0]) && head[1] == 0 && (head[0] == '#' || isText(head[2]) && head[3] == 0):
		return unicode.LittleEndian, true
	case isText(head[1]) && head[0] == 0 && (head[1] == '#' || isText(head[3]) && head[2] == 0):
		return unicode.BigEndian, true
	}
	return order, false
}

func isText(b byte) bool {
	return ' ' <= b && b <= '~' || b == '\t' || b == '\n' || b == '\r'
}
