package recover

import (
	"errors"
	"slices"
	"time"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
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

// conclude fills in the outcome.
func (r *run) conclude(kept bool) {
	out, end := r.out, r.now
	if !kept || r.DryRun {
		end = r.start
	}
	out.Found = finding.Tidy(append(out.Found, slices.DeleteFunc(slices.Concat(r.start.issues, r.now.issues), func(f finding.Finding) bool { return f.Severity != finding.Error })...))
	out.Report = scan.NewReport(r.setup, []scan.Subject{end.Subject}, scan.Result{Findings: end.issues, Tally: end.static.Tally})
	out.Plan.ID, out.Plan.ScanID, out.Plan.Actions = scan.NewID(), out.Report.ID, slices.Concat([]*Action{}, r.accepted, out.Confirmation)
	out.Plan.CreatedAt, out.Plan.ExpiresAt = checkpoint.Timestamp(r.planned), checkpoint.Timestamp(r.planned.Add(PlanLifetime))
	if out.Plan.Actions == nil {
		out.Plan.Actions = []*Action{}
	}
	out.Boot = Boots{After: end.boot, Count: r.examiner.Boots}
	if r.start.boot.Status != boot.Passed {
		out.Boot.Before = r.start.boot
	}
	out.Run.FinishedAt, out.Run.Verification = checkpoint.Timestamp(time.Now()), verify(end)

	if r.DryRun {
		out.Run.Phase, out.Boot.After, out.Run.Verification = Ready, r.now.boot, verify(r.now)
		if r.unproved {
			out.Boot.After, out.Run.Verification = nil, verify(state{static: r.now.static, issues: r.now.issues})
		}
		return
	}
	for _, action := range r.accepted {
		result := Result{action.ID, true, action.Title}
		if !kept {
			result = Result{action.ID, false, finding.Say("%s: not kept, as the Harness still did not start", action.Title)}
		}
		out.Run.Results = append(out.Run.Results, result)
	}
	switch {
	case !kept || !out.Run.Error.IsZero() || !end.boot.OK() || finding.Count(end.issues).Fails(false):
		out.Run.Phase = Failed
	case end.boot.Status == boot.AlreadyRunning && slices.ContainsFunc(r.accepted, func(a *Action) bool { return a.NeedsRestart }):
		out.Run.Phase = RestartRequired
	default:
		out.Run.Phase = Recovered
	}
	if out.Run.Phase == Failed && out.Run.Error.IsZero() {
		out.Run.Error = finding.Say("Faults remain that the Doctor cannot repair.")
		if len(out.Confirmation) > 0 {
			out.Run.Error = r.withoutConsent()
		}
	}
}

func (r *run) withoutConsent() finding.Text {
	if r.Ask != nil {
		return finding.Say("You declined the change.")
	}
	return finding.Say("The change needs your confirmation.")
}

// keepRecords refreshes the healthy checkpoint after a proved boot, and adds the run to the history.
func (r *run) keepRecords(kept bool) error {
	if kept && r.now.boot.Healthy() && len(r.setup.Overlays) == 0 {
		saved, err := SaveCheckpoint(r.setup, r.now.Name, r.now.boot.Fingerprint)
		if err != nil {
			return err
		}
		if saved.IsHealthy() {
			r.out.Run.HealthyID = saved.ID
			r.out.Report.Drop(finding.NoCheckpoint)
		}
	}
	return errors.Join(checkpoint.Prune(r.setup.Home, r.now.Name), remember(r.setup, Record{r.out.Run, r.failure()}))
}
