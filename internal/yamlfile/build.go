package yamlfile

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"
)

// These bound what aliases, and keys that are collections, may add to a file.
const (
	maxNodes      = 1_000_000
	maxAddedBytes = 16 << 20
)

// yaml 2 refuses an anchor whose value appears more often than this.
const maxSettingsUses = 100

// builder walks yaml.v3's tree and the adapter's tokens side by side.
type builder struct {
	text    string
	dialect Dialect
	// Repairs read a file in parts. They pass in the anchors of earlier parts, and
	// collect repeated keys that would otherwise be refused.
	inherited map[string]*anchor
	collects  bool
	repeats   []repeat

	tokens  []token // those not yet taken
	handles map[string]string
	anchors map[string]*anchor
	end     int // of the last token taken
	added   extent
	err     *SyntaxError
}

type anchor struct {
	node *Node // nil while the value is being read
	uses int
}

// repeat is a key that appears again in the same mapping.
type repeat struct {
	key            string
	earlier, later *Node
	flow           bool
}

func (b *builder) fail(err *SyntaxError) {
	if b.err == nil {
		b.err = err
	}
}

// skip takes the next token if it is of the given kind.
func (b *builder) skip(kind tokenKind) bool {
	if len(b.tokens) == 0 || b.tokens[0].kind != kind {
		return false
	}
	b.end, b.tokens = b.tokens[0].end, b.tokens[1:]
	return true
}

func (b *builder) take() token {
	if len(b.tokens) == 0 {
		return token{start: b.end, end: b.end}
	}
	t := b.tokens[0]
	b.skip(t.kind)
	return t
}

// peek is the offset of the next token.
func (b *builder) peek() int {
	if len(b.tokens) == 0 {
		return b.end
	}
	return b.tokens[0].start
}

func (b *builder) node(y *yaml.Node, depth int) *Node {
	n := &Node{Start: b.peek(), lead: b.end, extent: extent{size: 1}}
	b.fail(depthFault(b.dialect, depth, n.Start))
	tag, named := b.properties(y)
	hasProperties := tag.kind == tokenTag || named != nil
	n.head, n.body = b.end, b.peek()
	var scalar token
	switch {
	case y.Kind != yaml.ScalarNode:
		b.collection(n, y, depth)
	case y.Value == "" && y.Style&^yaml.TaggedStyle == 0:
		n.body = b.end
		n.Start = min(n.Start, b.end)
	default:
		scalar = b.take()
		b.scalar(n, y, scalar)
	}
	n.End, n.bytes = b.end, max(n.bytes, len(n.Text))
	if n.alias && depth+n.levels > maxDepth {
		b.fail(overLimit(n.Start, n.End, ReasonTooDeep))
	}
	switch {
	case n.alias && hasProperties:
		b.fail(refuse(n.Start, n.End, ReasonMalformed))
	case tag.kind == tokenTag:
		b.applyTag(n, tag)
	case scalar.kind == tokenPlain:
		n.Kind, n.Text = resolve(n.Text, b.dialect)
	}
	if named != nil {
		named.node = n
	}
	return n
}

func (b *builder) properties(y *yaml.Node) (tag token, named *anchor) {
	for _, present := range [...]bool{y.Anchor != "", y.Style&yaml.TaggedStyle != 0} {
		if !present {
			continue
		}
		if t := b.take(); t.kind == tokenAnchor {
			if b.anchors == nil {
				b.anchors = map[string]*anchor{}
			}
			named = &anchor{uses: 1}
			b.anchors[b.text[t.start+1:t.end]] = named
		} else {
			tag = t
		}
	}
	return tag, named
}

func (b *builder) scalar(n *Node, y *yaml.Node, t token) {
	n.Kind = String
	switch {
	case t.kind == tokenAlias:
		b.alias(n, t)
	case !t.verbatim:
		n.Text = unmask(y.Value)
	case t.kind == tokenQuoted:
		n.Text = decodeUTF8(b.text[t.start+1 : t.end-1])
	default:
		n.Text = decodeUTF8(b.text[t.start:t.end])
	}
}

func (b *builder) alias(n *Node, t token) {
	n.alias = true
	name := b.text[t.start+1 : t.end]
	named := b.anchors[name]
	if outer := b.inherited[name]; named == nil && outer != nil {
		named = &anchor{node: outer.node}
	}
	switch {
	case named == nil:
		b.fail(refuse(t.start, t.end, ReasonUnknownAlias))
	case named.node == nil:
		b.fail(overLimit(t.start, t.end, ReasonCyclicAlias))
	case b.added.size+named.node.size > maxNodes, b.added.bytes+named.node.bytes > maxAddedBytes:
		b.fail(overLimit(t.start, t.end, ReasonTooManyAliases))
	default:
		target := named.node
		n.Kind, n.Text, n.Items, n.Pairs, n.extent = target.Kind, target.Text, target.Items, target.Pairs, target.extent
		b.added.include("", n.extent)
		if named.uses++; b.dialect == Settings && named.uses > maxSettingsUses && (n.Kind < List || n.size > 1) {
			b.fail(refuse(t.start, t.end, ReasonTooManyAliases))
		}
	}
}

func (b *builder) collection(n *Node, y *yaml.Node, depth int) {
	n.flow = y.Style&yaml.FlowStyle != 0
	// The mapping in [a: b] has no braces, and starts where its key does.
	braceless := len(y.Content) > 0 && y.Content[0].Line == y.Line && y.Content[0].Column == y.Column
	bracketed := n.flow && !braceless && b.skip(tokenOpen)
	if y.Kind == yaml.SequenceNode {
		b.items(n, y, depth)
	} else {
		b.pairs(n, y, depth)
	}
	if bracketed {
		b.skip(tokenComma)
		b.skip(tokenClose)
	}
}

func (b *builder) items(n *Node, y *yaml.Node, depth int) {
	n.Kind, n.Items = List, make([]*Node, len(y.Content))
	for i, child := range y.Content {
		b.skip(tokenComma)
		entry := b.peek()
		if !n.flow {
			b.skip(tokenDash)
		}
		n.Items[i] = b.node(child, depth+1)
		n.Items[i].entry = entry
		n.include("", n.Items[i].extent)
	}
}

func (b *builder) pairs(n *Node, y *yaml.Node, depth int) {
	n.Kind, n.Pairs = Map, make([]Pair, 0, len(y.Content)/2)
	type seenKey struct {
		index int
		kind  Kind
	}
	seen := map[string]seenKey{}
	for i := 0; i+1 < len(y.Content); i += 2 {
		b.skip(tokenComma)
		entry := b.peek()
		explicit := b.skip(tokenQuestion)
		key := b.node(y.Content[i], depth+1)
		if !explicit || b.ownsColon(n) {
			b.skip(tokenColon)
		}
		pair := Pair{Key: b.keyText(key), KeyStart: key.Start, KeyEnd: key.End, Value: b.node(y.Content[i+1], depth+1)}
		pair.Value.entry = entry
		n.include(pair.Key, pair.Value.extent)
		first, repeated := seen[pair.Key]
		switch {
		case !repeated:
			seen[pair.Key] = seenKey{len(n.Pairs), key.Kind}
			n.Pairs = append(n.Pairs, pair)
		case b.collects:
			b.repeats = append(b.repeats, repeat{pair.Key, n.Pairs[first.index].Value, pair.Value, n.flow})
			n.Pairs[first.index] = pair
		case b.dialect == Settings && (first.kind != key.Kind || key.alias || key.Kind >= List):
			// To yaml 2 the keys 1 and "1" differ, and the later one wins.
			n.Pairs[first.index].Value = pair.Value
		default:
			b.fail(refuse(key.Start, key.End, ReasonDuplicateKey))
		}
	}
}

// ownsColon tells the colon of a "? " key in m from that of an enclosing one.
func (b *builder) ownsColon(m *Node) bool {
	return m.flow || column(b.text, b.peek()) == column(b.text, m.body)
}

// keyText is the name of the JavaScript property that a key becomes.
func (b *builder) keyText(key *Node) string {
	switch {
	case key.Kind == Null && b.dialect == Patch:
		return "null"
	case key.Kind < Expr:
		return key.Text
	case b.err != nil:
		return ""
	case b.dialect == Settings:
		text, _ := json.Marshal(key.Value()) // Value is always marshalable
		// A key within a key doubles its backslashes at each level.
		if b.added.bytes += len(text); b.added.bytes > maxAddedBytes {
			b.fail(overLimit(key.Start, key.End, ReasonTooDeep))
		}
		return string(text)
	case key.Kind != List:
		return "[object Object]"
	}
	parts := make([]string, len(key.Items))
	for i, item := range key.Items {
		if item.Kind == List {
			b.fail(refuse(key.Start, key.End, ReasonBadKey))
		} else if item.Kind != Null {
			parts[i] = b.keyText(item)
		}
	}
	return strings.Join(parts, ",")
}
