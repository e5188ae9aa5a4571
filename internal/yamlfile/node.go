// Package yamlfile reads YAML as the Harness does, with byte positions, and
// changes it by splicing bytes so that everything else stays as it was written.
package yamlfile

import (
	"math"
	"slices"
	"strconv"

	"dsh-doctor/internal/lang"
)

// Dialect names the parser that the Harness uses for a file.
type Dialect int

const (
	// Patch is js-yaml 4 with its JSON schema and the scalar tag !!js.
	Patch Dialect = iota
	// Settings is yaml 2 with the core schema, for settings and credentials.
	Settings
)

// Kind is the type of a value.
type Kind int

// The kinds of value. Expr is a !!js scalar.
const (
	Null Kind = iota
	Bool
	Number
	String
	Expr
	List
	Map
)

// String names the kind for use in a sentence.
func (k Kind) String() string {
	return [...]string{
		"null", lang.Word("a boolean"), lang.Word("a number"), lang.Word("text"), lang.Word("an expression"), lang.Word("a list"), lang.Word("a mapping"),
	}[k]
}

// Node is a value and its place in the source. An alias has a span of its own
// and shares the content of its target.
type Node struct {
	Kind Kind
	// Text is a scalar's value: the code of an Expr, and for a Bool or a Number
	// what JavaScript's String gives.
	Text  string
	Items []*Node
	Pairs []Pair
	// Start and End are byte offsets. They take in a tag and an anchor, but no
	// trailing comment or blank.
	Start, End int

	entry int // where the node's dash or key starts
	lead  int // end of that dash, or of the key's colon
	head  int // end of the tag and anchor, else lead
	body  int // Start without the tag and anchor
	extent
	flow  bool
	alias bool
}

// extent measures a value with its aliases expanded, and so what it costs to visit or write out.
type extent struct {
	size   int // nodes
	bytes  int // of keys and scalars
	levels int // below the node
}

func (e *extent) include(key string, child extent) {
	e.size, e.bytes, e.levels = e.size+child.size, e.bytes+len(key)+child.bytes, max(e.levels, child.levels+1)
}

// Pair is one entry of a mapping.
type Pair struct {
	Key              string
	KeyStart, KeyEnd int
	Value            *Node
}

const exprKey = "__jsExpr"

// Pair returns the entry for key, or nil.
func (n *Node) Pair(key string) *Pair {
	if i := n.pairIndex(key); i >= 0 {
		return &n.Pairs[i]
	}
	return nil
}

func (n *Node) pairIndex(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key == key })
}

// Get returns the value for key, or nil.
func (n *Node) Get(key string) *Node {
	if p := n.Pair(key); p != nil {
		return p.Value
	}
	return nil
}

func (n *Node) valuesByKey() map[string]*Node {
	values := make(map[string]*Node, len(n.Pairs))
	for _, p := range n.Pairs {
		values[p.Key] = p.Value
	}
	return values
}

// Str returns the text of a String, and "" for anything else.
func (n *Node) Str() string {
	if !n.is(String) {
		return ""
	}
	return n.Text
}

func (n *Node) is(k Kind) bool { return n != nil && n.Kind == k }

func (n *Node) entries() int { return len(n.Items) + len(n.Pairs) }

// child is the i-th item or value.
func (n *Node) child(i int) *Node {
	if n.Kind == List {
		return n.Items[i]
	}
	return n.Pairs[i].Value
}

// Truthy reports whether JavaScript takes the value as true.
func (n *Node) Truthy() bool {
	if n == nil {
		return false
	}
	switch n.Kind {
	case Null:
		return false
	case Bool:
		return n.Text == "true"
	case Number:
		return n.Text != "0" && n.Text != "NaN"
	case String:
		return n.Text != ""
	default:
		return true
	}
}

// Value returns what JSON.stringify would make of the Harness's value.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case Bool:
		return n.Truthy()
	case Number:
		f, err := strconv.ParseFloat(n.Text, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return nil
		}
		return f
	case String:
		return n.Text
	case Expr:
		return map[string]any{exprKey: n.Text}
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Map:
		pairs := make(map[string]any, len(n.Pairs))
		for _, p := range n.Pairs {
			pairs[p.Key] = p.Value.Value()
		}
		return pairs
	default:
		return nil
	}
}

// Equal compares by value; the order of keys does not count. Nil equals only nil.
func Equal(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Pairs) != len(b.Pairs) {
		return false
	}
	var byKey map[string]*Node
	for i, p := range a.Pairs {
		other := b.Pairs[i].Value
		if b.Pairs[i].Key != p.Key {
			if byKey == nil {
				byKey = b.valuesByKey()
			}
			other = byKey[p.Key]
		}
		if !Equal(p.Value, other) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, Equal)
}
