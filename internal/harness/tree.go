package harness

import (
	"slices"

	"dsh-doctor/internal/yamlfile"
)

// Tree is the rows that a stack of layers leaves.
type Tree struct {
	Roots []*Row
	// Skipped are the entries that the Harness passes over in silence.
	Skipped []Skip
	// BadInserts are the entries whose insert is no list, which stop the Harness.
	BadInserts []Spot

	byID map[rowKey]*Row
}

// Spot is a node in a layer.
type Spot struct {
	Layer *Layer
	Node  *yamlfile.Node
}

// SkipReason is why a patch entry has no effect.
type SkipReason int

// The reasons for which the Harness skips an entry.
const (
	NoID SkipReason = iota
	NoSuchRow
	NotAGroup
	NameMismatch
)

// Skip is a patch entry without effect.
type Skip struct {
	Spot
	Reason SkipReason
}

// rowKey keeps the number 1 apart from the text "1", as JavaScript does.
type rowKey struct {
	kind yamlfile.Kind
	text string
}

func keyOf(id *yamlfile.Node) (key rowKey, ok bool) {
	if !id.Truthy() || id.Kind == yamlfile.List || isObject(id) {
		return key, false
	}
	return rowKey{id.Kind, id.Text}, true
}

func compose(layers []*Layer) Tree {
	tree := Tree{byID: map[rowKey]*Row{}}
	for _, layer := range layers {
		if layer.Sound() {
			for _, item := range layer.Items() {
				tree.apply(Spot{layer, item})
			}
		}
	}
	return tree
}

func (t *Tree) apply(item Spot) {
	id, insert, name := item.Node.Get("id"), item.Node.Get("insert"), item.Node.Get("name")
	key, _ := keyOf(id)
	target := t.byID[key]
	skip := func(reason SkipReason) { t.Skipped = append(t.Skipped, Skip{item, reason}) }
	switch {
	case id.Truthy() && target == nil:
		skip(NoSuchRow)
	case insert.Truthy() && target != nil && !target.Get("group").Truthy():
		skip(NotAGroup)
	case insert.Truthy() && insert.Kind != yamlfile.List:
		t.BadInserts = append(t.BadInserts, item)
	case insert.Truthy():
		t.insert(target, Spot{item.Layer, insert})
	case target == nil:
		skip(NoID)
	case name.Truthy() && !sameScalar(name, target.Get("name")):
		skip(NameMismatch)
	default:
		for i, pair := range item.Node.Pairs {
			if pair.Key != "id" && pair.Key != "insert" && pair.Key != "name" {
				target.set(Setting{item, &item.Node.Pairs[i]})
			}
		}
	}
}

func (t *Tree) insert(group *Row, list Spot) {
	rows := newRows(list, group)
	if group == nil {
		t.Roots = append(t.Roots, rows...)
	} else {
		group.Children, group.extended = append(group.Children, rows...), true
	}
	t.index(rows)
}

// index makes rows reachable by later entries. Rows that arrive in an overriding config never are.
func (t *Tree) index(rows []*Row) {
	for _, row := range rows {
		key, ok := keyOf(row.Get("id"))
		earlier := t.byID[key]
		if ok {
			t.byID[key] = row
		}
		if row.Get("group").Truthy() {
			t.index(row.Children)
		}
		if earlier != nil && earlier.repeats < maxRepeats && earlier.Settings[0].Pair == row.Settings[0].Pair {
			row.repeat(earlier)
		}
	}
}

func sameScalar(a, b *yamlfile.Node) bool {
	keyA, ok := keyOf(a)
	keyB, _ := keyOf(b)
	return ok && keyA == keyB
}

// Row is the row that an entry with this id reaches, or nil.
func (t *Tree) Row(id string) *Row { return t.byID[rowKey{yamlfile.String, id}] }

// Rows lists the rows that the loader sees: the roots, and the children of groups.
func (t *Tree) Rows() []*Row { return flatten(t.Roots) }

func flatten(rows []*Row) (flat []*Row) {
	for _, row := range rows {
		flat = append(flat, row)
		if row.HoldsRows() {
			flat = append(flat, flatten(row.Children)...)
		}
	}
	return flat
}

// Clash is two rows of one list with the same id.
type Clash struct{ First, Second *Row }

// Clashes lists every repeated id.
func (t *Tree) Clashes() []Clash { return clashesIn(t.Roots) }

func clashesIn(rows []*Row) (clashes []Clash) {
	seen := map[rowKey]*Row{}
	for _, row := range rows {
		if key, ok := keyOf(row.Get("id")); ok && seen[key] != nil {
			clashes = append(clashes, Clash{seen[key], row})
		} else if ok {
			seen[key] = row
		}
	}
	for _, row := range rows {
		// The loader opens a row marked as a group even when it is disabled.
		if row.HoldsRows() && (row.Get("group").Truthy() || row.switchState("") != Off) {
			clashes = append(clashes, clashesIn(row.Children)...)
		}
	}
	return clashes
}

// letLastRowsWin marks each row that a later one with its id replaces.
func (t *Tree) letLastRowsWin() {
	last := map[rowKey]*Row{}
	for _, row := range t.Rows() {
		if key, ok := keyOf(row.Get("id")); ok {
			if earlier := last[key]; earlier != nil {
				earlier.replaced = true
			}
			last[key] = row
		}
	}
}

// RowsOf lists the rows that a bundle inserts.
func (t *Tree) RowsOf(bundle *Bundle) []*Row {
	return slices.DeleteFunc(t.Rows(), func(row *Row) bool { return row.Layer.Bundle != bundle })
}
