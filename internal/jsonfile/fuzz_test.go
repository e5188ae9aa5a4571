package jsonfile

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"
)

func decoded(src []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func FuzzMendAndEdit(f *testing.F) {
	for _, seed := range []string{
		`{"a":1,"a":[2],"b":{}}`, "\ufeff{\r\n\t\"a\": [1,],\r\n}", "{'a'：“b”， // note\n c: 1", "\xff\xfe{\x00}\x00", `{"a":"C:\dir","\u0061":[{"b":`, "{\"\xff\":1}",
	} {
		f.Add([]byte(seed), "a")
	}
	f.Fuzz(func(t *testing.T, src []byte, key string) {
		if len(src) > 10_000 {
			t.Skip("might nest deeper than encoding/json, the judge here, can read")
		}
		if fault := Check(src); (fault == nil) != json.Valid(src) || fault != nil && (fault.Offset < 0 || fault.Offset+fault.Length > len(src)) {
			t.Fatalf("Check gave %#v", fault)
		}
		if prefix, ok := Prefix(src); ok && !json.Valid(prefix) {
			t.Fatalf("Prefix gave %q", prefix)
		}
		mended, _, ok := Mend(src)
		if ok && !json.Valid(mended) || json.Valid(src) && utf8.Valid(src) && !bytes.Equal(mended, src) {
			t.Fatalf("Mend gave %q", mended)
		}
		want, isObject := decoded(mended).(map[string]any)
		if !isObject {
			return
		}
		key = string([]rune(key))
		holds := func(out []byte, err error) []byte {
			if err != nil || !json.Valid(out) || !reflect.DeepEqual(decoded(out), want) {
				t.Fatalf("%q became %q, %v; want %v", mended, out, err, want)
			}
			return out
		}
		want[key] = []any{key}
		out := holds(Set(mended, []string{key}, key))
		want[key] = []any{true, key}
		out = holds(Insert(out, true, key, 0))
		delete(want, key)
		holds(Remove(out, key))
	})
}
