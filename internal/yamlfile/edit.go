package yamlfile

import (
	"slices"
	"strings"

	"dsh-doctor/internal/lang"
)

var (
	errNoTarget   = lang.Error("the file has no such entry to edit")
	errNotOneItem = lang.Error("the text to insert is not one list item")
	errSideEffect = lang.Error("the edit would change other values in the file")
)

// Insert adds an item to list before index, above the comments of the item that
// is there. The item is block YAML that starts with "- " at column 0, after any
// comment lines. A nil list stands for the root of an empty file.
func (d *Doc) Insert(list *Node, index int, item string) ([]byte, error) {
	d, list = d.orEmptyRoot(list, List)
	if !list.is(List) || index < 0 || index > len(list.Items) {
		return nil, errNoTarget
	}
	parsed, err := parse(item, d.dialect)
	if err != nil {
		return nil, lang.Errorf("%w: %w", errNotOneItem, err)
	}
	if !parsed.is(List) || len(parsed.Items) != 1 || parsed.flow {
		return nil, errNotOneItem
	}
	want := &Node{Kind: List, Items: slices.Insert(slices.Clone(list.Items), index, parsed.Items[0])}
	return d.verify(list, want, d.addEntry(list, index, item, item[:parsed.Start]+renderFlow(parsed.Items[0])))
}

// RemoveItem takes an item out of list. With a note its text stays, as comments
// under that note, unless it shares a line with others in flow style.
func (d *Doc) RemoveItem(list *Node, index int, note string) ([]byte, error) {
	if !list.is(List) || index < 0 || index >= len(list.Items) {
		return nil, errNoTarget
	}
	want := &Node{Kind: List, Items: slices.Delete(slices.Clone(list.Items), index, index+1)}
	return d.verify(list, want, func() []splice { return d.removeEntry(list, index, note) })
}

// RemoveKey takes a key out of m, as RemoveItem does an item.
func (d *Doc) RemoveKey(m *Node, key string, note string) ([]byte, error) {
	index := m.pairIndex(key)
	if index < 0 {
		return nil, errNoTarget
	}
	want := &Node{Kind: Map, Pairs: slices.Delete(slices.Clone(m.Pairs), index, index+1)}
	return d.verify(m, want, func() []splice { return d.removeEntry(m, index, note) })
}

// Set adds a key to m or replaces its value, which is YAML as Render writes it.
// A nil m stands for the root of an empty file.
func (d *Doc) Set(m *Node, key string, value string) ([]byte, error) {
	d, m = d.orEmptyRoot(m, Map)
	if !m.is(Map) {
		return nil, errNoTarget
	}
	parsed, err := parse(value, d.dialect)
	if err != nil {
		return nil, lang.Errorf("the value to set is not YAML: %w", err)
	}
	if parsed == nil {
		parsed = &Node{}
	}
	want := &Node{Kind: Map, Pairs: slices.Clone(m.Pairs)}
	if p := want.Pair(key); p != nil {
		old := *p
		p.Value = parsed
		return d.verify(m, want, func() []splice { return d.replaceValue(m, old, parsed) })
	}
	want.Pairs = append(want.Pairs, Pair{Key: key, Value: parsed})
	block := renderBlock(&Node{Kind: Map, Pairs: want.Pairs[len(m.Pairs):]}, d.step())
	return d.verify(m, want, d.addEntry(m, len(m.Pairs), block, Quote(key)+": "+renderFlow(parsed)))
}

// ItemText returns an item and the comments directly above it in the form that
// Insert takes, or "" if there is no such item.
func (d *Doc) ItemText(list *Node, index int) string {
	if !list.is(List) || index < 0 || index >= len(list.Items) {
		return ""
	}
	item := list.Items[index]
	want := &Node{Kind: List, Items: []*Node{item}}
	if list.flow || list.alias {
		return Render(want)
	}
	col := column(d.text, item.entry)
	comments := shift(d.text[d.commentsAbove(list, index):lineStart(d.text, item.entry)], -col, "\n")
	source := shift(spaces(col)+d.text[item.entry:lineEnd(d.text, item.End)], -col, "\n")
	source = strings.TrimSuffix(source, "\n")
	if alone, err := parse(source, d.dialect); err != nil || !Equal(alone, want) {
		source = Render(want)
	}
	return comments + source
}

// orEmptyRoot gives a file that has no value an empty collection to edit.
func (d *Doc) orEmptyRoot(n *Node, kind Kind) (*Doc, *Node) {
	if n != nil || d.Root != nil {
		return d, n
	}
	filled, err := Parse([]byte(addEmptyRoot(d.text, kind)), d.dialect)
	if err != nil {
		return d, nil
	}
	return filled, filled.Root
}

func addEmptyRoot(text string, kind Kind) string {
	at := textStart(text)
	for at < len(text) && !startsWithWord(text[at:], "...") {
		at = nextLine(text, at)
	}
	return applySplices(text, insertLines(text, at, renderFlow(&Node{Kind: kind}), 0))
}

// verify applies an edit, and makes sure that target became want and nothing else changed.
func (d *Doc) verify(target, want *Node, edit func() []splice) ([]byte, error) {
	expected, found := substitute(d.Root, target, want)
	if !found {
		return nil, errNoTarget
	}
	splices := []splice{{target.Start, target.End, renderFlow(want)}}
	// An alias, or the pair in [a: b], has no entries of its own to splice.
	if !target.alias && (!target.flow || d.isBracketed(target)) {
		splices = edit()
	}
	out := applySplices(d.text, splices...)
	got, err := parse(out, d.dialect)
	if err != nil {
		return nil, lang.Errorf("%w: %w", errSideEffect, err)
	}
	if !Equal(got, expected) {
		return nil, errSideEffect
	}
	return []byte(out), nil
}

func (d *Doc) isBracketed(n *Node) bool { return n.entries() == 0 || n.child(0).entry > n.body }

// substitute returns n with want in place of target. What an alias shares stays as it is.
func substitute(n, target, want *Node) (changed *Node, found bool) {
	if n == target {
		return want, true
	}
	if n == nil || n.alias || target.Start < n.Start || target.End > n.End {
		return n, false
	}
	for i := range n.entries() {
		if child, found := substitute(n.child(i), target, want); found {
			changed = &Node{Kind: n.Kind, Items: slices.Clone(n.Items), Pairs: slices.Clone(n.Pairs)}
			if n.Kind == List {
				changed.Items[i] = child
			} else {
				changed.Pairs[i].Value = child
			}
			return changed, true
		}
	}
	return n, false
}

// addEntry takes the new entry in both styles.
func (d *Doc) addEntry(c *Node, index int, block, flow string) func() []splice {
	return func() []splice {
		switch {
		case c == d.Root && c.flow && c.entries() == 0:
			return d.fillEmptyRoot(block)
		case c.flow:
			return d.addFlowEntry(c, index, flow)
		default:
			return d.addBlockEntry(c, index, block)
		}
	}
}

func (d *Doc) removeEntry(c *Node, index int, note string) []splice {
	if c.flow {
		return d.removeFlowEntry(c, index, note)
	}
	return d.removeBlockEntry(c, index, note)
}

func (d *Doc) replaceValue(m *Node, old Pair, value *Node) []splice {
	switch {
	case !m.flow:
		return d.replaceBlockValue(old, value)
	case old.Value.Start == old.Value.End:
		return []splice{{old.KeyEnd, old.Value.End, ": " + renderFlow(value)}}
	default:
		return []splice{{old.Value.Start, old.Value.End, renderFlow(value)}}
	}
}
