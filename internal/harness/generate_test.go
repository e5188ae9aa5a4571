package harness

import (
	"fmt"
	"math/rand"
	"strings"
)

// A value to be written as YAML is a string, which is spelled already, a list or a mapping.
type (
	list    []any
	mapping []member
	member  struct {
		key   string
		value any
	}
	anchored struct {
		name  string
		value any
	}
)

// generator writes the patch files of one stack. Ids come from a small set, so that entries often meet.
type generator struct {
	*rand.Rand
	// anchors are the names that the present file has defined, by the kind of value.
	anchors map[string][]string
	serial  int
}

func (g *generator) oneIn(n int) bool { return g.Intn(n) == 0 }

func (g *generator) pick(options ...string) string { return options[g.Intn(len(options))] }

func (g *generator) quoted(text string) string {
	return fmt.Sprintf(g.pick("%s", "%s", "'%s'", `"%s"`, "!!str %s"), text)
}

func (g *generator) id() string {
	if g.oneIn(5) {
		return g.pick("1", "'1'", "1.0", "0x1", "01", "0", "-0", "''", "null", "~", "false", "true", "'true'", ".nan", ".inf", "[a]", "!!js a")
	}
	return g.quoted(g.pick("a", "b", "c", "d", "插件"))
}

func (g *generator) groupID() string { return g.quoted(g.pick("g", "h", "a")) }

func (g *generator) name() string {
	return g.pick("dsh-one", "'dsh-one'", `"@acme/two"`, "./three.mjs", "'cordis:group'", "''", "7", "!!js x")
}

func (g *generator) flag() string {
	return g.pick("true", "True", "false", "FALSE", "no", "yes", "0", "1", "''", "null", "!!js 'process.env.X'", "[]")
}

// shared returns a fresh value, which may get an anchor, or an alias of an earlier one of that kind.
func (g *generator) shared(kind string, fresh func() any) any {
	if names := g.anchors[kind]; names != nil && g.oneIn(3) {
		return "*" + g.pick(names...) + " "
	}
	value := fresh()
	if !g.oneIn(3) {
		return value
	}
	g.serial++
	name := fmt.Sprint(kind, g.serial)
	g.anchors[kind] = append(g.anchors[kind], name)
	return anchored{name, value}
}

func (g *generator) config() any {
	if g.oneIn(6) {
		return g.pick("null", "{}", "[]", "!!js ctx.config", "[1, x]", "text")
	}
	return g.shared("config", func() any {
		return mapping{
			{g.pick("port", "'limit'", "1", "<<"), g.pick("010", "1_000", "2020-01-01", "1e3", "0o17", "-.5", `"a\/b"`, "密钥", "!!js 1 + 1")},
			{"nested", list{g.flag(), mapping{{"id", g.id()}}}},
		}
	})
}

// extras adds keys that any row or override may have.
func (g *generator) extras(m mapping) mapping {
	for _, key := range []string{"disabled", "inject", "<<"} {
		if g.oneIn(4) {
			m = append(m, member{key, g.flag()})
		}
	}
	return m
}

// rows may have aliases only if later entries can reach them, since the Doctor follows no others.
func (g *generator) rows(depth int, reachable bool) list {
	rows := list{}
	for range g.Intn(4) {
		rows = append(rows, g.row(depth, reachable))
	}
	return rows
}

func (g *generator) row(depth int, reachable bool) any {
	switch {
	case depth < 2 && g.oneIn(3):
		marked := g.pick("true", "true", "true", "yes", "false")
		group := mapping{{"id", g.groupID()}, {"name", "'cordis:group'"}, {"group", marked}}
		if !g.oneIn(4) {
			group = append(group, member{"config", g.rows(depth+1, reachable && marked != "false")})
		}
		return g.extras(group)
	case g.oneIn(20):
		return g.pick("text", "7", "[]", "!!js row", "{name: anonymous}")
	case reachable && g.oneIn(4):
		// An id of its own, which only the aliases of this row repeat.
		return g.shared("row", func() any { return mapping{{"id", fmt.Sprint("r", g.serial)}, {"name", g.name()}} })
	}
	return g.extras(mapping{{"name", g.name()}, {"id", g.id()}, {"config", g.config()}})
}

func (g *generator) override() any {
	entry := mapping{{"id", g.pick(g.id(), g.id(), g.groupID(), fmt.Sprint("r", g.Intn(g.serial+1)))}}
	if g.oneIn(3) {
		entry = append(entry, member{"name", g.name()})
	}
	if g.oneIn(8) {
		entry = append(entry, member{"insert", g.pick("null", "false", "''", "0")})
	}
	if g.oneIn(2) {
		entry = append(entry, member{"config", g.config()})
	}
	return g.extras(entry)
}

func (g *generator) entry() any {
	switch n := g.Intn(200); {
	case n < 60:
		return g.extras(mapping{{"insert", g.rows(0, true)}})
	case n < 90:
		return mapping{{"insert", g.rows(1, true)}, {"id", g.pick(g.groupID(), g.groupID(), g.id())}, {"name", g.name()}}
	case n < 102:
		return mapping{{"id", g.groupID()}, {"config", g.rows(1, false)}}
	case n < 108:
		return mapping{{"id", g.pick("g", "h")}, {"group", g.flag()}}
	case n < 112:
		return g.pick("{}", "!!js entry", "{disabled: true}")
	case n < 113:
		return mapping{{"id", g.pick("null", g.groupID())}, {"insert", g.pick("{id: a}", "7", "true", "!!js rows")}}
	}
	return g.shared("entry", g.override)
}

// file is a patch, now and then one that the Harness refuses.
func (g *generator) file() string {
	g.anchors = map[string][]string{}
	entries := list{}
	for range g.Intn(8) {
		entries = append(entries, g.entry())
	}
	text := g.pick("", "", "# 注释\n", "---\n", "%YAML 1.2\n---\n", "\t\n") + g.spell(entries, "", g.oneIn(6)) + g.pick("\n", "", "\n...\n", "\n\t# end\n")
	if g.oneIn(25) {
		text = g.pick("", "# nothing\n", "id: a\n", "[]\n"+text, text+"\n---\n", text+"\n- text\n", text+"\n-\n", text+"\n- []\n",
			text+"\n- id: a\n  id: b\n", text+"\n- name: @acme/two\n", text+"\n- id: !js a\n", text+"\n- *nowhere\n", text[:g.Intn(len(text))])
	}
	if g.oneIn(5) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return g.pick("", "", "", "\ufeff") + text
}

// spell writes a value. A block starts with a line break.
func (g *generator) spell(value any, indent string, flow bool) string {
	flow = flow || g.oneIn(6)
	inner := indent + g.pick("  ", "    ")
	var parts []string
	brackets := "[%s]"
	switch value := value.(type) {
	case string:
		return value
	case anchored:
		return "&" + value.name + " " + g.spell(value.value, indent, flow)
	case list:
		for _, item := range value {
			text := g.spell(item, inner, flow)
			if compact, isBlock := strings.CutPrefix(text, "\n"+inner); isBlock && !g.oneIn(4) {
				text = inner[len(indent)+2:] + compact
			}
			if !flow {
				text = "- " + text
			}
			parts = append(parts, text)
		}
	case mapping:
		brackets = "{%s}"
		for _, m := range value {
			parts = append(parts, m.key+": "+g.spell(m.value, inner, flow))
		}
	}
	if flow || parts == nil {
		return fmt.Sprintf(brackets, strings.Join(parts, ", "))
	}
	return "\n" + indent + strings.Join(parts, g.pick("\n", "\n", " # note\n", "\n\n")+indent)
}
