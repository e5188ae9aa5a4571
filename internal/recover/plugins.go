package recover

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
	"dsh-doctor/internal/known"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// ownPackage is the Doctor's plugin, which it never switches off.
const ownPackage = "dsh-doctor"

// ownMark is the comment on an entry by which the Doctor disables a row.
const ownMark = "switched off by dsh-doctor"

// appendEntry adds an entry at the end of a user's patch, creating the file if need be.
func (e *edit) appendEntry(path, item string) {
	doc := harness.ParseYAML(e.Read(path), yamlfile.Patch).Doc
	if doc == nil {
		e.write(path)([]byte(item+"\n"), nil)
		return
	}
	e.write(path)(doc.Insert(doc.Root, len(doc.Root.Items), item))
}

// lastWord is the user's patch in which an entry has the last word on a key of a row.
func lastWord(s scan.Subject, row *harness.Row, key string) *harness.Layer {
	if last := row.Last(key); row.Layer.Kind == harness.HomeLayer || last != nil && last.Layer.Kind == harness.HomeLayer {
		return s.HomePatch
	}
	return s.Patch
}

// record notes in the ledger what `enable` needs to bring a plugin back.
func (e *edit) record(off checkpoint.SwitchedOff) {
	off.At = checkpoint.Timestamp(time.Now())
	e.Target, e.Undo = off.Plugin, finding.Doctor(e.Name, "enable", off.Plugin)
	ledger := checkpoint.ReadLedger(e.Subject.Profile)
	if i := slices.IndexFunc(ledger, func(earlier checkpoint.SwitchedOff) bool {
		return earlier.Plugin == off.Plugin && len(earlier.Rows) > 0 && len(off.Rows) > 0
	}); i >= 0 {
		off.Rows = slices.Compact(append(ledger[i].Rows, off.Rows...))
	}
	ledger = append(slices.DeleteFunc(ledger, func(earlier checkpoint.SwitchedOff) bool {
		return earlier.Plugin == off.Plugin && (len(earlier.Rows) > 0) == (len(off.Rows) > 0)
	}), off)
	e.write(checkpoint.LedgerPath(e.Subject.Profile))(checkpoint.EncodeLedger(ledger), nil)
}

// rowOf finds the row that a finding blames, even one without an id.
func rowOf(s scan.Subject, f finding.Finding) *harness.Row {
	rows := s.Rows()
	if i := slices.IndexFunc(rows, func(row *harness.Row) bool {
		return row.ID() == f.Row && (f.Row != "" || row.Plugin() == f.Package) && s.State(row) != harness.Off
	}); i >= 0 {
		return rows[i]
	}
	return nil
}

func disablePlugin(s scan.Subject, f finding.Finding) []*Action {
	row := rowOf(s, f)
	if row == nil || row.Layer.Shipped() || row.Plugin() == ownPackage || row.Layer.Kind == harness.OverlayLayer {
		return nil
	}
	e := newEdit(s, ChangeOne, "disable-plugin")
	if s.Row(row.ID()) != row {
		// No entry can reach this row, so the row itself must go.
		if e.Target = row.Plugin(); !row.Layer.Editable() {
			return nil
		}
		e.removeRow(row, note("this row kept the Harness from starting"))
		return one(e.done(finding.Say("Comment out the row for %s", row.Plugin()), finding.Say("It has no id by which to switch it off.")))
	}
	layer, disabled := lastWord(s, row, "disabled"), "true"
	if layer == s.HomePatch && slices.ContainsFunc(s.Home.Profiles(), func(name string) bool {
		other := s.Load(name)
		return name != s.Name && other.Uses(row.ID()) && other.Resolve(row.Specifier()).Obstacle == harness.NoObstacle
	}) {
		disabled = "!!js " + harness.OnlyInProfile(s.Name)
	}
	e.appendEntry(layer.File.Path, fmt.Sprintf("- id: %s # %s; to undo: %s\n  disabled: %s",
		yamlfile.Quote(row.ID()), ownMark, finding.Doctor(s.Name, "enable", row.Plugin()), disabled))
	e.record(checkpoint.SwitchedOff{Plugin: row.Plugin(), Rows: []string{row.ID()}})
	return one(e.done(finding.Say("Switch off %s", row.Plugin()), finding.Say("It stays installed, with its config and its data.")))
}

// unmount takes a bundle out of the list. Where the next `dsh plugin` command would list it again, it
// leaves the dependencies too; if rows still import the package, it moves to optionalDependencies, which that command ignores.
func (e *edit) unmount(name string) {
	manifest := e.Manifest.File.Path
	off := checkpoint.SwitchedOff{Plugin: name, Spec: e.Manifest.Dependencies[name], Index: len(e.Manifest.Bundles)}
	if bundle := e.Bundle(name); bundle != nil {
		off.Index = bundle.Index
	}
	e.unlist(name, 0)
	if local := e.Local(name); off.Spec != "" && (local == nil || e.Dialect().RelistsBundles && (local.Invalid || local.IsBundle())) {
		e.write(manifest)(jsonfile.Remove(e.Manifest.File.Data, "dependencies", name))
		locked := e.moveLocked(name, "dependencies", "", nil)
		if local != nil && e.imports(name) {
			e.setJSON(off.Spec, "optionalDependencies", name)
			e.moveLocked(name, "", "optionalDependencies", locked)
		}
		if locked != nil {
			off.Locked = yamlfile.Render(locked)
		}
	}
	e.record(off)
}

func (e *edit) imports(name string) bool {
	return slices.ContainsFunc(e.Rows(), func(row *harness.Row) bool { return harness.PackageNameOf(row.Name()) == name })
}

// moveLocked keeps the lockfile in step with the manifest, which pnpm insists on in CI. It takes a
// dependency out of the section from, or puts locked into the section to, and returns what it moved.
func (e *edit) moveLocked(name, from, to string, locked *yamlfile.Node) *yamlfile.Node {
	lock := e.Lockfile()
	if lock.Doc == nil {
		return nil
	}
	importer := lock.Doc.Root.Get("importers").Get(".")
	switch section := lock.Section(from); {
	case section.Get(name) != nil:
		e.write(lock.File.Path)(lock.Doc.RemoveKey(section, name, ""))
		return section.Get(name)
	case locked == nil || importer == nil:
	case lock.Section(to) != nil:
		e.write(lock.File.Path)(lock.Doc.Set(lock.Section(to), name, yamlfile.Render(locked)))
	default:
		e.write(lock.File.Path)(lock.Doc.Set(importer, to, yamlfile.Render(mapping(yamlfile.Pair{Key: name, Value: locked}))))
	}
	return locked
}

func unmountable(s scan.Subject, name string) bool {
	return s.Bundle(name) != nil && name != ownPackage && !slices.Contains(s.Template(), name) && name != harness.BaseBundle
}

func unmountPlugin(s scan.Subject, f finding.Finding) []*Action {
	if !unmountable(s, f.Package) {
		return nil
	}
	e := newEdit(s, ChangeOne, "unmount-plugin")
	e.unmount(f.Package)
	return one(e.done(finding.Say("Unmount %s", f.Package), finding.Say("Switching off a row is not enough here. Its data and your settings for it stay.")))
}

// dropNewcomer is the checkpoint's answer to a plugin that was not there yet. It needs no confirmation.
func dropNewcomer(s scan.Subject, f finding.Finding) []*Action {
	if change, changed := s.Baseline().Plugin(s.Profile, f.Package); !changed || change.Then != "" || !unmountable(s, f.Package) {
		return nil
	}
	e := newEdit(s, Restore, "unmount-plugin")
	e.fromCheckpoint()
	e.unmount(f.Package)
	return one(e.done(finding.Say("Unmount %s, as in checkpoint %s", f.Package, s.Baseline().ShortID()), finding.Say("Every other change since then stays.")))
}

func removeAlias(s scan.Subject, f finding.Finding) []*Action {
	if len(f.Names) == 0 || f.Code == finding.DuplicateBundle && !unmountable(s, f.Package) {
		return nil
	}
	e := newEdit(s, ChangeOne, "unmount-plugin")
	e.unmount(f.Package)
	return one(e.done(finding.Say("Remove the second name %s", f.Package), finding.Say("The plugin stays mounted as %s.", f.Names[0])))
}

// removeMissing gives up on packages that are not there and cannot be installed.
func removeMissing(s scan.Subject, f finding.Finding) []*Action {
	names := f.Names
	if names == nil {
		names = []string{f.Package}
	}
	if f.Severity != finding.Error && f.Code == finding.DependencyMissing && s.Dialect().BundleFailureIsFatal {
		// It does no harm, and a later install may succeed, unless it is a name that its plugin has given up.
		if names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known.Formerly(name) == nil }); len(names) == 0 {
			return nil
		}
	}
	e := newEdit(s, ChangeOne, "unmount-plugin")
	if !slices.ContainsFunc(names, func(name string) bool {
		change, changed := s.Baseline().Plugin(s.Profile, name)
		return !changed || change.Then != "" || s.Manifest.Dependencies[name] != ""
	}) {
		e = newEdit(s, Restore, "unmount-plugin")
		e.fromCheckpoint()
	}
	for _, name := range names {
		e.unmount(name)
	}
	return one(e.done(finding.Say("Remove %s from the profile", finding.List(names)), finding.Say("It cannot be loaded. Its data and your settings for it stay.")))
}

// unmountOverlap settles a clash between two bundles. Where both mount the same plugin, the one that gives way has its other entries copied to the user's patch.
func unmountOverlap(s scan.Subject, f finding.Finding) []*Action {
	if !unmountable(s, f.Package) {
		return nil
	}
	bundle, shared, samePlugins := s.Bundle(f.Package), map[*yamlfile.Node]bool{}, true
	for _, d := range s.Duplicates() {
		if d.Drop.Layer.Bundle == bundle {
			shared[d.Drop.Node] = true
			samePlugins = samePlugins && d.Drop.Name() == d.Keep.Name() && !d.Keep.Layer.Shipped()
		}
	}
	e := newEdit(s, ChangeOne, "unmount-plugin")
	title, description := finding.Say("Unmount %s", f.Package), finding.Say("%s keeps the row %q.", f.Names[0], f.Row)
	if samePlugins {
		description = finding.Say("%s already mounts the same plugin, so every plugin goes on running.", f.Names[0])
		var rest []string
		for _, layer := range bundle.Layers {
			for _, item := range layer.Items() {
				if item = withoutRows(item, shared); item != nil {
					rest = append(rest, entry(item))
				}
			}
		}
		for i, item := range rest {
			if doc := e.Patch.Doc; doc == nil {
				e.appendEntry(e.Patch.File.Path, item)
			} else {
				e.write(e.Patch.File.Path)(doc.Insert(doc.Root, i, "# Copied by dsh-doctor from the bundle "+strings.ReplaceAll(f.Package, "\n", " ")+"\n"+item))
			}
		}
	}
	e.unmount(f.Package)
	return one(e.done(title, description))
}

// withoutRows is a patch entry less some inserted rows, or nil if nothing is left of it.
func withoutRows(item *yamlfile.Node, rows map[*yamlfile.Node]bool) *yamlfile.Node {
	insert := item.Get("insert")
	if insert == nil {
		return item
	}
	left := &yamlfile.Node{Kind: yamlfile.List, Items: slices.DeleteFunc(slices.Clone(insert.Items), func(row *yamlfile.Node) bool { return rows[row] })}
	if len(left.Items) == 0 {
		return nil
	}
	pairs := slices.DeleteFunc(slices.Clone(item.Pairs), func(pair yamlfile.Pair) bool { return pair.Key == "insert" })
	return mapping(append(pairs, yamlfile.Pair{Key: "insert", Value: left})...)
}
