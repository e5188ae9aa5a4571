package jsonfile

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A default only: the command line is parsed later and can choose another seed.
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func anyText() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("ab中<&\"'\\/,:，“”{}] \n")), 0, 6, -1)
}

func anyValue(depth int) *rapid.Generator[any] {
	leaves := rapid.OneOf(anyText().AsAny(), rapid.SampledFrom([]any{nil, true, false, 0, -12, 1.5}))
	if depth == 0 {
		return leaves
	}
	return rapid.OneOf(leaves, anyObject(depth-1).AsAny(), rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny())
}

func anyObject(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(anyText(), anyValue(depth), 0, 3)
}

// stringify is JSON.stringify(value, null, unit), with sorted keys and a final line end.
func stringify(value any, unit, newline string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", unit)
	_ = encoder.Encode(value)
	return strings.ReplaceAll(text.String(), "\n", newline)
}

// editBoth makes one random edit below path, to the value and to the text.
func editBoth(t *rapid.T, src []byte, node any, path []any) (any, []byte, error) {
	value := anyValue(2).Draw(t, "value")
	action := rapid.SampledFrom([]string{"descend", "add", "remove", "replace"}).Draw(t, "action")
	var out []byte
	var err error
	switch node := node.(type) {
	case map[string]any:
		if action == "add" || len(node) == 0 {
			node["😀"] = map[string]any{"new": value} // Sorts last, where Set appends.
			out, err = Set(src, value, append(path, "😀", "new")...)
			return node, out, err
		}
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(node))).Draw(t, "key")
		switch action {
		case "remove":
			delete(node, key)
			out, err = Remove(src, append(path, key)...)
			return node, out, err
		case "descend":
			node[key], out, err = editBoth(t, src, node[key], append(path, key))
			return node, out, err
		}
	case []any:
		index := rapid.IntRange(0, len(node)).Draw(t, "index")
		switch {
		case action == "add" || index == len(node):
			out, err = Insert(src, value, append(path, index)...)
			return slices.Insert(node, index, value), out, err
		case action == "remove":
			out, err = Remove(src, append(path, index)...)
			return slices.Delete(node, index, index+1), out, err
		case action == "descend":
			node[index], out, err = editBoth(t, src, node[index], append(path, index))
			return node, out, err
		}
	}
	out, err = Set(src, value, path...)
	return value, out, err
}

func TestEditsWriteWhatStringifyWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, unit := range []string{"  ", "    ", "\t", ""} {
			newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
			document := anyObject(3).Draw(t, "document")
			if len(document) == 0 {
				unit = "  "
			}
			edited, out, err := editBoth(t, []byte(stringify(document, unit, newline)), document, nil)
			if want := stringify(edited, unit, newline); err != nil || string(out) != want {
				t.Fatalf("got %q, %v\nwant %q", out, err, want)
			}
		}
	})
}

func TestEditsKeepHandMadeLayout(t *testing.T) {
	src := []byte("{\n  \"a\" : 1.0,\n\n  \"list\": [\"x\",  \"y\"],\n  \"\\u0061\": \"\xff\"\n}")
	check := func(want string) func([]byte, error) {
		return func(out []byte, err error) {
			t.Helper()
			if err != nil || string(out) != want {
				t.Errorf("got %q, %v; want %q", out, err, want)
			}
		}
	}
	check(strings.Replace(string(src), `"y"`, `"y", "z"`, 1))(Insert(src, "z", "list", 2))
	check(strings.Replace(string(src), "\"\xff\"", "2", 1))(Set(src, 2, "a"))
	check("{\n  \"list\": [\"x\",  \"y\"]\n}")(Remove(src, "a"))
	check("{\n  \"new\": [\n    1\n  ]\n}")(Insert([]byte("{}"), 1, "new", 0))
	if start, end, ok := Span(src, "list", 1); !ok || string(src[start:end]) != `"y"` {
		t.Errorf("Span = %d, %d, %v", start, end, ok)
	}
	if keys := Keys(src); !slices.Equal(keys, []string{"a", "list"}) || Keys(src, "list") != nil || Keys(src, "none") != nil {
		t.Errorf("Keys = %q", keys)
	}
}

func TestImpossibleEditsFail(t *testing.T) {
	for src, paths := range map[string][][]any{
		`{"a": [1], "n": null}`: {{"a", 2}, {"a", -1}, {"a", "key"}, {"n", "key"}, {"n", 0}, {"none", 1}, {0}, {1.5}},
		`{"a": [1],}`:           {{"a", 0}},
		strings.Repeat("[", 20000) + strings.Repeat("]", 20000): {{0}},
	} {
		for _, path := range paths {
			_, setErr := Set([]byte(src), 1, path...)
			_, insertErr := Insert([]byte(src), 1, path...)
			_, removeErr := Remove([]byte(src), path...)
			if _, _, found := Span([]byte(src), path...); found || setErr == nil || insertErr == nil || removeErr == nil {
				t.Errorf("%v: %v, %v, %v, %v", path, found, setErr, insertErr, removeErr)
			}
		}
	}
}
