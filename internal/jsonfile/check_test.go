package jsonfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		src    string
		fault  fault
		marked string // the text that Check points at
		mended string // empty if Mend must refuse
	}{
		{"\uFEFF{}", byteOrderMark, "\uFEFF", "{}"},
		{"\xFF\xFE{\x00}\x00", savedAsUTF16, "\xFF\xFE", "{}"},
		{"\x00[\x001\x00,\x00]", savedAsUTF16, "\x00[", "[1]"},
		{"{}\n\x00\x00", zeroPadding, "\x00\x00", "{}\n"},
		{"```json\r\n{}\r\n```\r\n", markdownFence, "```json", "{}\r\n"},
		{"[\n  // one\n  1, // two\n  2/* 3 */\n]", comment, "// one", "[\n  1,\n  2\n]"},
		{"[\u00A01,\u30002]", oddSpace, "\u00A0", "[ 1, 2]"},
		{`{"a"："，"，"b"：1}`, fullWidth, "：", `{"a":"，","b":1}`},
		{`{"a": [1, ], "b": [],}`, trailingComma, ",", `{"a": [1 ], "b": []}`},
		{`[1,,2]`, surplusComma, ",", `[1,2]`},
		{"[\"a\"\n 2]", missingComma, "2", "[\"a\",\n 2]"},
		{`['it\'s "x"']`, wrongQuotes, "'", `["it's \"x\""]`},
		{`{“a”: ”b“, "c": "“d”"}`, wrongQuotes, "“", `{"a": "b", "c": "“d”"}`},
		{`{"a”: "b"}`, wrongQuotes, "”", `{"a": "b"}`},
		{`{@s/p-1: 1, 名: 2}`, unquotedKey, "@s/p-1", `{"@s/p-1": 1, "名": 2}`},
		{`["link:C:\Users\new\\x\"]`, loneBackslash, `\`, `["link:C:\\Users\\new\\x\\"]`},
		{`["\\nas\share", "lib\index.js"]`, loneBackslash, `\`, `["\\\\nas\\share", "lib\\index.js"]`},
		{"{\n}\n}\n", surplusBrace, "}", "{\n}\n"},
		{"{\n  \"a\": {\n  }\n", missingBrace, "", "{\n  \"a\": {\n  }\n}\n"},
		{"{\n  \"a\": {\n    \"b\": 1,\n  \"c\": 2\n}\n", cutOff, "", ""},
		{`{"a": 12`, cutOff, "", ""},
		{`{"a": "b",`, cutOff, "", ""},
		{`{"a": "“b”`, cutOff, "", ""},
		{"{\"a\": \"b\"\x00\x00", cutOff, "\x00", ""},
		{`["line\n\d"]`, unclearEscape, `\`, ""},
		{" \n", empty, "", ""},
		{"\x00\x00", zeroPadding, "\x00\x00", ""},
		{"[\"a\n]", unclosedString, `"a`, ""},
		{"[\"a\tb\"]", controlInString, "\t", ""},
		{`{"a" 1}`, missingColon, "1", ""},
		{`[1}`, wrongBracket, "}", ""},
		{`{"a": latest}`, badValue, "latest", ""},
		{`{}{}`, trailingText, "{", ""},
		{"{\n<<<<<<< HEAD\n", mergeConflict, "<<<<<<<", ""},
		{`["a "" b"]`, unexpected, `"`, ""},
	} {
		err := Check([]byte(c.src))
		if err == nil || err.Reason != c.fault.reason || c.src[err.Offset:err.Offset+err.Length] != c.marked {
			t.Errorf("Check(%q) = %#v", c.src, err)
		}
		out, fixes, ok := Mend([]byte(c.src))
		if string(out) != c.mended || ok != (c.mended != "") || ok && !slices.Contains(fixes, c.fault.fix) {
			t.Errorf("Mend(%q) = %q, %q, %v", c.src, out, fixes, ok)
		}
	}
}

func TestAnyDepthIsValid(t *testing.T) {
	if err := Check([]byte(strings.Repeat("[", 100000) + strings.Repeat("]", 100000))); err != nil {
		t.Error(err)
	}
}

func TestMendUndoesSlips(t *testing.T) {
	// Each pattern holds a line end, which no string can, so only the structure is hit.
	slips := [][2]string{
		{",\n", "\n"}, {",\n", ",,\n"}, {",\n", "，\n"}, {"\n}", ",\n}"}, {"\n ", "\n\u00A0"},
		{"{\n", "{ // \"note\"\n"}, {"[\n", "[\n/* ] */\n"}, {": {\n", "：{\n"},
	}
	rapid.Check(t, func(t *rapid.T) {
		original := stringify(anyObject(3).Draw(t, "document"), "  ", "\n")
		if out, fixes, ok := Mend([]byte(original)); !ok || string(out) != original || len(fixes) > 0 {
			t.Fatalf("a valid file became %q, %q", out, fixes)
		}
		damaged := original
		for _, slip := range rapid.SliceOfN(rapid.SampledFrom(slips), 1, 5).Draw(t, "slips") {
			damaged = strings.Replace(damaged, slip[0], slip[1], rapid.IntRange(1, 3).Draw(t, "times"))
		}
		wrap := rapid.SampledFrom([][2]string{{}, {"\uFEFF", "\x00"}, {"```json\n", "```"}, {"", "}"}}).Draw(t, "wrap")
		out, _, _ := Mend([]byte(wrap[0] + damaged + wrap[1]))
		var got, want bytes.Buffer
		if json.Compact(&got, out) != nil || json.Compact(&want, []byte(original)) != nil || got.String() != want.String() {
			t.Fatalf("%q became %q", damaged, out)
		}
	})
}

func TestMendConvertsGBK(t *testing.T) {
	// The second character ends in the byte of a backslash.
	if out, fixes, ok := Mend([]byte("{\"a\": \"\xd5\xc5\xd5\x5c\"}")); !ok || len(fixes) != 1 || string(out) != `{"a": "张誠"}` {
		t.Errorf("got %q, %q", out, fixes)
	}
}

func TestAnyInputGivesValidOutputOrARefusal(t *testing.T) {
	pieces := strings.Split("{|}|[|]|,|:|\"|\"a\"|\"a\":|'|“|”|，|\\|\\u00e9|C:\\|1|-|e|true|//|/*|*/|```| |\n|\r|\x00|\xff|\uFEFF", "|")
	rapid.Check(t, func(t *rapid.T) {
		valid := []byte(stringify(anyValue(2).Draw(t, "document"), " ", "\n"))
		for range 30 {
			start := rapid.IntRange(0, len(valid)).Draw(t, "start")
			noise := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "noise"), "")
			src := splice(valid, start, rapid.IntRange(start, len(valid)).Draw(t, "end"), noise)
			if err := Check(src); (err == nil) != json.Valid(src) || err != nil && err.Offset+err.Length > len(src) {
				t.Fatalf("Check(%q) = %#v", src, err)
			}
			if out, fixes, ok := Mend(src); ok && !json.Valid(out) || utf8.Valid(src) && json.Valid(src) != (ok && len(fixes) == 0) {
				t.Fatalf("Mend(%q) = %q, %q", src, out, fixes)
			}
			if out, ok := Prefix(src); ok && !json.Valid(out) {
				t.Fatalf("Prefix(%q) = %q", src, out)
			}
		}
	})
}

func TestPrefix(t *testing.T) {
	for src, want := range map[string]string{
		"{\r\n  \"a\": [\r\n    \"x\",\r\n    \"y": "{\r\n  \"a\": [\r\n    \"x\"\r\n  ]\r\n}\r\n",
		`{"a": true, "b": {"c": 12`:                "{\"a\": true}\n",
		"\uFEFF[[1], [2, \x00\x00":                 "[[1], [2]]\n",
		`{"a": 1} garbage`:                         "{\"a\": 1}\n",
		`[1]`:                                      `[1]`,
		`{"a": "cut`:                               "",
		"":                                         "",
	} {
		if out, ok := Prefix([]byte(src)); string(out) != want || ok != (want != "") {
			t.Errorf("Prefix(%q) = %q, %v", src, out, ok)
		}
	}
}
