// Package jsonfile judges JSON as JSON.parse does, edits it without disturbing the rest of the
// file, and repairs the slips of hand editing.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/textenc"
)

// SyntaxError is the first fault in a file. Reason comes from a fixed set and quotes nothing.
type SyntaxError struct {
	Offset, Length int
	Reason         string
}

func (e *SyntaxError) Error() string { return lang.Word(e.Reason) }

// Check returns nil exactly when JSON.parse would accept src.
func Check(src []byte) *SyntaxError {
	if json.Valid(src) {
		return nil
	}
	if textenc.IsUTF16(src) {
		return &SyntaxError{Length: 2, Reason: savedAsUTF16.reason}
	}
	r := reader{src: src, strict: true}
	r.read()
	return r.first
}

// Mend repairs src if that loses nothing but comments and takes no guess.
// Each of fixes comes from a fixed set. A valid file in UTF-8 is returned as it is.
func Mend(src []byte) (out []byte, fixes []string, ok bool) {
	r := reader{src: src}
	if text, ok := textenc.FromUTF16(src); ok {
		r.src, r.fixes = text, []string{savedAsUTF16.fix}
	} else if !utf8.Valid(src) {
		if text := textenc.FromGBK(string(src)); utf8.ValidString(text) {
			r.src, r.fixes = []byte(text), []string{savedAsGBK.fix}
		}
	}
	if r.read(); r.halted {
		return nil, nil, false
	}
	return r.out, r.fixes, true
}

// Prefix recovers a document that is cut off or ends in garbage: it keeps all up to the last
// complete value before the first fault, and closes what is open there. Bytes that are not UTF-8
// become U+FFFD, and a valid file is otherwise returned as it is.
func Prefix(src []byte) (out []byte, ok bool) {
	if text, ok := textenc.FromUTF16(src); ok {
		src = text
	}
	src = bytes.ToValidUTF8(src, []byte("\uFFFD"))
	r := reader{src: bytes.TrimPrefix(src, []byte("\uFEFF")), strict: true}
	if r.read(); !r.halted {
		return r.out, true
	}
	if r.valueEnd == 0 {
		return nil, false
	}
	r.out, r.open = r.out[:r.valueEnd], r.open[:r.valueDepth]
	r.closeAll()
	return r.out, true
}
