package recover

import (
	"slices"
	"strconv"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// repairKey keeps a plugin on by repairing the one value that it rejects.
func repairKey(s scan.Subject, f finding.Finding) []*Action {
	if len(f.Names) == 0 {
		return nil
	}
	return keyRepairs(s, s.Row(f.Row), f.Names[0])
}

// keyRepairs tries for one dotted key: what the user evidently meant, what worked before, what the override replaced, and nothing.
func keyRepairs(s scan.Subject, row *harness.Row, path string) (actions []*Action) {
	config := row.Last("config")
	if config == nil || !config.Layer.Editable() || config.Value.Kind != yamlfile.Map {
		return nil
	}
	// The key to edit is the deepest on the path that stands in a mapping.
	steps, parent, depth := strings.Split(path, "."), config.Value, 0
	for next := parent.Get(steps[0]); depth < len(steps)-1 && next != nil && next.Kind == yamlfile.Map; next = parent.Get(steps[depth]) {
		parent, depth = next, depth+1
	}
	key, path, file := steps[depth], strings.Join(steps[:depth+1], "."), config.Layer.File.Path

	tried := []*yamlfile.Node{parent.Get(key)}
	set := func(value *yamlfile.Node, why finding.Text) {
		if value == nil || slices.ContainsFunc(tried, func(other *yamlfile.Node) bool { return yamlfile.Equal(other, value) }) {
			return
		}
		e := newEdit(s, ChangeOne, "repair-config-key")
		e.Target, e.setsAside, tried = row.ID(), parent.Get(key) != nil, append(tried, value)
		e.write(file)(config.Layer.Doc.Set(parent, key, yamlfile.Render(value)))
		actions = append(actions, e.done(finding.Say("Repair %s in the config of row %q", path, row.ID()), why.Then(finding.Say("The plugin stays on."))))
	}
	set(retyped(parent.Get(key)), finding.Say("It is the same value, in the type that the plugin wants."))
	if baseline := s.Baseline(); baseline != nil {
		set(baseline.Then().Row(row.ID()).Get("config").At(path), finding.Say("This value worked at checkpoint %s.", baseline.ShortID()))
	}
	for _, earlier := range slices.Backward(row.History("config")) {
		set(earlier.Value.At(path), finding.Say("This is the value that %s gives it.", earlier.Layer.Owner()))
	}
	if parent.Get(key) != nil {
		e := newEdit(s, ChangeOne, "drop-config-key")
		e.Target, e.setsAside = row.ID(), true
		e.write(file)(config.Layer.Doc.RemoveKey(parent, key, note("the plugin rejects this value")))
		actions = append(actions, e.done(finding.Say("Drop %s from the config of row %q", path, row.ID()), finding.Say("The plugin stays on, with its default.")))
	}
	return actions
}

// retyped is a scalar in the other type that its writer may have meant, or nil.
func retyped(value *yamlfile.Node) *yamlfile.Node {
	if value == nil {
		return nil
	}
	word := strings.ToLower(strings.TrimSpace(value.Text))
	switch number, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64); {
	case value.Kind == yamlfile.Number || value.Kind == yamlfile.Bool:
		return text(value.Text)
	case value.Kind != yamlfile.String:
	case err == nil && strings.ContainsAny(word, "0123456789"):
		return &yamlfile.Node{Kind: yamlfile.Number, Text: strconv.FormatFloat(number, 'f', -1, 64)}
	case slices.Contains([]string{"true", "yes", "on", "false", "no", "off"}, word):
		return &yamlfile.Node{Kind: yamlfile.Bool, Text: strconv.FormatBool(word == "true" || word == "yes" || word == "on")}
	}
	return nil
}

// dropOverride keeps a plugin on by taking back config that was given to it, for a plugin that fails without naming a key in a schema's words.
func dropOverride(s scan.Subject, f finding.Finding) (actions []*Action) {
	row := s.Row(f.Row)
	if row == nil {
		return nil
	}
	config, history := row.Last("config"), row.History("config")
	if config != nil && config.Layer.Editable() && len(f.Names) == 0 {
		for _, pair := range config.Value.Pairs {
			if strings.Contains(f.Evidence, pair.Key) || pair.Value.Kind == yamlfile.Expr && strings.Contains(f.Evidence, "is not defined") || changedKey(s, row, pair) {
				actions = append(actions, keyRepairs(s, row, pair.Key)...)
			}
		}
	}

	e := newEdit(s, ChangeOne, "drop-override")
	e.Target, e.setsAside = f.Row, true
	last := row.Settings[len(row.Settings)-1]
	switch {
	case f.Code == finding.ConfigRejected && len(f.Names) == 0 && last.Layer.Editable() && last.Node != row.Node && s.State(row) != harness.Off:
		e.removeEntry(last.Spot, note("this entry kept the Harness from starting"))
	case config != nil && config.Layer.Editable() && config.Node != row.Node:
		e.unset(config, note("the plugin fails with this config"))
	case len(history) > 1 && config.Layer.Bundle != nil && !config.Layer.Shipped() && config.Layer.Bundle != row.Layer.Bundle:
		// Another bundle spoiled it. Its patch is not ours to edit, but the user's has the last word.
		restored := mapping(yamlfile.Pair{Key: "id", Value: text(f.Row)}, yamlfile.Pair{Key: "config", Value: history[len(history)-2].Value})
		e.appendEntry(s.Patch.File.Path, "# Added by dsh-doctor: undoes a bundle's override that kept the Harness from starting\n"+entry(restored))
	}
	return append(actions, e.done(finding.Say("Take back the override of row %q", f.Row), finding.Say("The plugin stays on, with the config that it had before.")))
}

func changedKey(s scan.Subject, row *harness.Row, pair yamlfile.Pair) bool {
	baseline := s.Baseline()
	return baseline != nil && baseline.Then().Row(row.ID()) != nil && !yamlfile.Equal(baseline.Then().Row(row.ID()).Get("config").Get(pair.Key), pair.Value)
}
