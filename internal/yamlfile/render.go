package yamlfile

import (
	"fmt"
	"strings"
	"unicode"
)

const defaultStep = 2

// Render writes n as YAML that stands alone at column 0, with no final line break.
func Render(n *Node) string { return renderBlock(n, defaultStep) }

// renderBlock indents each nested collection by step.
func renderBlock(n *Node, step int) string {
	if n == nil || n.entries() == 0 {
		return renderFlow(n)
	}
	lines := make([]string, 0, n.entries())
	for _, item := range n.Items {
		lines = append(lines, "- "+hang(renderBlock(item, step), 2))
	}
	for _, p := range n.Pairs {
		key := Quote(p.Key)
		if len(key) > maxSettingsKey {
			key = "? " + key + "\n"
		}
		if p.Value == nil || p.Value.entries() == 0 {
			lines = append(lines, key+": "+renderFlow(p.Value))
		} else {
			lines = append(lines, key+":"+hang("\n"+renderBlock(p.Value, step), step))
		}
	}
	return strings.Join(lines, "\n")
}

// hang indents every line but the first.
func hang(block string, by int) string { return strings.ReplaceAll(block, "\n", "\n"+spaces(by)) }

// renderFlow writes n on one line.
func renderFlow(n *Node) string {
	if n == nil {
		return "null"
	}
	parts := make([]string, 0, n.entries())
	switch n.Kind {
	case Null:
		return "null"
	case String:
		return Quote(n.Text)
	case Expr:
		return "!!js " + Quote(n.Text)
	case List:
		for _, item := range n.Items {
			parts = append(parts, renderFlow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Map:
		for _, p := range n.Pairs {
			parts = append(parts, Quote(p.Key)+": "+renderFlow(p.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return strings.NewReplacer("NaN", ".nan", "Infinity", ".inf").Replace(n.Text)
	}
}

// Quote writes s as a one-line scalar that reads back as s in both dialects, as a
// key or a value, in block or flow style. It stays plain when that is safe.
func Quote(s string) string {
	if isPlainSafe(s) {
		return s
	}
	if !strings.ContainsFunc(s, needsEscape) {
		return singleQuote(s)
	}
	var quoted strings.Builder
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			quoted.WriteString(`\` + `"\nrt`[i:i+1])
		case needsEscape(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

func singleQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func needsEscape(r rune) bool { return r < ' ' || isAwkward(r) }

func isPlainSafe(s string) bool {
	for _, d := range []Dialect{Patch, Settings} {
		if kind, _ := resolve(s, d); kind != String {
			return false
		}
	}
	return !strings.ContainsAny(s[:1], "-?:#&*!|>'\"%@`") && !strings.HasPrefix(s, "...") &&
		!strings.ContainsAny(s, ",[]{}") && !strings.ContainsFunc(s, needsEscape) &&
		!strings.Contains(s+" ", ": ") && !strings.Contains(s, " #") &&
		strings.TrimFunc(s, unicode.IsSpace) == s
}
