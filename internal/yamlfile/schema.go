package yamlfile

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

const standardTags = "tag:yaml.org,2002:"

// resolve gives a plain scalar its type.
func resolve(text string, d Dialect) (Kind, string) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null, ""
	case "true", "True", "TRUE":
		return Bool, "true"
	case "false", "False", "FALSE":
		return Bool, "false"
	case ".nan", ".NaN", ".NAN":
		return Number, "NaN"
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return Number, "Infinity"
	case "-.inf", "-.Inf", "-.INF":
		return Number, "-Infinity"
	}
	// js-yaml leaves a number that overflows as text.
	if f, ok := parseNumber(text, d); ok && (d == Settings || !math.IsInf(f, 0)) {
		return Number, formatNumber(f)
	}
	return String, text
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func unsigned(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// radix is the base that a prefix such as 0x states, or 0.
func radix(text string) int {
	if digits := unsigned(text); len(digits) > 2 && digits[0] == '0' {
		return map[byte]int{'b': 2, 'o': 8, 'x': 16}[digits[1]]
	}
	return 0
}

// No finite number has more digits, even in binary; longer ones are costly to convert.
const maxRadixDigits = 1100

func parseNumber(text string, d Dialect) (float64, bool) {
	digits := unsigned(text)
	signed := digits != text
	if base := radix(text); base != 0 {
		if d == Settings && (signed || base == 2) || len(text) > maxRadixDigits || strings.Contains(text, "_") {
			return 0, false
		}
		whole, ok := new(big.Int).SetString(text, 0)
		if !ok {
			return 0, false
		}
		f, _ := whole.Float64()
		return f, true
	}
	if strings.Trim(digits, "0123456789.eE+-") != "" || strings.ContainsAny(digits, "_x") ||
		d == Patch && signed && strings.HasPrefix(digits, ".") {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || math.IsInf(f, 0)
}

// formatNumber is JavaScript's String.
func formatNumber(f float64) string {
	switch size := math.Abs(f); {
	case size == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size >= 1e21 || size < 1e-6:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// expandTag resolves a tag's handle. It fails on one that no directive declared.
func (b *builder) expandTag(tag string) (string, bool) {
	if strings.HasPrefix(tag, "!<") {
		return strings.CutSuffix(tag[2:], ">")
	}
	split := strings.LastIndexByte(tag, '!') + 1
	handle, suffix := tag[:split], tag[split:]
	if prefix, ok := b.handles[handle]; ok {
		return prefix + suffix, true
	}
	if handle == "!!" {
		return standardTags + suffix, suffix != ""
	}
	return tag, handle == "!"
}

// applyTag types a node that was read as text or as a collection. yaml 2 only
// warns of a tag that it does not know or that does not fit.
func (b *builder) applyTag(n *Node, t token) {
	tag, ok := b.expandTag(b.text[t.start:t.end])
	if !ok {
		b.fail(refuse(t.start, t.end, ReasonUnknownTag))
		return
	}
	reason := convert(n, tag, b.dialect)
	if b.dialect == Patch && reason != "" {
		b.fail(refuse(t.start, t.end, reason))
	}
	if b.dialect == Settings && n.Kind == Null && tag != standardTags+"null" {
		n.Kind = String
	}
}

// convert returns the reason why tag does not apply to n, or "".
func convert(n *Node, tag string, d Dialect) string {
	var want Kind
	switch name := strings.TrimPrefix(tag, standardTags); {
	case tag == "!":
		return ""
	case name == tag:
		return ReasonUnknownTag
	case name == "js" && d == Patch && n.Kind == String:
		n.Kind = Expr
		return ""
	case name == "js":
		return ReasonTagMismatch
	case name == "null", name == "bool", name == "int", name == "float":
		return convertScalar(n, name, d)
	case name == "str":
		want = String
	case name == "seq":
		want = List
	case name == "map":
		want = Map
	default:
		return ReasonUnknownTag
	}
	if n.Kind == Null && d == Patch {
		n.Kind = want
	}
	if n.Kind != want {
		return ReasonTagMismatch
	}
	return ""
}

func convertScalar(n *Node, name string, d Dialect) string {
	kind, text := resolve(n.Text, d)
	prefixed, decimal := radix(n.Text) != 0, allDigits(unsigned(n.Text))
	fits := map[string]bool{
		"null":  kind == Null && (d == Settings || n.Kind == Null || n.Text != ""),
		"bool":  kind == Bool,
		"int":   kind == Number && (prefixed || decimal),
		"float": kind == Number && !prefixed && (d == Patch || !decimal),
	}[name]
	if !fits || n.Kind >= List {
		return ReasonTagMismatch
	}
	n.Kind, n.Text = kind, text
	return ""
}
