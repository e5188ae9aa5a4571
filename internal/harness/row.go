package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/yamlfile"
)

// Row is one plugin in the tree, with the place where it was inserted.
type Row struct {
	Spot
	// List is the list in which Node stands.
	List   *yamlfile.Node
	Parent *Row
	// Children are the items of a config that is a list. They are rows only if HoldsRows.
	Children []*Row
	// Settings are all that any layer gave the row, in order. The last of a key counts.
	Settings []Setting

	extended bool
	// replaced marks a row that the Harness drops for a later one with its id.
	replaced bool
	anchored string
	// twin is an earlier row that this one repeats by an alias. To the Harness they are one object.
	twin    *Row
	repeats int
}

// Setting is one key of a row, in the mapping that set it.
type Setting struct {
	Spot
	*yamlfile.Pair
}

func newRows(list Spot, parent *Row) []*Row {
	rows := make([]*Row, len(list.Node.Items))
	for i, node := range list.Node.Items {
		row := &Row{Spot: Spot{list.Layer, node}, List: list.Node, Parent: parent}
		for i := range node.Pairs {
			row.set(Setting{row.Spot, &node.Pairs[i]})
		}
		rows[i] = row
	}
	return rows
}

func (r *Row) set(setting Setting) {
	r.Settings = append(r.Settings, setting)
	if setting.Key == "config" {
		r.Children, r.extended = newRows(Spot{setting.Layer, setting.Value}, r), false
	}
	if r.twin != nil {
		r.twin.set(setting)
	}
}

// maxRepeats keeps the work linear in a file that is all aliases and overrides.
const maxRepeats = 8

// repeat gives the row the overrides that its twin has had, and the twin all that come later.
func (r *Row) repeat(twin *Row) {
	for _, setting := range twin.Settings[len(r.Settings):] {
		r.set(setting)
	}
	r.twin, r.repeats = twin, twin.repeats+1
}

// History lists the settings of one key, oldest first.
func (r *Row) History(key string) []Setting {
	return slices.DeleteFunc(slices.Clone(r.Settings), func(s Setting) bool { return s.Key != key })
}

// Last is the setting of key that counts, or nil. A nil row has none.
func (r *Row) Last(key string) *Setting {
	if r != nil {
		for i := len(r.Settings) - 1; i >= 0; i-- {
			if r.Settings[i].Key == key {
				return &r.Settings[i]
			}
		}
	}
	return nil
}

// Get is the value of key, or nil.
func (r *Row) Get(key string) *yamlfile.Node {
	if last := r.Last(key); last != nil {
		return last.Value
	}
	return nil
}

// ID is the row's id, or empty where the Harness makes one up.
func (r *Row) ID() string {
	key, _ := keyOf(r.Get("id"))
	return key.text
}

// Name is what the row imports.
func (r *Row) Name() string { return r.Get("name").Str() }

// Specifier is Name as the Harness imports it.
func (r *Row) Specifier() string { return cmp.Or(r.anchored, r.Name()) }

func (r *Row) anchor() {
	if name := r.Name(); filepath.IsAbs(name) {
		r.anchored = FileURL(name)
	} else if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		r.anchored = FileURL(filepath.Join(filepath.Dir(r.Layer.File.Path), name))
	}
}

// Plugin is what a user calls the row's plugin: the bundle that brought it, else what it imports.
func (r *Row) Plugin() string {
	if r.Layer.Bundle != nil && !r.Layer.Shipped() {
		return r.Layer.Bundle.Name
	}
	if name := PackageNameOf(r.Name()); name != "" {
		return name
	}
	return r.Name()
}

// HoldsRows reports whether the row is a group, which loads its config as further rows.
func (r *Row) HoldsRows() bool {
	return r.Name() == "cordis:group" || r.Name() == Scope+"cordis-plugin-group"
}

// Value is the row as the Harness's loader receives it.
func (r *Row) Value() any {
	if r.Node.Kind != yamlfile.Map {
		return r.Node.Value()
	}
	value := map[string]any{}
	for _, setting := range r.Settings {
		value[setting.Key] = setting.Value.Value()
	}
	if r.extended || len(r.Children) > 0 {
		children := make([]any, len(r.Children))
		for i, child := range r.Children {
			children[i] = child.Value()
		}
		value["config"] = children
	}
	return value
}
