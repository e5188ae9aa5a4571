package recover

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

const stockWorkspace = "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n"

// note heads the lines that a repair turns into comments.
func note(why string) string { return "Set aside by dsh-doctor: " + why }

// repairYAML deals with a patch, settings or workspace file that does not parse.
func repairYAML(s scan.Subject, f finding.Finding) []*Action {
	dialect, root, blank := yamlfile.Patch, yamlfile.List, "[]\n"
	switch f.Code {
	case finding.SettingsInvalid:
		dialect, root, blank = yamlfile.Settings, yamlfile.Map, ""
	case finding.WorkspaceInvalid:
		root, blank = yamlfile.Map, stockWorkspace
	}
	name, source := filepath.Base(f.File), s.Read(f.File).Data
	var then harness.YAML
	if baseline := s.Baseline(); baseline != nil && baseline.Entry(f.File) != nil {
		then = harness.ParseYAML(baseline.Then().Read(f.File), dialect)
	}

	// A file that was emptied or cut short by a failed save may well be mendable, and would lose what it held.
	wiped := then.Doc != nil && (len(bytes.Trim(source, "\x00\ufeff \t\r\n")) == 0 || bytes.HasPrefix(then.File.Data, bytes.TrimRight(source, "\x00")))
	mended, fixes, mendable := yamlfile.Mend(source, dialect, root)
	salvaged, setAside, isText := yamlfile.Salvage(source, dialect, root, note("these lines could not be parsed"))
	var actions []*Action
	if then.Doc != nil && (wiped || !isText) {
		e := newEdit(s, Restore, "restore-checkpoint-file")
		e.fromCheckpoint()
		e.setsAside = !wiped
		e.write(f.File)(then.File.Data, nil)
		actions = append(actions, e.done(finding.Say("Restore %s from checkpoint %s", name, s.Baseline().ShortID()), finding.Say("The file was emptied, cut short or overwritten.")))
	}
	if mendable {
		e := newEdit(s, Mend, "mend-file")
		e.write(f.File)(mended, nil)
		actions = append(actions, e.done(finding.Say("Mend %s", name), describeFixes(fixes)))
	}
	if isText && f.Code != finding.WorkspaceInvalid {
		actions = append(actions, salvageYAML(s, f.File, dialect, salvaged, setAside, then))
	}
	if isText && f.Code == finding.WorkspaceInvalid && harness.ParseYAML(harness.File{Data: salvaged}, dialect).Root().Get("nodeLinker") != nil {
		actions = append(actions, salvageYAML(s, f.File, dialect, salvaged, setAside, then))
	}
	if !isText || f.Code == finding.WorkspaceInvalid {
		e := newEdit(s, Synthesize, "synthesize-file")
		e.setsAside = true
		e.write(f.File)([]byte(blank), nil)
		actions = append(actions, e.done(finding.Say("Replace %s with a stock one", name), finding.Say("Nothing in it can be saved. The old file stays in the pre-repair checkpoint.")))
	}
	return actions
}

func describeFixes(fixes []string) (description finding.Text) {
	for _, fix := range fixes {
		description = description.Then(finding.Say("%s;", finding.Say(fix)))
	}
	return finding.Say("Changes: %s nothing else is touched.", description)
}

// salvageYAML keeps every sound entry, and fills in from the checkpoint those that were set aside.
func salvageYAML(s scan.Subject, path string, dialect yamlfile.Dialect, salvaged []byte, setAside [][2]int, then harness.YAML) *Action {
	lines := strings.Split(string(s.Read(path).Data), "\n")
	var broken, ranges []string
	for _, span := range setAside {
		broken = append(broken, lines[min(span[0]-1, len(lines)):min(span[1], len(lines))]...)
		ranges = append(ranges, fmt.Sprintf("%d-%d", span[0], span[1]))
	}
	words := strings.FieldsFunc(strings.Join(broken, " "), func(r rune) bool { return strings.ContainsRune(" \t\r'\",:：[]{}", r) })

	e := newEdit(s, ChangeOne, "salvage-file")
	if s.Baseline() != nil {
		e = newEdit(s, Restore, "restore-checkpoint-file")
		e.fromCheckpoint()
	}
	e.write(path)(salvaged, nil)
	var restored []string
	if old := then.Root(); old != nil {
		for i, item := range old.Items {
			ids, doc := idsIn(item), harness.ParseYAML(e.Read(path), dialect).Doc
			same := func(now *yamlfile.Node) bool {
				return slices.Equal(idsIn(now), ids) && (now.Get("insert") == nil) == (item.Get("insert") == nil)
			}
			if slices.ContainsFunc(doc.Root.Items, same) {
				restored = append(restored, e.refill(path, dialect, item, words, func(root *yamlfile.Node) *yamlfile.Node {
					return root.Items[slices.IndexFunc(root.Items, same)]
				})...)
			} else if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(words, id) }) {
				e.write(path)(doc.Insert(doc.Root, placeFor(doc.Root, item), then.Doc.ItemText(old, i)))
				restored = append(restored, ids...)
			}
		}
		if old.Kind == yamlfile.Map {
			restored = e.refill(path, dialect, old, words, func(root *yamlfile.Node) *yamlfile.Node { return root })
		}
	}
	description := finding.Say("Lines %s become comments, and every sound entry stays.", finding.List(ranges))
	if restored != nil {
		description = description.Then(finding.Say("%s comes back as in checkpoint %s.", finding.List(restored), s.Baseline().ShortID()))
	}
	return e.done(finding.Say("Set aside the broken part of %s", filepath.Base(path)), description)
}

// refill copies from an old mapping, at any depth, the keys that the set-aside words name and that its counterpart now lacks.
func (e *edit) refill(path string, dialect yamlfile.Dialect, old *yamlfile.Node, words []string, counterpart func(root *yamlfile.Node) *yamlfile.Node) (keys []string) {
	for _, pair := range old.Pairs {
		doc := harness.ParseYAML(e.Read(path), dialect).Doc
		switch now := counterpart(doc.Root); {
		case now.Get(pair.Key) == nil && slices.Contains(words, pair.Key):
			e.write(path)(doc.Set(now, pair.Key, yamlfile.Render(pair.Value)))
			keys = append(keys, pair.Key)
		case now.Get(pair.Key) != nil && now.Get(pair.Key).Kind == yamlfile.Map:
			keys = append(keys, e.refill(path, dialect, pair.Value, words, func(root *yamlfile.Node) *yamlfile.Node { return counterpart(root).Get(pair.Key) })...)
		}
	}
	return keys
}

// idsIn lists the rows that a patch entry changes or inserts.
func idsIn(item *yamlfile.Node) (ids []string) {
	if id := item.Get("id").Str(); id != "" {
		ids = append(ids, id)
	}
	nested := item.Get("insert")
	if item.Get("group").Truthy() {
		nested = item.Get("config")
	}
	if nested != nil {
		for _, row := range nested.Items {
			ids = append(ids, idsIn(row)...)
		}
	}
	return ids
}

// placeFor is where an entry goes in a list: ahead of any that builds on it, else last.
func placeFor(list, item *yamlfile.Node) int {
	ids := idsIn(item)
	if i := slices.IndexFunc(list.Items, func(other *yamlfile.Node) bool { return slices.Contains(ids, other.Get("id").Str()) }); i >= 0 {
		return i
	}
	return len(list.Items)
}

func text(value string) *yamlfile.Node { return &yamlfile.Node{Kind: yamlfile.String, Text: value} }

func mapping(pairs ...yamlfile.Pair) *yamlfile.Node {
	return &yamlfile.Node{Kind: yamlfile.Map, Pairs: pairs}
}

// entry is the text of one list item.
func entry(node *yamlfile.Node) string {
	return yamlfile.Render(&yamlfile.Node{Kind: yamlfile.List, Items: []*yamlfile.Node{node}})
}
