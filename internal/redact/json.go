package redact

import (
	"bytes"
	"encoding/json"
)

// JSON applies String to every string in encoded JSON, keys included, and keeps the order
// and layout. It writes <, >, & and other printable characters without escapes.
func (f *Filter) JSON(encoded []byte) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(encoded)))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for rest := string(encoded); rest != ""; {
		if rest[0] != '"' {
			out.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		end := min(1+quotedLength(rest[1:], `"`)+1, len(rest))
		var text string
		if json.Unmarshal([]byte(rest[:end]), &text) != nil {
			text = rest[:end] // malformed, but it must not pass unfiltered
		}
		_ = encoder.Encode(f.String(text)) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
		rest = rest[end:]
	}
	return out.Bytes()
}
