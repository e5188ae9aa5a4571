package recover

import (
	"bytes"
	"fmt"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// entryIndex is the position of the top-level entry that holds a node.
func entryIndex(spot harness.Spot) int {
	return slices.IndexFunc(spot.Layer.Items(), func(item *yamlfile.Node) bool { return item.Start <= spot.Node.Start && spot.Node.End <= item.End })
}

// removeEntry takes out the top-level entry that holds a node. With a note, it stays as a comment.
func (e *edit) removeEntry(spot harness.Spot, note string) {
	e.write(spot.Layer.File.Path)(spot.Layer.Doc.RemoveItem(spot.Layer.Root(), entryIndex(spot), note))
}

// removeRow takes out an inserted row, and its entry if that inserts nothing else. It reports whether the entry went.
func (e *edit) removeRow(row *harness.Row, note string) bool {
	if index := entryIndex(row.Spot); index >= 0 && len(row.List.Items) == 1 && row.Layer.Items()[index].Get("insert") == row.List {
		e.removeEntry(row.Spot, note)
		return true
	}
	e.write(row.Layer.File.Path)(row.Layer.Doc.RemoveItem(row.List, slices.Index(row.List.Items, row.Node), note))
	return false
}

// unset takes one key out of an override or a row, and the override if that was all it did.
func (e *edit) unset(setting *harness.Setting, note string) {
	others := slices.ContainsFunc(setting.Node.Pairs, func(pair yamlfile.Pair) bool {
		return pair.Key != "id" && pair.Key != "name" && pair.Key != setting.Key
	})
	if !others && slices.Contains(setting.Layer.Items(), setting.Node) {
		e.removeEntry(setting.Spot, note)
		return
	}
	e.write(setting.Layer.File.Path)(setting.Layer.Doc.RemoveKey(setting.Node, setting.Key, note))
}

// mergeUserRow settles a clash in which the user's own row gives way, with nothing of it lost.
func mergeUserRow(s scan.Subject, f finding.Finding) []*Action {
	e := newEdit(s, ChangeOne, "merge-duplicate-row")
	e.Target = f.Row
	title, description := finding.Say("Remove your second row %q", f.Row), finding.Say("The same plugin is already mounted. What your row set becomes an override of the other.")
	for !e.failed {
		duplicates := e.Duplicates()
		i := slices.IndexFunc(duplicates, func(d scan.Duplicate) bool { return d.Drop.ID() == f.Row && d.Drop.Layer.Editable() })
		if i < 0 {
			break
		}
		if keep, drop := duplicates[i].Keep, duplicates[i].Drop; drop.Name() == "" || drop.Name() == keep.Name() && !drop.HoldsRows() || e.Resolve(drop.Specifier()).Obstacle != harness.NoObstacle {
			e.turnIntoOverride(duplicates[i])
		} else {
			title = finding.Say("Give your row %q the id %q", f.Row, e.rename(drop))
			description = finding.Say("It is another plugin than the row with which it clashes, so both can run.")
		}
	}
	return one(e.done(title, description))
}

// turnIntoOverride replaces the user's row by an override of the row that stays. Since config is replaced whole, it merges
// three: the bundle's, the row's, and above both any that the user had already written for the other row.
func (e *edit) turnIntoOverride(d scan.Duplicate) {
	row := d.Drop
	path, index := row.Layer.File.Path, entryIndex(row.Spot)
	override := mapping(slices.DeleteFunc(slices.Clone(row.Node.Pairs), func(pair yamlfile.Pair) bool { return pair.Key == "name" })...)
	if own, other := override.Pair("config"), d.Keep.Last("config"); own != nil && other != nil && own.Value.Kind == yamlfile.Map && other.Value.Kind == yamlfile.Map {
		if other.Layer.Editable() && other.Node != d.Keep.Node {
			own.Value = union(own.Value, other.Value)
		} else {
			own.Value = union(other.Value, own.Value)
		}
	}
	if !e.removeRow(row, note("this id is already inserted elsewhere")) {
		index++
	}
	if doc := harness.ParseYAML(e.Read(path), yamlfile.Patch).Doc; len(override.Pairs) > 1 && doc != nil && !e.failed {
		e.write(path)(doc.Insert(doc.Root, index, entry(override)))
	}
}

// rename gives a row a free id, and carries along the overrides that reach it.
func (e *edit) rename(row *harness.Row) string {
	id := row.ID() + "-2"
	for n := 3; e.Row(id) != nil; n++ {
		id = fmt.Sprint(row.ID(), "-", n)
	}
	// From the end of each file, so that earlier positions stay valid.
	var done *yamlfile.Node
	for _, setting := range slices.Backward(row.Settings) {
		if value := setting.Node.Get("id"); setting.Layer.Editable() && setting.Node != done {
			source := e.Read(setting.Layer.File.Path).Data
			e.write(setting.Layer.File.Path)(slices.Concat(source[:value.Start], []byte(yamlfile.Quote(id)), source[value.End:]), nil)
			done = setting.Node
		}
	}
	return id
}

// reshapeRows repairs inserts that are no lists and rows that name no plugin, in the user's own patch.
func reshapeRows(s scan.Subject, f finding.Finding) []*Action {
	lossless, lossy := newEdit(s, Mend, "mend-file"), newEdit(s, ChangeOne, "remove-row")
	for !lossless.failed {
		i := slices.IndexFunc(lossless.BadInserts, func(item harness.Spot) bool {
			return item.Layer.File.Path == f.File && item.Layer.Editable() && item.Node.Get("insert").Kind == yamlfile.Map
		})
		if i < 0 {
			break
		}
		source, row := lossless.BadInserts[i].Layer.File.Data, lossless.BadInserts[i].Node.Get("insert")
		listed := append([]byte("- "), bytes.ReplaceAll(source[row.Start:row.End], []byte("\n"), []byte("\n  "))...)
		if source[row.Start] == '{' {
			listed = fmt.Appendf(nil, "[%s]", source[row.Start:row.End])
		}
		lossless.write(f.File)(slices.Concat(source[:row.Start], listed, source[row.End:]), nil)
		lossless.failed = lossless.failed || !lossless.Composed()
	}

	here := func(spot harness.Spot) bool { return spot.Layer.File.Path == f.File && spot.Layer.Editable() }
	for !lossy.failed {
		rows := lossy.MalformedRows()
		if i := slices.IndexFunc(lossy.BadInserts, here); i >= 0 {
			lossy.removeEntry(lossy.BadInserts[i], note("insert takes a list of rows"))
		} else if i := slices.IndexFunc(rows, func(row *harness.Row) bool { return here(row.Spot) && row.ID() == f.Row }); i < 0 {
			break
		} else if j := slices.IndexFunc(lossy.Duplicates(), func(d scan.Duplicate) bool { return d.Drop == rows[i] }); j >= 0 {
			lossy.turnIntoOverride(lossy.Duplicates()[j])
		} else {
			lossy.removeRow(rows[i], note("this row names no plugin"))
		}
	}
	return []*Action{
		lossless.done(finding.Say("Make the insert a list"), finding.Say("The row gets the dash that it lacked.")),
		lossy.done(finding.Say("Comment out the row that names no plugin"), finding.Say("Where a row with that id exists, what yours set becomes an override of it.")),
	}
}

// respellRow corrects a row's name that is a slip for an installed package which nothing else mounts.
func respellRow(s scan.Subject, f finding.Finding) []*Action {
	row := rowOf(s, f)
	if row == nil || !row.Layer.Editable() {
		return nil
	}
	e := newEdit(s, ChangeOne, "repair-row-name")
	meant := scan.Closest(row.Name(), slices.DeleteFunc(s.Manifest.DependencyNames(), func(name string) bool { return s.Local(name) == nil || e.imports(name) }))
	for _, candidate := range []string{"./" + row.Name(), row.Name() + ".js", row.Name() + ".mjs", row.Name() + "/index.js"} {
		if module := s.Resolve(candidate); meant == "" && module.PackageName == "" && module.Path != "" && module.Obstacle == harness.NoObstacle {
			meant = candidate
		}
	}
	if e.Target = meant; meant == "" {
		return nil
	}
	e.write(row.Layer.File.Path)(row.Layer.Doc.Set(row.Node, "name", yamlfile.Quote(meant)))
	return one(e.done(finding.Say("Have row %q mount %s", f.Row, meant), finding.Say("That is what is there under almost this name.")))
}

func writeFileURL(s scan.Subject, f finding.Finding) []*Action {
	row := rowOf(s, f)
	if row == nil || !row.Layer.Editable() || !harness.Exists(row.Name()) {
		return nil
	}
	e := newEdit(s, Mend, "mend-file")
	e.write(row.Layer.File.Path)(row.Layer.Doc.Set(row.Node, "name", yamlfile.Quote(harness.FileURL(row.Name()))))
	return one(e.done(finding.Say("Write the path of row %q as a file: URL", f.Row), finding.Say("It names the same file.")))
}

// switchBackOn offers back a shipped row. It always asks, since the user may have switched it off.
func switchBackOn(s scan.Subject, f finding.Finding) []*Action {
	e := newEdit(s, ChangeOne, "undisable-plugin")
	e.Target = f.Row
	for !e.failed && e.Row(f.Row).Get("disabled").Truthy() && e.Row(f.Row).Last("disabled").Layer.Editable() {
		e.unset(e.Row(f.Row).Last("disabled"), note("the Harness needs this row"))
	}
	if e.Row(f.Row).Get("disabled").Truthy() && !e.Row(f.Row).Last("disabled").Layer.Shipped() {
		e.appendEntry(s.Patch.File.Path, fmt.Sprintf("- id: %s # switched back on by dsh-doctor: the Harness needs this row\n  disabled: false", yamlfile.Quote(f.Row)))
	}
	return one(e.done(finding.Say("Switch the Harness's row %q back on", f.Row), finding.Say("Whatever else you switched off stays off.")))
}
