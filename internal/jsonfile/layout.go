package jsonfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// layout is how the entries of one object or array are written. Its zero value is a single line.
type layout struct {
	lineBreak string // the line end and indentation before an entry
	unit      string // one level of indentation
}

// layoutOf goes by the container's first entry or, if there is none, by the file.
func layoutOf(src []byte, root, container *hujson.Value) layout {
	outer := string(indentAt(src, container.StartOffset))
	if list := entries(container); len(list) > 0 {
		first := list[0].first
		if !bytes.Contains(first.BeforeExtra, []byte("\n")) {
			return layout{}
		}
		inner := string(indentAt(src, first.StartOffset))
		return layout{lineEnd(src) + inner, strings.TrimPrefix(inner, outer)}
	}
	unit := "  "
	if container != root {
		file := layoutOf(src, root, root)
		if file.lineBreak == "" {
			return file
		}
		unit = file.unit
	}
	return layout{lineEnd(src) + outer + unit, unit}
}

// render writes value as JSON.stringify would at this depth.
func (l layout) render(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", l.unit)
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", l.lineBreak), err
}

// minified reports whether the document has entries and puts no space before any of them.
func minified(root *hujson.Value) bool {
	list := entries(root)
	return len(list) > 0 && !slices.ContainsFunc(list, func(e entry) bool {
		return len(e.first.BeforeExtra)+len(e.value.BeforeExtra) > 0
	})
}

func indentAt(src []byte, offset int) []byte {
	return leadingBlanks(src[bytes.LastIndexByte(src[:offset], '\n')+1:])
}

func lineEnd(src []byte) string {
	if i := bytes.IndexByte(src, '\n'); i > 0 && src[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
