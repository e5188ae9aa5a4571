package yamlfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func inUTF16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func le(text string) string { return inUTF16(text, unicode.LittleEndian) }

type mendCase struct{ fix, text, want string }

func checkMends(t *testing.T, d Dialect, cases []mendCase) {
	t.Helper()
	for _, c := range cases {
		out, fixes, ok := Mend([]byte(c.text), d, rootOf(d))
		if !ok || string(out) != c.want || !slices.Contains(fixes, c.fix) {
			t.Errorf("%q\nbecame %q %q\n  want %q", c.text, out, fixes, c.want)
		}
	}
}

func TestMendPatch(t *testing.T) {
	const (
		a      = "- id: a\n"
		b      = "- id: b\n  name: 上\n"
		config = a + "  config:\n    token: x\n    url: y\n"
	)
	checkMends(t, Patch, []mendCase{
		{FixUTF16, le(bom + b), b},
		{FixUTF16, le(b), b},
		{FixUTF16, le("\n" + b), "\n" + b},
		{FixUTF16, le("# 中文\n" + b), "# 中文\n" + b},
		{FixUTF16, inUTF16(bom+b, unicode.BigEndian), b},
		{FixUTF16, inUTF16(b, unicode.BigEndian), b},
		{FixUTF16, "# 中\n[]\n" + le(b), "# 中\n" + b},
		{FixUTF16, "- id: a" + le(bom+b), a + b},
		{FixUTF16, le(bom+a) + b, a + b},
		{FixUTF16, le(bom+a) + le(bom+b), a + b},
		{FixBOM, bom + a + bom + "# c\n" + b, bom + a + "# c\n" + b},
		{FixPadding, a + "\x00\x00\x00\x00", a},
		{FixGBK, a + "  k: \"\xd5\x5c\"\n", a + "  k: \"誠\"\n"},
		{FixEmpty, "", "[]\n"},
		{FixEmpty, "# \xd6\xd0\r\n", "# \xd6\xd0\r\n[]\r\n"},
		{FixStrayEmpty, "# c\n[] # d\n" + a + "[]\n" + b + "[]", "# c\n# d\n" + a + b},
		{FixStrayEmpty, "[]" + a, a},
		{FixStrayEmpty, "null\n" + a, a},
		{FixStrayEmpty, "[]\n  - id: a\n", a},
		{FixDocuments, "---\n" + a + "...\n--- # c\n" + b + "---\n", "---\n" + a + "# c\n" + b},
		{FixFlow, "[{id: a}] # c\n" + b, "# c\n" + a + b},
		{FixTabs, a + "  config:\n    token: x\n\turl: y\n", config},
		{FixTabs, a + "  config:\n\ttoken: x\n    url: y\n", config},
		{FixTabs, a + "\tconfig:\n    token: x\n    url: y\n", config},
		{FixTabs, a + "\tconfig:\n\t\ttoken: x\n\t\turl: y\n\tk: 1\n", config + "  k: 1\n"},
		{FixTabs, config + "\tdisabled: true\n", config + "  disabled: true\n"},
		{FixTabs, "- insert:\n\t- id: a\n\t\tk: 1\n\t- id: b\n\t  k: 2\n", "- insert:\n    - id: a\n      k: 1\n    - id: b\n      k: 2\n"},
		{FixTabs, "-\tid: a\n\tk: |\n\t\tone\n\t\t\ttwo\n\tz: 1\n", a + "  k: |\n    one\n    \ttwo\n  z: 1\n"},
		{FixWideSpace, "-\u00a0id:\u00a0a\n\u00a0 config:\n\u3000\u3000token: x\n\u3000\u3000url: y\n", config},
		{FixWideColon, "- id：a\n  config：\n    token： x\n    url：y\n", config},
		{FixSpace, "- id:a\n  config:\n    token:x\n    url:y\n", config},
		{FixSpace, a + "-id: c\n", a + "- id: c\n"},
		{FixCurlyQuote, a + "  k: “a: b”\n  l: \"c”\n", a + "  k: 'a: b'\n  l: 'c'\n"},
		{FixQuote, "- name: @a/b # c\n  k: %A%\n  l: `x`\n  m: *.js\n  n: it's: so\n", "- name: '@a/b' # c\n  k: '%A%'\n  l: '`x`'\n  m: '*.js'\n  n: 'it''s: so'\n"},
		{FixQuote, "- {name: @a/b, k: [@c, *.js]}\n", "- {name: '@a/b', k: ['@c', '*.js']}\n"},
		{FixQuote, "- k: @a\n  t: |\n    k: @a\n    ```\n", "- k: '@a'\n  t: |\n    k: @a\n    ```\n"},
		{FixQuote, "- k: !!js 'a' + b\n  l: !!js !c\n", "- k: !!js '''a'' + b'\n  l: !!js '!c'\n"},
		{FixTag, "- k: !js a ? b : c\n", "- k: !!js 'a ? b : c'\n"},
		{FixBackslash, `- k: "C:\Users\new\"` + "\n", `- k: 'C:\Users\new\'` + "\n"},
		{FixBackslash, `- k: ["D:\\a\work", "\d+"]` + "\n", `- k: ['D:\a\work', '\d+']` + "\n"},
		{FixRepeat, a + "  k: 1\n  k: 1 # c\n", a + "  k: 1\n# c\n"},
		{FixRepeat, "- {k: 1, k: 1}\n", "- {k: 1}\n"},
		{FixLineBreak, a + "  k: true" + b, a + "  k: true\n" + b},
		{FixLineBreak, a + "  k: 'v'" + b, a + "  k: 'v'\n" + b},
		{FixLineBreak, "# the end" + b, "# the end\n" + b},
		{FixIndent, a + "  - id: b\n    name: 上\n", a + b},
		{FixIndent, "  - id: b\n    name: 上\n" + a, b + a},
		{FixIndent, a + " config:\n    token: x\n    url: y\n", config},
		{FixIndent, a + "  config:\n     token: x\n    url: y\n", config},
		{FixIndent, a + "  config:\n    token: x\n     url: y\n", config},
		{FixIndent, config + "   k: 1\n    l: 2\n", config + "    k: 1\n    l: 2\n"},
		{FixIndent, a + " - id: b\n  name: 上\n", a + b},
		{FixIndent, a + "k: 1\n", a + "  k: 1\n"},
		{FixIndent, a + "  config:\n    token: x\n   url: y\n", config},
		{FixIndent, config + "   disabled: true\n", config + "  disabled: true\n"},
		{FixFence, "```yaml\n" + a + "```\n", a},
		{FixDash, "# c\nid: b\nname: 上\n", "# c\n" + b},
		{FixDash, a + "id: b\nname: 上\n", a + b},
		{FixDash, "insert:\n" + a, "- insert:\n  " + a},
		{FixBackslash, "- k: \"C:\\Users\"\n  l: \"D:\\temp\"\n", "- k: 'C:\\Users'\n  l: 'D:\\temp'\n"},
		{FixDash, config + "  id: b\n  name: 上\n", config + b},
		{FixDash, config + " id: b\n  name: 上\n", config + b},
		{FixDash, "- insert:\n  - id: a\n  insert:\n  - id: b\n", "- insert:\n  - id: a\n- insert:\n  - id: b\n"},
		{FixColon, a + "  disabled = true\n", a + "  disabled: true\n"},
		{FixColon, a + "  config\n    token: x\n    url: y\n", config},
		{FixUnclosed, a + "  k: 'x\n  l: 'y'\n", a + "  k: 'x'\n  l: 'y'\n"},
		{FixUnclosed, a + "  k: [x, y # c\n  l: {m: 1\n", a + "  k: [x, y] # c\n  l: {m: 1}\n"},
		{FixEmptyItem, "-\n" + a + "- # c\n", a + "# c\n"},
		{FixTabs, le(bom + "```\r\n[]\r\n- id：a\r\n\tname: @x\r\n```\r\n"), "- id: a\r\n  name: '@x'\r\n"},
	})
}

func TestMendSettings(t *testing.T) {
	checkMends(t, Settings, []mendCase{
		{FixUTF16, le(bom + "a:\r\n  b: 1\r\n"), "a:\r\n  b: 1\r\n"},
		{FixTabs, "a:\n\tb:\n\t\tc: 1\n\td: 2\n", "a:\n  b:\n    c: 1\n  d: 2\n"},
		{FixStrayEmpty, "{}\na: 1\n", "a: 1\n"},
		{FixLineEnds, "a:\r  b: 1\rc: 2\r", "a:\n  b: 1\nc: 2\n"},
		{FixMerge, "a:\n  p:\n    x: 1\nb: 1\na: # c\n    p:\n      y: 2\n", "a:\n  p:\n    x: 1\n    y: 2\nb: 1\n# c\n"},
		{FixRepeat, "a:\na:\n  x: 1\n", "a:\n  x: 1\n"},
		{FixLineBreak, "a:\n  k: 'v'b:\n  l: 1\n", "a:\n  k: 'v'\nb:\n  l: 1\n"},
		{FixSpace, "a:\n  k: 'v'# c\n", "a:\n  k: 'v' # c\n"},
		{FixIndent, "a:\n  x: 1\n b:\n  y: 2\n", "a:\n  x: 1\nb:\n  y: 2\n"},
		{FixWideColon, "a：\n  url：http://b\nc:\n  k：1\n", "a:\n  url: http://b\nc:\n  k: 1\n"},
	})
}

func TestMendDoesNotGuess(t *testing.T) {
	for _, text := range []string{
		"\x00\x00\x00\x00",
		"- id: a\n  config:\n    m:\n      x: 1\n     y: 2\n",
		"- id: a\n  k: 1\n  k: 2\n",
		"- id: a name: b\n",
		"- id: a\n\tconfig:\n\ttoken: x\n",
		"- id: a\n  config: token: x\n",
		"- k: &one 1\n  l: *on\n",
		`- k: "one\ntwo\d"` + "\n",
		"- k: \"open",
		"- k: \"25\n",
		"- k: \"a # b\n",
		"- k: [a,\n",
		"- {id: a, config: {x: 1, disabled: true}\n",
		"- id: a\n  disabled: \"no\n",
		"- id: a\n  config:\n    limit = 5\n    k: 1\n",
		"just words\n",
		"name: not a patch\n",
	} {
		if out, _, ok := Mend([]byte(text), Patch, List); ok {
			t.Errorf("%q became %q", text, out)
		}
	}
}

func TestSalvage(t *testing.T) {
	for _, c := range []struct {
		dialect           Dialect
		text, want, aside string
	}{
		{Patch, "- id: a\n# c\n- id: \"b\"c\n  k: 1\n\n- name: @c\n", "- id: a\n# c\n# off\n# - id: \"b\"c\n#   k: 1\n\n- name: '@c'\n", "[[3 4]]"},
		{Patch, "- id: a\nsome words\n- id: b\n", "- id: a\n# off\n# some words\n- id: b\n", "[[2 2]]"},
		{Patch, "- &x {id: [}\n- *x\n", "# off\n# - &x {id: [}\n# - *x\n[]\n", "[[1 2]]"},
		{Patch, "- k: 1\n  k: 2\n", "# off\n# - k: 1\n-\n  k: 2\n", "[[1 1]]"},
		{Patch, "<<<<<<< a\n- id: a\n=======\n- id: b\n>>>>>>> b\n", "# off\n# <<<<<<< a\n- id: a\n# off\n# =======\n- id: b\n# off\n# >>>>>>> b\n", "[[1 1] [3 3] [5 5]]"},
		{Patch, "- id: a\n  config:\n    k: 1\n    dsh plugin add b\n    l: 2\n", "- id: a\n  config:\n    k: 1\n# off\n#     dsh plugin add b\n    l: 2\n", "[[4 4]]"},
		{Patch, "- id: a\n  config:\n    k: 1\n    forma", "- id: a\n  config:\n    k: 1\n# off\n#     forma\n", "[[4 4]]"},
		{Patch, "- id: a\n  config:\n    k: \"1\n  disabled: true\n", "- id: a\n# off\n#   config:\n#     k: \"1\n  disabled: true\n", "[[2 3]]"},
		{Patch, "- insert:\n  - id: a\n    name: a\n    disabled: \"true\n  - id: b\n", "- insert:\n# off\n#   - id: a\n#     name: a\n#     disabled: \"true\n  - id: b\n", "[[2 4]]"},
		{Settings, "a:\n  k: 1\n  effort high\nb: 1\n", "a:\n  k: 1\n# off\n#   effort high\nb: 1\n", "[[3 3]]"},
		{Settings, "a:\n  k: 1\nb\n  l: 2\n", "a:\n  k: 1\n# off\n# b\n#   l: 2\n", "[[3 4]]"},
		{Settings, "a:\n<<<<<<< a\n  k: 1\n=======\n  - x\n>>>>>>> b\n", "a:\n# off\n# <<<<<<< a\n  k: 1\n# off\n# =======\n#   - x\n# >>>>>>> b\n", "[[2 2] [4 6]]"},
		{Settings, "a: |\n  x\n=======\n  y\nb: 1\n", "a: |\n  x\n# off\n# =======\n#   y\nb: 1\n", "[[3 4]]"},
		{Settings, "a:\n  k: 1\nb: [\nc: 1\na:\n  k: 2\n", "# off\n# a:\n#   k: 1\n# b: [\nc: 1\na:\n  k: 2\n", "[[1 3]]"},
	} {
		out, aside, ok := Salvage([]byte(c.text), c.dialect, rootOf(c.dialect), "off")
		if !ok || string(out) != c.want || fmt.Sprint(aside) != c.aside {
			t.Errorf("%q\nbecame %q %v\n  want %q %s", c.text, out, aside, c.want, c.aside)
		}
	}
	if _, _, ok := Salvage([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00\x08\x06"), Patch, List, "off"); ok {
		t.Error("an image passes for text")
	}
}

func TestLargeFilesAreMendedWhole(t *testing.T) {
	const entries = 5000
	text := strings.Repeat("- id: a\n\tname: @b\n   k: 1\n", entries)
	out, _, ok := Mend([]byte(text), Patch, List)
	if want := strings.Repeat("- id: a\n  name: '@b'\n  k: 1\n", entries); !ok || string(out) != want {
		t.Errorf("got %.60q", out)
	}
}

func TestAFileOverTheLimitIsSetAsideWhole(t *testing.T) {
	out, aside, ok := Salvage([]byte("@"+strings.Repeat("\n", maxRepairLines)+"@\n"), Patch, List, "off")
	if !ok || !bytes.HasSuffix(out, []byte("# @\n[]\n")) || !slices.Equal(aside, [][2]int{{1, maxRepairLines + 1}}) {
		t.Errorf("got %v, %v", aside, ok)
	}
}

func TestTooManyRepeatedKeysAreRefused(t *testing.T) {
	if _, _, ok := Mend([]byte(strings.Repeat("a: 1\n", maxRepeats+2)), Settings, Map); ok {
		t.Error("the file was mended")
	}
}

// checkRepair holds for any input, and returns what Salvage made of it.
func checkRepair(t failer, src []byte, d Dialect) []byte {
	t.Helper()
	m := &mender{dialect: d, root: rootOf(d)}
	out, _, ok := Salvage(src, d, m.root, "off")
	if !ok {
		return nil
	}
	if !m.sound(string(out)) || m.sound(string(src)) && !bytes.Equal(out, src) {
		t.Fatalf("%q became %q", src, out)
	}
	if again, fixes, ok := Mend(out, d, m.root); !ok || fixes != nil || !bytes.Equal(again, out) {
		t.Fatalf("%q became %q, then %q", src, out, again)
	}
	return out
}

func TestRepairsLoseNoComment(t *testing.T) {
	comment := regexp.MustCompile(`\s# note\d+\.`)
	rapid.Check(t, func(t *rapid.T) {
		g, text := drawFile(t)
		for range 1 + g.Intn(3) {
			text = g.damage(text)
		}
		out := checkRepair(t, []byte(text), g.dialect)
		for _, c := range comment.FindAllString(text, -1) {
			if !bytes.Contains(out, []byte(c[1:])) {
				t.Fatalf("%q is gone: %q became %q", c, text, out)
			}
		}
	})
}

func FuzzAnyInput(f *testing.F) {
	for seed := range int64(20) {
		g := newGenerator(seed, Dialect(seed%2))
		f.Add([]byte(g.damage(g.file())), g.dialect == Patch)
	}
	f.Add([]byte("[]\n"+le("- id: a\n")), true)
	f.Fuzz(func(t *testing.T, src []byte, isPatch bool) {
		d := Settings
		if isPatch {
			d = Patch
		}
		root, err := parse(string(src), d)
		if err != nil && (err.Offset < 0 || err.Length < 0 || err.Offset+err.Length > len(src)) {
			t.Fatalf("%#v lies outside the file", err)
		}
		if root != nil && root.Kind >= List {
			// An edit may be refused, but must not panic.
			_, _, _, _ = editAtRandom(newGenerator(int64(len(src)), d), &Doc{Root: root, text: string(src), dialect: d}, root)
		}
		checkRepair(t, src, d)
	})
}
