package scan

import (
	"fmt"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/yamlfile"
)

func checkUserPatches(s Subject) (found findings) {
	for _, layer := range s.Layers {
		switch {
		case layer.Bundle != nil || layer.Sound():
		case layer.File.Missing():
			found = append(found, finding.New(finding.PatchInvalid, s.CannotStart(finding.Say("a --patch file does not exist")),
				finding.Say("The Harness stops when it cannot read an overlay.")).At(finding.InFile(layer.File.Path)).Needing(finding.Manual))
		case layer.File.Err != nil:
			found = append(found, unreadable(layer.File, finding.PatchInvalid)...)
		case pastLimits(layer.YAML) != nil:
			found = append(found, pastLimits(layer.YAML)...)
		default:
			found = append(found, s.invalidPatch(layer))
		}
	}
	return found
}

func (s Subject) invalidPatch(layer *harness.Layer) finding.Finding {
	title := s.CannotStart(finding.Say("%s is not a valid patch", filepath.Base(layer.File.Path)))
	if layer.Kind == harness.HomeLayer {
		title = finding.Say("No profile can start: the home's %s is not a valid patch", harness.PatchName)
	}
	message, place := describeUnsoundPatch(layer)
	f := finding.New(finding.PatchInvalid, title, message).At(place)
	if !layer.Editable() {
		return f.Needing(finding.Manual)
	}
	_, _, mendable := yamlfile.Mend(layer.File.Data, yamlfile.Patch, yamlfile.List)
	return s.automaticIf(mendable, f)
}

func describeUnsoundPatch(layer *harness.Layer) (finding.Text, finding.Place) {
	root := layer.Root()
	switch {
	case layer.Syntax != nil:
		return finding.Say("The Harness cannot parse it: %s.", finding.Say(layer.Syntax.Reason)), syntaxAt(layer.YAML)
	case root == nil || root.Kind == yamlfile.Null:
		return finding.Say("It holds no entries, and the Harness needs a list even then. An empty one is written []."), finding.InFile(layer.File.Path)
	case root.Kind != yamlfile.List:
		return finding.Say("A patch must be a list, in which each entry starts with a dash."), NodeAt(layer, root, finding.Say("%s, not a list", root.Kind))
	}
	stray := layer.StrayItem()
	return finding.Say("Each entry must be a mapping, such as \"- id: name\"."), NodeAt(layer, stray, finding.Say("%s, not a mapping", stray.Kind))
}

// BlameLayer makes a finding the fault of whoever wrote a layer. Only a person can repair an overlay.
func BlameLayer(f finding.Finding, layer *harness.Layer) finding.Finding {
	if layer.Bundle != nil {
		f.Package = layer.Bundle.Name
	} else if !layer.Editable() {
		f.Recoverability = finding.Manual
	}
	return f
}

// MalformedRows lists the rows that stop the loader before it imports anything for them.
func (s Subject) MalformedRows() (rows []*harness.Row) {
	for _, row := range s.Rows() {
		loaded := row.Parent == nil || s.State(row.Parent) == harness.On
		if loaded && (row.Node.Kind != yamlfile.Map || row.Name() == "" && s.State(row) == harness.On) {
			rows = append(rows, row)
		}
	}
	return rows
}

func checkRowShapes(s Subject) (found findings) {
	add := func(spot harness.Spot, id string, cause, message, label finding.Text) {
		f := s.Fault(s.Dialect().PluginFailureIsFatal || spot.Node.Kind != yamlfile.Map || slices.ContainsFunc(s.BadInserts, func(item harness.Spot) bool { return item.Node.Get("insert") == spot.Node }),
			finding.RowInvalid, cause, message).Blaming("", id).At(NodeAt(spot.Layer, spot.Node, label))
		found = append(found, BlameLayer(f, spot.Layer))
	}
	for _, item := range untilFull(&found, s.BadInserts) {
		insert := item.Node.Get("insert")
		add(harness.Spot{Layer: item.Layer, Node: insert}, insert.Get("id").Str(), finding.Say("an insert is not a list"),
			finding.Say("insert takes a list of rows, each starting with a dash."), finding.Say("%s, not a list", insert.Kind))
	}
	for _, row := range untilFull(&found, s.MalformedRows()) {
		add(row.Spot, row.ID(), finding.Say("a row does not name its plugin"),
			finding.Say("An inserted row is a mapping with an id and a name. To change a row that exists, write its id without insert."), finding.Say("has no name"))
	}
	return found
}

func checkSkippedEntries(s Subject) (found findings) {
	if len(s.MissingCoreBundles()) > 0 {
		return nil
	}
	for _, skip := range untilFull(&found, s.Skipped) {
		if skip.Layer.Bundle != nil || skip.Reason == harness.NoSuchRow && s.lacksLayers() {
			continue
		}
		id := skip.Node.Get("id")
		f := finding.New(finding.OverrideUnmatched, finding.Say("A patch entry without an id has no effect"),
			finding.Say("An entry either inserts rows or names the row that it changes.")).At(NodeAt(skip.Layer, skip.Node, finding.Say("skipped")))
		if skip.Reason != harness.NoID && id.Text != "" {
			f.Title = finding.Say("The patch entry for %q has no effect", id.Text)
			f.Message, f.Severity = s.explainSkip(skip)
			f = f.Blaming("", id.Text).At(NodeAt(skip.Layer, id, finding.Say("skipped")))
		}
		found = append(found, f.About(fmt.Sprint("line ", f.Line)))
	}
	return found
}

// explainSkip warns where the entry is evidently meant for something that exists. A leftover does no harm.
func (s Subject) explainSkip(skip harness.Skip) (finding.Text, finding.Severity) {
	id := skip.Node.Get("id").Text
	switch {
	case skip.Reason == harness.NotAGroup:
		return finding.Say("With an id, insert adds rows to a group, and this row is none. Remove the id to add them at the top."), finding.Warning
	case skip.Reason == harness.NameMismatch:
		return finding.Say("name does not rename a row; it must equal the row's, which is %s.", s.Row(id).Name()), finding.Warning
	case s.Row(id) != nil:
		return finding.Say("That row is inserted only later, and an entry reaches only earlier rows."), finding.Warning
	}
	var ids []string
	for _, row := range s.Rows() {
		if row.Name() == id && row.ID() != "" {
			return finding.Say("That is a package's name. Its row has the id %q.", row.ID()), finding.Warning
		}
		ids = append(ids, row.ID())
	}
	message := finding.Say("This profile has no row with that id, so the Harness skips the entry.")
	if meant := Closest(id, ids); meant != "" {
		if message = message.Then(finding.Say("Did you mean %s?", meant)); len(id) > 6 && editDistance(id, meant) == 1 {
			return message, finding.Warning
		}
	}
	return message, finding.Info
}
