package recover

import (
	"bytes"
	"encoding/json"
	"slices"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
)

// Record is a run as the history keeps it.
type Record struct {
	Run
	// FailedBoot is nil if the Harness booted before the run.
	FailedBoot *FailedBoot `json:"failedBoot,omitempty"`
}

// FailedBoot is why the Harness did not boot.
type FailedBoot struct {
	Status boot.Status       `json:"status"`
	Issues []finding.Finding `json:"issues"`
}

func historyPath(setup harness.Setup) string { return setup.Home.DoctorDir("history.json") }

// failure keeps the gravest findings of the run's first boot, without quoting any file.
func (r *run) failure() *FailedBoot {
	const kept = 5
	if r.start.boot.OK() {
		return nil
	}
	failed := &FailedBoot{Status: r.start.boot.Status, Issues: []finding.Finding{}}
	found := finding.Tidy(slices.Concat(r.start.issues, r.out.Found))
	for _, f := range found[:min(len(found), kept)] {
		if f.Severity == found[0].Severity {
			f.Excerpt, f.Related, f.Next, f.Evidence = nil, nil, nil, ShareableEvidence(f)
			failed.Issues = append(failed.Issues, f)
		}
	}
	return failed
}

// ShareableEvidence is a finding's evidence, unless that may quote a conversation, as a parser's complaint about a log or a store does.
func ShareableEvidence(f finding.Finding) string {
	if slices.Contains([]finding.Code{finding.SessionCorrupt, finding.SessionUnsupported, finding.StorageInvalid}, f.Code) {
		return ""
	}
	return f.Evidence
}

// remember keeps the last runs in history.json, newest first, in the original tool's layout.
func remember(setup harness.Setup, record Record) error {
	const kept = 20
	earlier, _ := readHistory(setup)
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	// People paste this file into bug reports.
	filter := redact.New()
	setup.TeachFolders(filter)
	setup.TeachSecrets(filter)
	filter.HidePaths()
	runs := []json.RawMessage{filter.JSON(encoded)}
	return checkpoint.WriteJSON(historyPath(setup), append(runs, earlier[:min(len(earlier), kept-1)]...))
}

// readHistory returns the entries that come before any damage.
func readHistory(setup harness.Setup) (entries []json.RawMessage, whole bool) {
	file := setup.Read(historyPath(setup))
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(file.Data, []byte("\ufeff"))))
	if opening, _ := decoder.Token(); opening != json.Delim('[') {
		return nil, file.Missing()
	}
	for decoder.More() {
		var entry json.RawMessage
		if decoder.Decode(&entry) != nil {
			return entries, false
		}
		entries = append(entries, entry)
	}
	_, err := decoder.Token()
	return entries, err == nil
}

// History lists the runs that can be read, newest first, and says whether that is all of them.
func History(setup harness.Setup) (records []Record, whole bool) {
	entries, whole := readHistory(setup)
	for _, entry := range entries {
		var record Record
		if json.Unmarshal(entry, &record) != nil || record.Phase == "" {
			whole = false
			continue
		}
		records = append(records, record)
	}
	return records, whole
}
