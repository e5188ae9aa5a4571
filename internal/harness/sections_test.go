package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/harness/rpc"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/yamlfile"
)

// breaking is a section in which just the value at a rule's path has the wrong type.
func breaking(rule string) (value any) {
	path, wanted, _ := strings.Cut(rule, ":")
	value = map[string]any{"text": 7, "count": 0.5}[wanted]
	if value == nil {
		value = "nonsense"
	}
	steps := strings.Split(path, ".")
	for i, step := range slices.Backward(steps) {
		switch {
		case step != "*":
			value = map[string]any{step: value}
		case steps[i-1] == "models":
			value = []any{value}
		default:
			value = map[string]any{"deepseek": value}
		}
	}
	return value
}

// Each boot breaks one more rule of every section, so that no rule can raise a false alarm.
func TestTheHarnessDiscardsWhatBreaksARule(t *testing.T) {
	for round := 0; ; round++ {
		settings := map[string]any{}
		for _, section := range testedSections {
			if rules := strings.Fields(section.Rules); round < len(rules) {
				settings[section.Name] = breaking(rules[round])
			}
		}
		if len(settings) == 0 {
			return
		}
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			home := lab.NewHome(t, lab.Harness(t))
			text, _ := json.Marshal(settings)
			home.Write(SettingsName, string(text))
			facts, err := rpc.Client{Port: home.Start()}.Conversation(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			written := ParseYAML(File{Data: text}, yamlfile.Settings).Root()
			for _, section := range testedSections {
				if broken := section.Check(written.Get(section.Name)) != nil; broken == slices.Contains(facts.Sections, section.Name) || broken != (settings[section.Name] != nil) {
					t.Errorf("%s: broken for us: %v, in %v", section.Name, broken, settings[section.Name])
				}
			}
		})
	}
}
