package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"dsh-doctor/internal/redact"
)

func TestPipedJSONSurvivesAnyCodePage(t *testing.T) {
	const text = "插件 é 🩺"
	var out bytes.Buffer
	printer := NewPrinter(&out, redact.New())
	for _, write := range []func(any) error{printer.JSON, printer.JSONLine} {
		out.Reset()
		var read string
		if write(text) != nil || json.Unmarshal(out.Bytes(), &read) != nil || read != text ||
			strings.ContainsFunc(out.String(), func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("printed %s", &out)
		}
	}
}
