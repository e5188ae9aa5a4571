package yamlfile

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type editFunc func(*Doc) ([]byte, error)

// at follows keys and indexes down from the root.
func at(d *Doc, path []any) *Node {
	n := d.Root
	for _, step := range path {
		if key, ok := step.(string); ok {
			n = n.Get(key)
		} else {
			n = n.Items[step.(int)]
		}
	}
	return n
}

func insert(index int, item string, path ...any) editFunc {
	return func(d *Doc) ([]byte, error) { return d.Insert(at(d, path), index, item) }
}

func removeItem(index int, note string, path ...any) editFunc {
	return func(d *Doc) ([]byte, error) { return d.RemoveItem(at(d, path), index, note) }
}

func removeKey(key, note string, path ...any) editFunc {
	return func(d *Doc) ([]byte, error) { return d.RemoveKey(at(d, path), key, note) }
}

func set(key, value string, path ...any) editFunc {
	return func(d *Doc) ([]byte, error) { return d.Set(at(d, path), key, value) }
}

func TestEdits(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		text string
		edit editFunc
		want string
	}{
		{"# top\n[]\n", insert(0, "# why\n- id: a\n  b: 1"), "# top\n# why\n- id: a\n  b: 1\n"},
		{bom + "[] # c\r\n...\r\n", insert(0, "- id: a"), bom + "# c\r\n- id: a\r\n...\r\n"},
		{"[]", insert(0, "- id: a"), "- id: a\n"},
		{"# only", insert(0, "- id: a"), "# only\n- id: a\n"},
		{"- id: a # \xd6\xd0", insert(1, "- id: b\n"), "- id: a # \xd6\xd0\n- id: b\n"},
		{"- id: a\n\n# about b\n- id: b\n", insert(1, "- id: n"), "- id: a\n\n- id: n\n# about b\n- id: b\n"},
		{"- insert:\n    - id: a\n# next\n- id: b\n", insert(1, "- id: n\n  k: 1", 0, "insert"), "- insert:\n    - id: a\n    - id: n\n      k: 1\n# next\n- id: b\n"},
		{"[{id: a}]\n", insert(1, "- id: b\n  k: !!js f(1, 2)"), "[{id: a}, {id: b, k: !!js 'f(1, 2)'}]\n"},
		{"[\n  {id: a} # c\n]\n", insert(1, "# why\n- id: b"), "[\n  {id: a}, # c\n  # why\n  {id: b}\n]\n"},
		{"- id: a\n", insert(0, "- id: b\n- id: c"), refused},
		{"- id: a\n", insert(2, "- id: b"), refused},

		{"# top\n- id: a\n", removeItem(0, ""), "# top\n[]\n"},
		{"- id: a\r\n  k: 1\r\n- id: b\r\n", removeItem(0, "off"), "# off\r\n# - id: a\r\n#   k: 1\r\n- id: b\r\n"},
		{"- insert: # c\n  - id: a\n", removeItem(0, "off", 0, "insert"), "- insert: [] # c\n  # off\n  # - id: a\n"},
		{"[a, b, c]", removeItem(1, "off"), "[a, c]"},
		{"[a, b]", removeItem(1, ""), "[a]"},
		{"- &a {id: a}\n- *a\n", removeItem(0, ""), refused},

		{"- id: a\n  k: 1\n", removeKey("id", "", 0), "- k: 1\n"},
		{"- id: a\n  k: 1\n", removeKey("id", "off", 0), "-\n  # off\n  # id: a\n  k: 1\n"},
		{"- id: a\n", removeKey("id", "", 0), "- {}\n"},
		{"a:\n  b: 1\nc: 2\n", removeKey("b", "", "a"), "a: {}\nc: 2\n"},
		{"a: 1\n", removeKey("b", ""), refused},

		{"- id: a\n  disabled:  no # c\n", set("disabled", "true", 0), "- id: a\n  disabled:  true # c\n"},
		{"a:\n    b: 1\n", set("c", "d:\n  e: 1"), "a:\n    b: 1\nc:\n    d:\n        e: 1\n"},
		{"a: # c\n  b: 1\nz: 1\n", set("a", "2"), "a: 2 # c\nz: 1\n"},
		{"a: 1 # c\nz: 1\n", set("a", "- x"), "a: # c\n  - x\nz: 1\n"},
		{"{a, b: 1}", set("a", "k: v"), "{a: {k: v}, b: 1}"},
		{"", set("a", "1"), "a: 1\n"},
		{"a: &x {k: 1}\nb: *x\n", set("k", "2", "b"), "a: &x {k: 1}\nb: {k: 2}\n"},
		{"a: &x {k: 1}\nb: *x\n", set("k", "2", "a"), refused},
	} {
		got, err := c.edit(mustParse(t, c.text, Patch))
		if string(got) != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("%q became %q (%v), want %q", c.text, got, err, c.want)
		}
	}
}

func TestItemText(t *testing.T) {
	doc := mustParse(t, "- insert:\r\n    # why\r\n    - id: &a 'x' # c\r\n      k: 1\r\n    # other\r\n    - id: *a\r\n", Patch)
	for i, want := range []string{"# why\n- id: &a 'x' # c\n  k: 1", "# other\n- id: x", ""} {
		if got := doc.ItemText(doc.Root.Items[0].Get("insert"), i); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func drawFile(t *rapid.T) (*generator, string) {
	g := newGenerator(rapid.Int64().Draw(t, "seed"), Dialect(rapid.IntRange(0, 1).Draw(t, "dialect")))
	g.tame = true
	return g, g.file()
}

// editAtRandom edits some collection below n, and returns the value that n should then have.
func editAtRandom(g *generator, doc *Doc, n *Node) (target *Node, model any, out []byte, err error) {
	model = n.Value()
	items, _ := model.([]any)
	pairs, _ := model.(map[string]any)
	i := g.Intn(n.entries() + 1)
	note := g.pick("", "set aside")
	text := g.pick("1", "'@a'", "[]", "- a\n- b: c", "a:\n  b: c")
	value, _ := parse(text, Patch)
	switch exists := i < n.entries(); {
	case exists && n.child(i).Kind >= List && !g.oneIn(3):
		var changed any
		if target, changed, out, err = editAtRandom(g, doc, n.child(i)); n.Kind == List {
			items[i] = changed
		} else {
			pairs[n.Pairs[i].Key] = changed
		}
		return target, model, out, err
	case n.Kind == List && exists && g.oneIn(2):
		out, err = doc.RemoveItem(n, i, note)
		model = slices.Delete(items, i, i+1)
	case n.Kind == List:
		out, err = doc.Insert(n, i, g.pick("", "# why\n")+"- "+hang(text, 2))
		model = slices.Insert(items, i, value.Value())
	case exists && g.oneIn(2):
		out, err = doc.RemoveKey(n, n.Pairs[i].Key, note)
		delete(pairs, n.Pairs[i].Key)
	default:
		key := "new key"
		if exists {
			key = n.Pairs[i].Key
		}
		out, err = doc.Set(n, key, text)
		pairs[key] = value.Value()
	}
	return n, model, out, err
}

func TestEditsMatchTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text := drawFile(t)
		doc := mustParse(t, text, g.dialect)
		target, model, out, err := editAtRandom(g, doc, doc.Root)
		if err != nil {
			t.Fatalf("%v, in %q of %q", err, text[target.Start:target.End], text)
		}
		if got := mustParse(t, string(out), g.dialect).Root.Value(); !reflect.DeepEqual(got, model) {
			t.Fatalf("%q became %q, want %v", text, out, model)
		}
		rest := string(out)
		for _, line := range splitLines(text[textStart(text):max(textStart(text), lineStart(text, target.lead))] + text[nextLine(text, target.End):]) {
			var found bool
			if _, rest, found = strings.Cut(rest, line); !found {
				t.Fatalf("%q is gone: %q became %q", line, text, out)
			}
		}
		if strings.Contains(text, "\r\n") && strings.Count(string(out), "\n") != strings.Count(string(out), "\r\n") {
			t.Fatalf("mixed line ends: %q", out)
		}
	})
}

func TestRenderReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text := drawFile(t)
		root := mustParse(t, text, g.dialect).Root
		if out := Render(root); !Equal(mustParse(t, out, g.dialect).Root, root) {
			t.Fatalf("%q rendered as %q", text, out)
		}
	})
}

func TestQuoteReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-a0.:#'"\\ ,~\n]{0,4}`)).Draw(t, "text")
		q := Quote(s)
		for _, d := range []Dialect{Patch, Settings} {
			root := mustParse(t, q+": ["+q+"]", d).Root
			if value := root.Get(s); value == nil || !Equal(value.Items[0], &Node{Kind: String, Text: s}) {
				t.Fatalf("%q quoted as %s", s, q)
			}
		}
	})
}
