package recover

import (
	"encoding/json"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// Outcome is all that a recovery found and did.
type Outcome struct {
	// Report describes the profile as the run left it.
	Report *scan.Report `json:"report"`
	// Found lists every fault that the run met, the repaired ones too.
	Found []finding.Finding `json:"found"`
	Plan  Plan              `json:"plan"`
	Run   Run               `json:"run"`
	// Confirmation lists the actions that were skipped for lack of consent.
	Confirmation []*Action `json:"confirmation"`
	Boot         Boots     `json:"boot"`
}

// Boots are the verdicts before and after. Before is left out if it passed.
type Boots struct {
	Before *boot.Result `json:"before,omitempty"`
	After  *boot.Result `json:"after,omitempty"`
	Count  int          `json:"count"`
}

// Plan is the actions that were chosen.
type Plan struct {
	ID          string    `json:"id"`
	ScanID      string    `json:"scanId"`
	CreatedAt   string    `json:"createdAt"`
	ExpiresAt   string    `json:"expiresAt"`
	Actions     []*Action `json:"actions"`
	Fingerprint string    `json:"fingerprint"`
}

// Phase is how a run ended.
type Phase string

// Ready ends a dry run.
const (
	Ready           Phase = "ready"
	Recovered       Phase = "recovered"
	RestartRequired Phase = "restart-required"
	Failed          Phase = "failed"
)

// Run is the record of one recovery.
type Run struct {
	FormatVersion int    `json:"formatVersion"`
	ID            string `json:"id"`
	Phase         Phase  `json:"phase"`
	StartedAt     string `json:"startedAt"`
	FinishedAt    string `json:"finishedAt,omitempty"`
	Profile       string `json:"profile"`
	// CheckpointID undoes the run. It is empty when nothing was changed.
	CheckpointID string        `json:"checkpointId,omitempty"`
	Results      []Result      `json:"results"`
	Verification *Verification `json:"verification,omitempty"`
	Error        finding.Text  `json:"error,omitzero"`
	// HealthyID is the checkpoint that the run saved after a passed boot.
	HealthyID string `json:"healthyCheckpointId,omitempty"`
	// UndoneID is the checkpoint of an interrupted repair, which was rolled back first.
	UndoneID string `json:"interruptedCheckpointId,omitempty"`
}

// Result is what became of one action.
type Result struct {
	ActionID string       `json:"actionId"`
	OK       bool         `json:"ok"`
	Message  finding.Text `json:"message"`
}

// Verification is how the result was checked.
type Verification struct {
	Structural string          `json:"structural"`
	LiveProbe  string          `json:"liveProbe"`
	Message    finding.Text    `json:"message"`
	Summary    finding.Summary `json:"summary"`
	Blocking   []finding.Code  `json:"blocking,omitempty"`
}

func verify(end state) *Verification {
	v := &Verification{Structural: "passed", LiveProbe: "failed", Summary: finding.Count(end.issues), Message: finding.Say("The Harness does not start yet.")}
	if finding.Count(end.static.Findings).Fails(false) {
		v.Structural = "failed"
	}
	switch {
	case end.boot == nil || end.boot.Status == boot.SpawnError:
		v.LiveProbe, v.Message = "unavailable", finding.Say("The Harness could not be tried.")
	case end.boot.Proved:
		v.LiveProbe, v.Message = "passed", finding.Say("A trial boot of these files passed.")
	case end.boot.Status == boot.AlreadyRunning:
		v.LiveProbe, v.Message = "passed", finding.Say("The Harness is running on these files.")
	}
	for _, f := range end.issues {
		if f.Severity == finding.Error {
			v.Blocking = append(v.Blocking, f.Code)
		}
	}
	return v
}

// remember keeps the last runs in history.json, newest first, in the original tool's layout.
func remember(setup harness.Setup, run Run) error {
	const kept = 20
	path := setup.Home.DoctorDir("history.json")
	var earlier []json.RawMessage
	_ = json.Unmarshal(setup.Read(path).Data, &earlier) // an unreadable history starts afresh
	runs := []any{run}
	for _, old := range earlier[:min(len(earlier), kept-1)] {
		runs = append(runs, old)
	}
	return checkpoint.WriteJSON(path, runs)
}
