package yamlfile

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	defaultStep = 2
	// Deeper values go on one line, or their indentation would outgrow the file many times over.
	maxBlockColumn = 64
)

// Render writes n as YAML that stands alone at column 0, with no final line break.
func Render(n *Node) string { return renderBlock(n, defaultStep) }

// renderBlock indents each nested collection by step.
func renderBlock(n *Node, step int) string {
	var out strings.Builder
	writeBlock(&out, n, 0, step)
	return out.String()
}

// writeBlock starts where out ends, which is at column col.
func writeBlock(out *strings.Builder, n *Node, col, step int) {
	if !isBlock(n, col) {
		writeFlow(out, n)
		return
	}
	newLine := "\n" + spaces(col)
	for i := range n.entries() {
		if i > 0 {
			out.WriteString(newLine)
		}
		if n.Kind == List {
			out.WriteString("- ")
			writeBlock(out, n.Items[i], col+len("- "), step)
			continue
		}
		key, value := Quote(n.Pairs[i].Key), n.Pairs[i].Value
		if len(key) > maxSettingsKey {
			key = "? " + key + newLine
		}
		gap := " "
		if isBlock(value, col+step) {
			gap = newLine + spaces(step)
		}
		out.WriteString(key + ":" + gap)
		writeBlock(out, value, col+step, step)
	}
}

func isBlock(n *Node, col int) bool { return n != nil && n.entries() > 0 && col <= maxBlockColumn }

// hang indents every line but the first.
func hang(block string, by int) string { return strings.ReplaceAll(block, "\n", "\n"+spaces(by)) }

// renderFlow writes n on one line.
func renderFlow(n *Node) string {
	var out strings.Builder
	writeFlow(&out, n)
	return out.String()
}

func writeFlow(out *strings.Builder, n *Node) {
	switch {
	case n == nil || n.Kind == Null:
		out.WriteString("null")
	case n.Kind == String:
		out.WriteString(Quote(n.Text))
	case n.Kind == Expr:
		out.WriteString("!!js " + Quote(n.Text))
	case n.Kind == List:
		writeBracketed(out, n, '[', ']')
	case n.Kind == Map:
		writeBracketed(out, n, '{', '}')
	default:
		out.WriteString(strings.Replace(strings.Replace(n.Text, "NaN", ".nan", 1), "Infinity", ".inf", 1))
	}
}

func writeBracketed(out *strings.Builder, n *Node, opener, closer byte) {
	out.WriteByte(opener)
	for i := range n.entries() {
		if i > 0 {
			out.WriteString(", ")
		}
		if n.Kind == Map {
			out.WriteString(Quote(n.Pairs[i].Key) + ": ")
		}
		writeFlow(out, n.child(i))
	}
	out.WriteByte(closer)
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
