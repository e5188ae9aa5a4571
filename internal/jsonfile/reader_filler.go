package jsonfile

import (
	"bytes"
	"unicode"
)

const (
	blanks     = " \t"
	whitespace = " \t\r\n"
)

// filler reads what may stand between tokens, and reports whether there was any.
func (r *reader) filler(c rune, size int) bool {
	rest := r.src[r.pos:]
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		r.keep(1)
	case c == '\n':
		r.keep(1)
		r.indent = leadingBlanks(rest[1:])
	case c == '\uFEFF' && r.pos == 0:
		r.replace(byteOrderMark, size, "")
	case c == '\uFEFF' || c == '\u200B':
		r.replace(oddSpace, size, "")
	case unicode.IsSpace(c):
		r.replace(oddSpace, size, " ")
	case c == 0 && len(r.open) == 0:
		r.replace(zeroPadding, len(rest)-len(bytes.TrimLeft(rest, "\x00")), "")
	case r.at("```") && len(r.open) == 0:
		r.drop(markdownFence, len(rest)-len(bytes.TrimLeftFunc(bytes.TrimLeft(rest, "`"), isWordRune)))
	case r.at("/*"):
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			r.drop(comment, end+len("/**/"))
		} else {
			r.note(cutOff, len(r.src), 0)
		}
	case r.at("//"):
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		r.drop(comment, end)
	default:
		return false
	}
	return true
}

// drop removes the next length bytes, and their line too if nothing else is on it.
func (r *reader) drop(f fault, length int) {
	r.replace(f, length, "")
	if r.halted || r.pos < len(r.src) && !r.at("\n") && !r.at("\r\n") {
		return
	}
	r.out = bytes.TrimRight(r.out, blanks)
	if r.pos < len(r.src) && (len(r.out) == 0 || r.out[len(r.out)-1] == '\n') {
		r.pos += bytes.IndexByte(r.src[r.pos:], '\n') + 1
		r.indent = leadingBlanks(r.src[r.pos:])
	}
}

func startsComment(text []byte) bool {
	return bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("/*"))
}

func leadingBlanks(text []byte) []byte {
	return text[:len(text)-len(bytes.TrimLeft(text, blanks))]
}
