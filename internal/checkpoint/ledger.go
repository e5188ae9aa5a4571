package checkpoint

import (
	"encoding/json"
	"slices"

	"dsh-doctor/internal/harness"
)

// SwitchedOff is one plugin that the Doctor disabled or unmounted, with all that it takes to bring it back.
type SwitchedOff struct {
	Plugin string `json:"plugin"`
	At     string `json:"at"`
	// Rows are the ids that were disabled. With none, the bundle was unmounted.
	Rows []string `json:"rows,omitempty"`
	// Spec is the dependency as the manifest had it, and Index the bundle's place in the list.
	Spec  string `json:"spec,omitempty"`
	Index int    `json:"index,omitempty"`
	// Locked is the dependency's entry in the lockfile, as YAML.
	Locked string `json:"locked,omitempty"`
}

type ledger struct {
	FormatVersion int           `json:"formatVersion"`
	Plugins       []SwitchedOff `json:"plugins"`
}

// LedgerPath is the file that records what the Doctor switched off in a profile.
func LedgerPath(p *harness.Profile) string { return p.Home.DoctorDir("switched-off", p.Name+".json") }

// ReadLedger lists what the Doctor switched off and the user has not brought back by hand.
func ReadLedger(p *harness.Profile) []SwitchedOff {
	var stored ledger
	_ = json.Unmarshal(p.Read(LedgerPath(p)).Data, &stored) // no readable record means nothing to offer back
	if !p.Composed() {
		return stored.Plugins
	}
	return slices.DeleteFunc(stored.Plugins, func(off SwitchedOff) bool {
		if len(off.Rows) == 0 {
			return p.Bundle(off.Plugin) != nil
		}
		return !slices.ContainsFunc(off.Rows, func(id string) bool { return p.Row(id) != nil && !p.Uses(id) })
	})
}

// EncodeLedger is the content of the ledger file for these plugins.
func EncodeLedger(plugins []SwitchedOff) []byte {
	data, _ := json.MarshalIndent(ledger{FormatVersion, plugins}, "", "  ") // only strings and numbers
	return append(data, '\n')
}
