package yamlfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"dsh-doctor/internal/lab"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustParse(t failer, text string, d Dialect) *Doc {
	t.Helper()
	doc, err := Parse([]byte(text), d)
	if err != nil {
		t.Fatalf("%v: %q", err, text)
	}
	return doc
}

func asJSON(n *Node) string {
	text, err := json.Marshal(n.Value())
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Patch, "# nothing\n", `null`},
		{Patch, "[010, 1_000, 2020-01-01, no, 0b11, .inf, ~, True]", `[10,"1_000","2020-01-01","no",3,null,null,true]`},
		{Settings, "[0b11, -.5, -0x1, !!js x, !odd 1]", `["0b11",-0.5,"-0x1","x","1"]`},
		{Patch, "- !!js a.b\n- !!js |\n  c\n", `[{"__jsExpr":"a.b"},{"__jsExpr":"c\n"}]`},
		{Patch, "a: !!js b ? c : d\n", `{"a":{"[object Object]":"d"}}`},
		{Patch, "a: &x.y {k: 1}\nb:\n  m: *x.y\n", `{"a":{"k":1},"b":{"m":{"k":1}}}`},
		{Patch, "%YAML 1.2\n---\n\t\n\t# \xd6\xd0\n- {a: x?b}\n- \"\\/\\ud83d\\ude00\"\n...\n", `[{"a":"x?b"},"/😀"]`},
		{Settings, "1: a\n'1': b\n", `{"1":"b"}`},
	} {
		if got := asJSON(mustParse(t, c.text, c.dialect).Root); got != c.want {
			t.Errorf("%q is %s, want %s", c.text, got, c.want)
		}
	}
}

func TestNumberText(t *testing.T) {
	for text, want := range map[string]string{"1e3": "1000", "1e21": "1e+21", "0.0000001": "1e-7", "-0": "0", "-.inf": "-Infinity"} {
		if got := mustParse(t, text, Patch).Root.Text; got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestTruthy(t *testing.T) {
	for want, text := range map[bool]string{true: "[no, 1, 'false', [], {}, !!js 'false']", false: "[false, 0, .nan, '', ~]"} {
		for _, n := range mustParse(t, text, Patch).Root.Items {
			if n.Truthy() != want {
				t.Errorf("%s: want %v", text[n.Start:n.End], want)
			}
		}
	}
	var absent *Node
	if absent.Truthy() || absent.Get("a").Str() != "" || Equal(absent, &Node{}) {
		t.Error("an absent node passes for a value")
	}
}

func TestSpans(t *testing.T) {
	text := bom + "- 名: &a !!js x # c\r\n  'b': |\r\n    t\r\n\r\n  c: [ 1, *a ] # c\r\n  d:\r\n# end\r\n"
	row := mustParse(t, text, Patch).Root.Items[0]
	var got []string
	for _, p := range row.Pairs {
		got = append(got, text[p.KeyStart:p.KeyEnd], text[p.Value.Start:p.Value.End])
	}
	alias := row.Get("c").Items[1]
	got = append(got, text[alias.Start:alias.End], alias.Text, text[row.End-2:row.End])
	want := []string{"名", "&a !!js x", "'b'", "|\r\n    t", "c", "[ 1, *a ]", "d", "", "*a", "x", "d:"}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := range 30 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestFaults(t *testing.T) {
	// § marks the culprit.
	for marked, reason := range map[string]string{
		"- id: x\n§\tname: y\n":                     ReasonTab,
		"- id: x\n  config:\n    §\ta: 1\n":         ReasonTab,
		"# c\n[]\n§- id: x\n":                       ReasonAfterList,
		"[]§- id: x\n":                              ReasonAfterList,
		"- id: x\n§[]\n":                            ReasonStrayEmpty,
		"§\xff\xfe-\x00 \x00":                       ReasonUTF16,
		"[]\n-§\x00 \x00i\x00":                      ReasonUTF16Part,
		"[]\n§\x00\x00\x00":                         ReasonNUL,
		"- id: x\n§" + bom + "- id: y\n":            ReasonBOM,
		"- name: §@a/b\n":                           ReasonAt,
		"- id: x\n  §id: y\n":                       ReasonDuplicateKey,
		"- a: §!js x\n":                             ReasonUnknownTag,
		"- a: §!!js\n":                              ReasonTagMismatch,
		"- id: x\n  name§：y\n":                      ReasonWideColon,
		"- id: x\n§\u3000name: y\n":                 ReasonWideSpace,
		"- id§:x\n  name: y\n":                      ReasonNoSpace,
		"- id: x\n   §name: y\n":                    ReasonIndent,
		"- id: x\n§name: y\n":                       ReasonNoDash,
		"- id: x\n  §- id: y\n":                     ReasonStrayDash,
		"- id: x\n  §oops\n- id: y\n":               ReasonNoColon,
		"- a: b§: c\n":                              ReasonColonInValue,
		"- a: §“b: c”\n":                            ReasonCurlyQuote,
		"- a: §\"b\n  c: \"d\"\n":                   ReasonOpenQuote,
		"- a: §[b, c\n  d: e\n- id: y\n":            ReasonOpenBracket,
		"- {a: 1\n  §b: 2}\n":                       ReasonComma,
		"- a: \"C:§\\Users\"\n":                     ReasonEscape,
		"- id: x\n§---\n":                           ReasonDocuments,
		"§```yaml\n- id: x\n```\n":                  ReasonFence,
		"- id: x\n§<<<<<<< HEAD\n- id: y\n":         ReasonConflict,
		"- a: §*b\n":                                ReasonUnknownAlias,
		"- a: b§\x1b\n":                             ReasonControl,
		strings.Repeat("[", maxPatchDepth) + "§[[[": ReasonTooDeep,
	} {
		_, err := Parse([]byte(strings.Replace(marked, "§", "", 1)), Patch)
		var fault *SyntaxError
		if !errors.As(err, &fault) || fault.Reason != reason || fault.Offset != strings.Index(marked, "§") || fault.Limit {
			t.Errorf("%q: got %#v, want %q", marked, fault, reason)
		}
	}
}

func TestOwnLimits(t *testing.T) {
	for text, d := range map[string]Dialect{
		aliasBomb(): Patch, "&a [*a]": Patch, strings.Repeat("[", 1<<20): Settings,
		"- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 17): Patch,
		"- &a []" + strings.Repeat("\n- &b [*a]\n- &a [*b]", maxDepth/2):    Patch,
		strings.Repeat("? ", 60) + "a":                                      Settings,
		"[" + strings.Repeat("1,", maxTokens/2) + "]":                       Patch,
	} {
		var fault *SyntaxError
		if _, err := Parse([]byte(text), d); !errors.As(err, &fault) || !fault.Limit {
			t.Errorf("%.20q: got %#v", text, fault)
		}
	}
}

func BenchmarkStockPatch(b *testing.B) {
	src, err := os.ReadFile(filepath.Join(lab.Harness(b).Modules, "@deepseek-ai/dsh-base/cordis.patch.yml"))
	if err != nil {
		b.Fatal(err)
	}
	for name, read := range map[string]func() error{
		"Parse":   func() error { _, err := Parse(src, Patch); return err },
		"yaml.v3": func() error { return yaml.Unmarshal(src, new(yaml.Node)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
