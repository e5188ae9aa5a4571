package doctor

import (
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/redact"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// Explanation is either a finding code's page, or the story of some rows.
type Explanation struct {
	Code *finding.Kind `json:"finding,omitempty"`
	// Partial says that a broken layer was left out.
	Partial bool       `json:"partial,omitempty"`
	Rows    []RowStory `json:"rows,omitempty"`
}

// RowStory is a row as the Harness will load it, and how it came to be so.
type RowStory struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is on, off, or conditional when code decides.
	State string `json:"state"`
	// Config is YAML, with secrets masked.
	Config  string     `json:"config,omitempty"`
	History []RowEvent `json:"history"`
}

// RowEvent is one thing that a layer did to a row.
type RowEvent struct {
	// Action is insert, set, replace, disable, enable or skipped.
	Action string `json:"action"`
	Key    string `json:"key,omitempty"`
	Layer  string `json:"layer"`
	finding.Place
	// Dropped are the config keys that a replacement did not repeat.
	Dropped []string `json:"dropped,omitempty"`
}

// Explain looks a topic up as a row id, as a package, and then as a finding code.
func Explain(setup harness.Setup, profile, topic string) (*Explanation, error) {
	p := setup.Load(profile)
	explanation := &Explanation{Partial: !p.Composed()}
	var known []string
	for _, row := range p.Rows() {
		touched := false
		for _, setting := range row.Settings {
			touched = touched || setting.Layer.Bundle != nil && setting.Layer.Bundle.Name == topic
		}
		if touched || topic != "" && (row.ID() == topic || row.Name() == topic || harness.PackageNameOf(row.Name()) == topic) {
			explanation.Rows = append(explanation.Rows, tell(p, row))
		}
		known = append(known, row.ID(), row.Name())
	}
	if explanation.Rows != nil {
		return explanation, nil
	}
	if kind := finding.Code(strings.ToUpper(strings.ReplaceAll(topic, "-", "_"))).Kind(); kind.Code != "" {
		kind.Meaning, kind.Repair = lang.Word(kind.Meaning), lang.Word(kind.Repair)
		return &Explanation{Code: &kind}, nil
	}
	for _, kind := range finding.Catalogue {
		known = append(known, string(kind.Code))
	}
	err := lang.Errorf("%q is no finding code, and no row or package of profile %q", topic, profile)
	if meant := scan.Closest(topic, known); meant != "" {
		return nil, lang.Errorf("%w; did you mean %s?", err, meant)
	}
	return nil, err
}

func tell(p *harness.Profile, row *harness.Row) RowStory {
	story := RowStory{ID: row.ID(), Name: row.Name(), State: map[harness.Switch]string{harness.On: "on", harness.Off: "off", harness.Undecided: "conditional"}[p.State(row)]}
	if config := row.Get("config"); config != nil {
		story.Config = strings.Join(redact.Lines(yamlfile.Render(config)), "\n")
	}
	event := func(action string, layer *harness.Layer, offset int) RowEvent {
		return RowEvent{Action: action, Layer: layer.Owner(), Place: finding.Position(layer.File.Path, layer.File.Data, offset)}
	}
	story.History = append(story.History, event("insert", row.Layer, row.Node.Start))
	current := map[string]*yamlfile.Node{}
	for _, setting := range row.Settings {
		e := event("set", setting.Layer, setting.KeyStart)
		switch earlier := current[setting.Key]; {
		case setting.Key == "id" || setting.Key == "name":
			continue
		case setting.Key == "disabled" && !setting.Value.Truthy():
			e.Action = "enable"
		case setting.Key == "disabled" && setting.Value.Kind != yamlfile.Expr:
			e.Action = "disable"
		case earlier != nil:
			e.Action, e.Dropped = "replace", scan.DroppedKeys(earlier, setting.Value)
		}
		e.Key, current[setting.Key] = setting.Key, setting.Value
		story.History = append(story.History, e)
	}
	for _, skip := range p.Skipped {
		if row.ID() != "" && skip.Node.Get("id").Str() == row.ID() {
			story.History = append(story.History, event("skipped", skip.Layer, skip.Node.Start))
		}
	}
	return story
}
