package clientjs

import (
	"bytes"
	"unicode/utf8"
	"unsafe"

	"dsh-doctor/internal/textenc"
)

// source is a script as a browser decodes it.
type source struct {
	text    []byte
	skipped int  // the length of a UTF-8 byte order mark
	recoded bool // from UTF-16, so that no offset carries over to the file
}

// span is a range of source.text. The zero span is nowhere.
type span struct{ offset, length int }

func decode(file []byte) source {
	var s source
	// A byte order mark overrules the charset that the Host declares.
	if bytes.HasPrefix(file, []byte{0xff, 0xfe}) || bytes.HasPrefix(file, []byte{0xfe, 0xff}) {
		if text, ok := textenc.FromUTF16(file); ok {
			file, s.recoded = text, true
		}
	}
	body := bytes.TrimPrefix(file, []byte("\ufeff"))
	s.skipped = len(file) - len(body)
	// With room for its terminator the parser makes no copy, which spanOf needs.
	s.text = append(make([]byte, 0, len(body)+1), body...)
	if !utf8.Valid(s.text) {
		maskInvalid(s.text)
	}
	return s
}

// maskInvalid puts DEL where a browser puts U+FFFD. Both are legal only in
// literals and comments, and DEL keeps the offsets.
func maskInvalid(text []byte) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			text[0] = 0x7f
		}
		text = text[size:]
	}
}

// spanOf finds a token by its address: the tree has no positions, but its
// tokens are slices of the text.
func (s source) spanOf(token []byte) span {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(token))) - uintptr(unsafe.Pointer(unsafe.SliceData(s.text)))
	if offset >= uintptr(len(s.text)) {
		return span{}
	}
	return span{int(offset), len(token)}
}

// offsetOf converts a line and a column, both from 0. A character is width columns wide.
func (s source) offsetOf(line, column int, width func(rune) int) int {
	for offset, r := range string(s.text) {
		switch {
		case line == 0 && column <= 0:
			return offset
		case line == 0:
			column -= width(r)
		case r == '\n', r == '\u2028', r == '\u2029', r == '\r' && !bytes.HasPrefix(s.text[offset:], []byte("\r\n")):
			line--
		}
	}
	return len(s.text)
}

// nearest finds the occurrence of name that is closest to a token.
func (s source) nearest(name string, token []byte) span {
	at := s.spanOf(token)
	end := at.offset + at.length
	before := bytes.LastIndex(s.text[:at.offset], []byte(name))
	after := bytes.Index(s.text[end:], []byte(name))
	switch {
	case before >= 0 && (after < 0 || at.offset-before-len(name) <= after):
		return span{before, len(name)}
	case after >= 0:
		return span{end + after, len(name)}
	}
	return span{}
}

func (s source) fault(kind Kind, name string, at span) Fault {
	if s.recoded || at == (span{}) {
		return Fault{Kind: kind, Name: name}
	}
	return Fault{Kind: kind, Name: name, Offset: s.skipped + at.offset, Length: at.length}
}
