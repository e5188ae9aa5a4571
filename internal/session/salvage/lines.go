package salvage

import (
	"bytes"
	"encoding/json"

	"dsh-doctor/internal/textenc"
)

// asLine accepts a header or a row, though not the objects inside one, which have a type too.
func asLine(raw []byte) (line, bool) {
	fields := asObject(raw)
	l := line{kind: fields.text("type"), raw: raw, fields: fields}
	numbered := fields.has(l.key("seq")) || fields.has(l.key("time")) && fields.has("data")
	return l, l.kind == headerType || l.kind != "" && numbered
}

// readText finds every whole row in a text, also where rows are torn, run together or spread over lines.
func (f *findings) readText(text []byte) {
	if converted, ok := textenc.FromUTF16(text); ok {
		text = converted
	}
	for len(text) > 0 && f.work > 0 {
		first, rest, _ := bytes.Cut(text, []byte{'\n'})
		if f.accept(first) {
			text = rest
			continue
		}
		for len(text) > len(rest) && f.work > 0 {
			text = f.nextValue(text, len(text)-len(rest))
		}
	}
}

func (f *findings) accept(raw []byte) bool {
	l, ok := asLine(raw)
	if ok {
		f.lines, f.cutShort = append(f.lines, l), false
	}
	return ok
}

// nextValue reads the object at the first brace in the next bytes of a text, and returns what is left.
func (f *findings) nextValue(text []byte, next int) []byte {
	before, _, found := bytes.Cut(text[:next], []byte{'{'})
	if len(bytes.Trim(before, "\ufeff \t\r\n")) > 0 {
		f.skip()
	}
	if text = text[len(before):]; !found {
		return text
	}
	var value json.RawMessage
	reader := bytes.NewReader(text)
	err := json.NewDecoder(reader).Decode(&value)
	f.work -= int64(len(text) - reader.Len())
	if err != nil {
		f.skip()
		return text[1:]
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // It has just been decoded.
	if !f.accept(compact.Bytes()) {
		f.skip()
	}
	return text[len(value):]
}
