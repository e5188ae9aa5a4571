package jsontape

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func plain(v Value) any {
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for key, value := range v.Members() {
			members[string([]rune(string(key)))] = plain(value)
		}
		return members
	case Array:
		items := []any{}
		for item := range v.Items() {
			items = append(items, plain(item))
		}
		return items
	case String:
		return string(v.Text())
	case Number:
		return v.Float()
	case Null:
		return nil
	}
	return v.Kind() == True
}

// FuzzParse holds the parser to encoding/json, which has the same grammar up to its depth limit.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `{}`, `[]`, `[ ]`, `[,]`, `[1,]`, `{"a":1,}`, `{"a"}`, `{"a":}`, `{1:2}`, `[}`, `{]`, `[[]`, `[]]`, `1 2`, `1,2`, "\ufeff1",
		`-`, `-0`, `01`, `1.`, `.5`, `1e`, `1e+2`, `1E-2`, `+1`, `1.5e3`, `1234567890123456789`, `tru`, `truee`, `null`, "\t[false]\r", "\v1",
		`"`, `"\`, `"\x"`, `"\u12"`, `"\u00g0"`, `"\u4E2d\/\b"`, `"\ud83d\ude42"`, "\"a\tb\"", "\"\x7f\xff\"", "\"eight + \x1f more bytes\"",
		`{"a":{"b":[1,{"c":null}]},"\u0061":[" !#\\\" longer than eight bytes"]}`,
	} {
		f.Add([]byte(seed))
	}
	var tape Tape
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) > 10_000 {
			return
		}
		value, err := tape.Parse(text)
		if valid := json.Valid(text); valid != (err == nil) {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		}
		var want any
		// encoding/json loses lone surrogates, and refuses numbers out of range.
		if json.Unmarshal(text, &want) != nil || bytes.Contains(bytes.ToLower(text), []byte(`\ud`)) {
			plain(value)
		} else if got := plain(value); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func parse(t *testing.T, text string) Value {
	t.Helper()
	value, err := new(Tape).Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{"7": 7, "1e2": 100, "-0": 0, "-3.0": -3, "9007199254740991": MaxSafeInteger, "1e-999": 0} {
		if got, ok := parse(t, text).Int(); !ok || got != want {
			t.Errorf("%s is %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"0.5", "9007199254740992", "1e999", `"1"`, "[1]", "null"} {
		if _, ok := parse(t, text).Int(); ok {
			t.Errorf("%s passes for an integer", text)
		}
	}
}

func TestTextKeepsSurrogatesApart(t *testing.T) {
	if got := string(parse(t, `"\ud83d\ude42\ud800x\udc00"`).Text()); got != "🙂\xed\xa0\x80x\xed\xb0\x80" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheNumberOfValuesIsLimited(t *testing.T) {
	const depth = 200_000
	if !parse(t, `{"a":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+`,"b":"c"}`).Get("b").Is("c") {
		t.Error("lost the member after a deep one")
	}
	if _, err := new(Tape).Parse([]byte("[" + strings.Repeat("0,", MaxValues) + "0]")); !errors.Is(err, ErrTooMany) {
		t.Errorf("got %v", err)
	}
}
