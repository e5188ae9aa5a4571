package yamlfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// everydayFile writes a sound file as people do, with a different key and value on every line.
func (g *generator) everydayFile() string {
	var out strings.Builder
	serial := 0
	put := func(col int, format string) {
		serial++
		out.WriteString(spaces(col) + strings.ReplaceAll(format, "N", fmt.Sprint(serial)) + "\n")
	}
	var settings func(col, depth int)
	settings = func(col, depth int) {
		for range 1 + g.Intn(4) {
			switch n := g.Intn(14); {
			case n < 2 && depth > 0:
				put(col, "partN:")
				settings(col+2, depth-1)
			case n == 2:
				put(col, "listN:")
				put(col+2, "- itemN")
				put(col+2, "- 'itemN'")
			case n == 3:
				put(col, "textN: |")
				put(col+2, "first line N")
				put(col+2, "second line N")
			default:
				put(col, "keyN: "+g.pick("wordN", "N", "true", "two wordsN", `"a: N"`, "'@a/N'", "中文N", "https://a.example/N", "[aN, b]", "{xN: 1}", "wordN # why"))
			}
		}
	}
	rowBody := func(col int) {
		if g.oneIn(4) {
			put(col, "disabled: true")
		}
		put(col, "config:")
		settings(col+2, 1)
	}
	for range 2 + g.Intn(3) {
		if g.oneIn(3) {
			put(0, "# note N")
		}
		switch {
		case g.dialect == Settings:
			put(0, "sectionN:")
			settings(2, 2)
		case g.oneIn(3):
			put(0, "- insert:")
			for range 1 + g.Intn(2) {
				put(4, "- id: rowN")
				put(6, "name: 'plugin-N'")
				rowBody(6)
			}
		default:
			put(0, "- id: rowN")
			rowBody(2)
		}
	}
	return out.String()
}

// leaf is a scalar, and the bytes of the key or item that holds it.
type leaf struct {
	value      string
	start, end int
}

// leaves names a row by its id and any other item by its text, so that a lost neighbour moves no path.
func leaves(n *Node, path string, found map[string]leaf) map[string]leaf {
	if n == nil {
		return found
	}
	if n.Kind < List {
		found[path] = leaf{n.Kind.String() + n.Text, n.entry, n.End}
	}
	for _, p := range n.Pairs {
		leaves(p.Value, path+"/"+p.Key, found)
	}
	for _, item := range n.Items {
		leaves(item, path+"/"+item.Text+item.Get("id").Str(), found)
	}
	return found
}

// lineDamages change one line, which comes without its break.
var lineDamages = []struct {
	name  string
	floor float64 // the least share of broken files that must keep every other value
	apply func(g *generator, line string) string
}{
	{"delete a character", 0.98, func(g *generator, line string) string {
		runes := []rune(line)
		at := g.Intn(len(runes))
		return string(slices.Delete(runes, at, at+1))
	}},
	{"add a character", 0.95, func(g *generator, line string) string {
		runes := []rune(line)
		at := g.Intn(len(runes) + 1)
		return string(runes[:at]) + g.pick(strings.Split("x|1| |\t|-|:|'|\"|[|]|{|}|,|@|`|\\|：", "|")...) + string(runes[at:])
	}},
	{"change indentation", 0.94, func(g *generator, line string) string {
		return shift(line, []int{-4, -2, -1, 1, 2, 4}[g.Intn(6)], "")
	}},
	{"paste a line", 0.97, func(g *generator, line string) string {
		stray := g.pick("dsh plugin --profile web add dsh-notes", "$ npm i -g pnpm", "export KEY=value", "remember to change this", "把这段加到配置里", "Error: cannot find module", "limit = 5", "clear")
		return line + "\n" + spaces(g.Intn(2)*indentOf(line)) + stray
	}},
	{"cut the file short", 0.92, func(g *generator, line string) string {
		runes := []rune(line)
		return string(runes[:g.Intn(len(runes))])
	}},
}

func TestOneDamagedLineCostsNoOther(t *testing.T) {
	const files = 600
	for _, damage := range lineDamages {
		broken, kept, altered := 0, 0, 0
		for seed := range int64(files) {
			g := newGenerator(seed, Dialect(seed%2))
			text := g.everydayFile()
			lines := numberLines(text, "\n")
			i := g.Intn(len(lines))
			offset := func(line int) int { return len(strings.Join(splitLines(text)[:line], "")) }
			from, to := offset(i), offset(childrenEnd(lines, i))
			damaged := text[:from] + damage.apply(g, lines[i].text)
			switch damage.name {
			case "cut the file short":
				to = len(text)
			case "paste a line":
				from, to = 0, 0
				fallthrough
			default:
				damaged += "\n" + text[offset(i+1):]
			}
			// What the Harness accepts is never repaired.
			if (&mender{dialect: g.dialect, root: rootOf(g.dialect)}).sound(damaged) {
				continue
			}
			out := string(checkRepair(t, []byte(damaged), g.dialect))
			before := leaves(mustParse(t, text, g.dialect).Root, "", map[string]leaf{})
			after := leaves(mustParse(t, out, g.dialect).Root, "", map[string]leaf{})
			lost, changed := false, false
			for path, was := range before {
				if now, present := after[path]; (was.end <= from || was.start >= to) && now.value != was.value {
					lost = true
					changed = changed || present || movedElsewhere(path, was, after)
				}
			}
			broken++
			if !lost {
				kept++
			} else if changed {
				altered++
			}
		}
		rate := float64(kept) / float64(broken)
		t.Logf("%s: %d of %d broken files keep every other value (%.1f%%); in %d a value changed or moved", damage.name, kept, broken, 100*rate, altered)
		if rate < damage.floor {
			t.Errorf("%s: the share fell below %.2f", damage.name, damage.floor)
		}
	}
}

// movedElsewhere finds a numbered key, which no file has twice, under another parent.
func movedElsewhere(path string, was leaf, after map[string]leaf) bool {
	key := path[strings.LastIndex(path, "/"):]
	for other, now := range after {
		if strings.HasSuffix(other, key) && now.value == was.value && strings.ContainsAny(key, "0123456789") {
			return true
		}
	}
	return false
}
