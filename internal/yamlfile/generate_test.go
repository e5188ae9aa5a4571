package yamlfile

import (
	"fmt"
	"math/rand"
	"strings"
)

// generator writes YAML files in many spellings, most of them valid.
type generator struct {
	*rand.Rand
	dialect Dialect
	// tame keeps to spellings that are always valid and free of aliases.
	tame     bool
	comments int
}

func newGenerator(seed int64, d Dialect) *generator {
	return &generator{Rand: rand.New(rand.NewSource(seed)), dialect: d}
}

func (g *generator) pick(choices ...string) string { return choices[g.Intn(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.Intn(n) == 0 }

func rootOf(d Dialect) Kind {
	if d == Patch {
		return List
	}
	return Map
}

var tameScalars = []string{
	"x", "web server", "true", "False", "no", "null", "~", "12", "-3.5", "010", "0x1F", "1e3", "1_000", "2020-01-01",
	"中文", "./a.mjs", "https://a.example/b?c=d#e", `'@scope/x'`, `"a: b"`, `'it''s'`, `"\u4e2d\n"`, `C:\dir`, `""`, "!!js a.b",
}

var wildScalars = []string{
	"0o17", "0b11", "-0x1f", "+1", "+.5", "-.5", ".5", "5.", "1e21", "1e-7", "1e999", ".inf", "-.INF", ".NaN", "-0", "0x", "1:30",
	"12345678901234567890", "TRUE", "yEs", "<<", "=", "a#b", "a:b", "x?b", "?x", ":x", "-x", "a - b", "a, b", "a]", "---", "😀",
	`"\/"`, `"\ud83d\ude00"`, `"\x41\e\_\N\0"`, `"\'"`, `"C:\Users"`, `"\U0001F600"`, `"\uE000"`, "\"a\tb\"", "a\u2028b", "a\u0085b", "a\x7fb", "'\x7f'",
	"a\xffb", "'\xe4\xb8'", "a\uFEFF", "\u00a0a", "\uE000", "&a x", "&a.b 1", "*a", "*a.b", "&中 x", "!!str 1", "!!int '1'", "!!float 1",
	"!!bool yes", "!!null", "!!str", "!!map", "! 1", "!js x", "!!js", "!!js ''", "!!js a ? b : c", "!!js [1]", `!!js "a ? b : c"`,
	"!<tag:yaml.org,2002:str> 1", "&a !!js x", "!!js &a x", "@a", "%a", "`a`", "a: b", "", "",
}

func (g *generator) scalar() string {
	if !g.tame && g.oneIn(6) {
		return g.pick(wildScalars...)
	}
	return g.pick(tameScalars...)
}

func (g *generator) key(i int) string {
	if !g.tame && g.oneIn(25) {
		return g.pick("<<", "1", "'1'", "~", "true", "a b", "键", "id", "&a k", "*a ", "__proto__", "k ", "1.0", "!!str k")
	}
	return fmt.Sprintf(g.pick("%s", "%s", "%s", "%s", `"%s"`), []string{"id", "name", "config", "token"}[i])
}

func (g *generator) comment() string {
	g.comments++
	return fmt.Sprintf("# note%d.%s", g.comments, g.pick("", "", " a: 'b", " 中文", " \xd6\xd0"))
}

func (g *generator) lineEnd() string {
	if g.oneIn(8) {
		return g.pick(" ", "  ", "\t") + g.comment() + "\n"
	}
	return g.pick("", "", "", "", "", "", "", " ") + "\n"
}

func (g *generator) gap(col int) string {
	switch {
	case g.oneIn(8):
		return spaces(col) + g.comment() + "\n"
	case g.oneIn(12):
		return "\n"
	case !g.tame && g.oneIn(30):
		return g.pick("\t\n", "  \t\n", "\t# c\n", "       # c\n", "# c\n", "      \n")
	}
	return ""
}

func (g *generator) flow(kind Kind, col, depth int) string {
	space := g.pick("", " ", "\n"+spaces(col+2))
	var entries []string
	for i := range g.Intn(4) {
		value := g.scalar()
		if depth > 0 && g.oneIn(4) {
			value = g.flow(List+Kind(g.Intn(2)), col+2, depth-1)
		}
		if kind == Map || g.oneIn(12) {
			value = g.key(i) + ": " + value
		}
		entries = append(entries, value)
	}
	comma := "," + space
	if len(space) > 1 && g.oneIn(3) {
		comma = ", " + g.comment() + space
	}
	body := strings.Join(entries, comma)
	if body != "" && g.oneIn(6) {
		body += ","
	}
	brackets := renderFlow(&Node{Kind: kind})
	return brackets[:1] + space + body + space + brackets[1:]
}

// value writes what follows the dash or colon of an entry at col.
func (g *generator) value(col, depth int, afterKey bool) string {
	deeper := col + 2 + 2*g.Intn(2)
	pad := spaces(deeper)
	switch n := g.Intn(16); {
	case n < 3 && depth > 0 && afterKey:
		return g.lineEnd() + g.block(Map, deeper, depth-1)
	case n < 5 && depth > 0 && afterKey:
		return g.lineEnd() + g.block(List, deeper-2, depth-1)
	case n < 5 && depth > 0:
		return " " + strings.TrimLeft(g.entries(List+Kind(min(n, 1)), col+2, depth-1), " ")
	case n < 7:
		return " " + g.flow(List+Kind(g.Intn(2)), col, depth) + g.lineEnd()
	case n == 7:
		header := g.pick("|", ">", "|-", ">-", "!!js |")
		if !g.tame {
			header = g.pick(header, header, "|+", ">+", "|2", ">1-")
		}
		return " " + header + g.lineEnd() + pad + "one: 1\n" + g.pick("", "\n", pad+"  # more\n", pad+"\tx\n") + pad + "two\n"
	case n == 8:
		quote := g.pick("", "'", `"`)
		return " " + quote + "one" + g.pick("\n", "\n\n", " \n") + pad + g.pick("two", "- two", "[two]") + quote + g.lineEnd()
	case n == 9 && g.oneIn(2):
		return "\n" + pad + g.scalar() + g.lineEnd()
	}
	return " " + g.scalar() + g.lineEnd()
}

func (g *generator) block(kind Kind, col, depth int) string {
	return g.gap(col) + g.entries(kind, col, depth)
}

func (g *generator) entries(kind Kind, col, depth int) string {
	var out string
	for i := range 1 + g.Intn(3) {
		if i > 0 {
			out += g.gap(col)
		}
		switch {
		case kind == List && col == 0 && depth == fileDepth:
			out += "- " + strings.TrimLeft(g.entries(Map, 2, depth-1), " ")
		case kind == List:
			out += spaces(col) + "-" + g.value(col, depth, false)
		case g.oneIn(60):
			out += spaces(col) + "? " + g.key(i) + "\n" + spaces(col) + ":" + g.value(col, depth, false)
		default:
			out += spaces(col) + g.key(i) + ":" + g.value(col, depth, true)
		}
	}
	return out
}

const fileDepth = 3

func (g *generator) file() string {
	text := g.block(rootOf(g.dialect), 0, fileDepth)
	if g.oneIn(8) {
		text = g.pick("---\n", "--- # c\n", "%YAML 1.2\n---\n") + text
	}
	if g.oneIn(10) {
		text += g.pick("...\n", "\n", g.comment()+"\n")
	}
	if g.oneIn(6) {
		text = strings.TrimSuffix(text, "\n")
	}
	if g.oneIn(5) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if g.oneIn(10) {
		text = bom + text
	}
	return text
}

// damage makes one slip of the kind that editors, scripts and people make.
func (g *generator) damage(text string) string {
	lines := splitLines(text + "\n")
	i := g.Intn(len(lines))
	line := lines[i]
	at := g.Intn(len(line))
	switch g.Intn(10) {
	case 0:
		line = ""
	case 1:
		line += lines[g.Intn(len(lines))]
	case 2:
		line = g.pick(" ", "  ", "\t", "\u3000", "\u00a0", bom) + line
	case 3:
		line = strings.Replace(line, g.pick(" ", "  "), g.pick("", "\t"), 1)
	case 4:
		line += g.pick("[]", "---", "...", "```", "-", "{}", "=======", "text", "  []") + "\n"
	case 5:
		line = strings.Replace(line, ": ", g.pick(":", "：", " ", " : ", ":\t"), 1)
	case 6:
		line = strings.TrimRight(line, "\r\n")
	case 7:
		line = line[:at] + line[at+1:]
	case 8:
		line = line[:at] + g.pick(strings.Split("- : # ' \" [ ] { } , & * ! | > ? @ \\ \t \n", " ")...) + line[at:]
	default:
		return strings.Join(lines[:i], "") + line[:at]
	}
	lines[i] = line
	return strings.Join(lines, "")
}
