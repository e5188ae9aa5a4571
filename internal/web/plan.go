package web

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/scan"
)

// goal is what a plan is for: a rollback, bringing a plugin back, switching a row off or, with none, repairs.
type goal struct {
	Checkpoint string `json:"checkpoint,omitempty"`
	Plugin     string `json:"plugin,omitempty"`
	SwitchOff  string `json:"switchOff,omitempty"`
}

func (g goal) isOneThing() bool {
	return g == goal{Checkpoint: g.Checkpoint} || g == goal{Plugin: g.Plugin} || g == goal{SwitchOff: g.SwitchOff}
}

// Plan is changes that the user may confirm.
type Plan struct {
	ID        string            `json:"planId,omitempty"`
	ExpiresAt string            `json:"expiresAt,omitempty"`
	Actions   []offer           `json:"actions"`
	Issues    []finding.Finding `json:"issues"`
	Message   finding.Text      `json:"message"`
	// Stuck says that something should be done, and cannot be now.
	Stuck bool `json:"stuck"`
}

type offer struct {
	*recover.Action
	Cause finding.Text `json:"cause,omitzero"`
}

// promise is the engine's own note of a plan. It holds no content: the actions are worked out again from the same files.
type promise struct {
	FormatVersion int       `json:"formatVersion"`
	ID            string    `json:"id"`
	Profile       string    `json:"profile"`
	Goal          goal      `json:"goal"`
	Fingerprint   string    `json:"fingerprint"`
	Expires       time.Time `json:"expires"`
	// Signatures are by action id.
	Signatures map[string]string `json:"signatures"`
}

func planExpired() *Refusal {
	return &Refusal{"plan-expired", finding.Say("This plan is out of date, so nothing was changed. Check again.")}
}

func (e Engine) fingerprint() string { return checkpoint.Fingerprint(e.Setup.Load(e.Args.Profile)) }

// pursue runs the command behind a goal other than a rollback.
func (e Engine) pursue(ctx context.Context, aim goal, options recover.Options) (*recover.Outcome, error) {
	if aim.Plugin != "" {
		return recover.Enable(ctx, e.Setup, e.Args.Profile, aim.Plugin, options)
	}
	if aim.SwitchOff != "" {
		row := e.subject().Row(aim.SwitchOff)
		if row == nil || !recover.MaySwitchOff(row) {
			return nil, badRequest()
		}
		// A browser half that fails only when the page applies it shows in no trial. The user has seen its name.
		chosen := finding.New(finding.PluginDisabled, finding.Say("You chose to switch off %s", row.Plugin()), finding.Text{}).Blaming(row.Plugin(), row.ID())
		return recover.RemoveCulprit(ctx, e.Setup, e.Args.Profile, chosen, options)
	}
	return recover.Recover(ctx, e.Setup, e.Args.Profile, options)
}

func (e Engine) plan(ctx context.Context, aim goal) (*Plan, error) {
	fingerprint := e.fingerprint()
	if aim.Checkpoint != "" {
		to, err := e.ownCheckpoint(aim.Checkpoint)
		if err != nil {
			return nil, err
		}
		actions, err := recover.PlanRollback(e.Setup, to)
		if err != nil {
			return nil, err
		}
		message := finding.Say("Your present files are saved first, so this can be undone.")
		if len(actions) == 0 {
			message = finding.Say("Profile %q already matches checkpoint %s. Nothing was changed.", to.Profile, to.ShortID())
		}
		return e.promise(goal{Checkpoint: to.ID}, fingerprint, actions, nil, message)
	}
	options := e.Repair
	options.DryRun = true
	out, err := e.pursue(ctx, aim, options)
	if err != nil {
		return nil, err
	}
	issues := out.Report.Issues
	if aim.Plugin != "" {
		issues = slices.Concat(issues, out.Found) // what goes wrong with the plugin on
	}
	plan, err := e.promise(aim, fingerprint, out.Plan.Actions, issues, prospects(out))
	plan.Stuck = len(plan.Actions) == 0 && (len(out.Run.Results) > 0 || !out.Run.Error.IsZero() || out.Report.Summary.Errors > 0)
	return plan, err
}

func prospects(out *recover.Outcome) finding.Text {
	switch proof := out.Run.Verification.LiveProbe; {
	case !out.Run.Error.IsZero():
		return out.Run.Error
	case len(out.Plan.Actions) == 0 && len(out.Run.Results) > 0:
		return finding.Say("%s.", out.Run.Results[0].Message)
	case len(out.Plan.Actions) == 0 && out.Report.Summary.Errors == 0:
		return finding.Say("Profile %q boots, and needs no repair.", out.Run.Profile)
	case len(out.Plan.Actions) == 0:
		return finding.Say("Faults remain that the Doctor cannot repair.")
	case proof == "passed":
		return finding.Say("A trial boot with these changes passed. Your present files are saved first.")
	case proof == "unavailable":
		return finding.Say("The last step can be tried only by taking it, and is undone if it does not help.")
	}
	return finding.Say("These changes alone will not be enough.")
}

// promise notes the actions, so that apply will accept them.
func (e Engine) promise(aim goal, fingerprint string, actions []*recover.Action, issues []finding.Finding, message finding.Text) (*Plan, error) {
	plan := &Plan{Actions: []offer{}, Issues: finding.Tidy(issues), Message: message}
	if len(actions) == 0 {
		return plan, nil
	}
	noted := promise{checkpoint.FormatVersion, scan.NewID(), e.Args.Profile, aim, fingerprint, time.Now().Add(recover.PlanLifetime), map[string]string{}}
	for _, action := range actions {
		plan.Actions, noted.Signatures[action.ID] = append(plan.Actions, offer{action, action.Cause.Title}), action.Signature()
	}
	plan.ID, plan.ExpiresAt = noted.ID, checkpoint.Timestamp(noted.Expires)
	e.redeem("") // only clears out what has expired
	return plan, checkpoint.WriteJSON(e.Setup.Home.DoctorDir("plans", noted.ID+".json"), noted)
}

// redeem takes a plan out of the store, so that it is applied at most once, and drops all that have expired.
func (e Engine) redeem(id string) (found *promise) {
	dir := e.Setup.Home.DoctorDir("plans")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var noted promise
		path := filepath.Join(dir, entry.Name())
		switch {
		case filepath.Ext(path) != ".json": // another call is writing it
		case json.Unmarshal(e.Setup.Read(path).Data, &noted) != nil || time.Now().After(noted.Expires):
			_ = os.Remove(path)
		case noted.ID == id && noted.Profile == e.Args.Profile && os.Remove(path) == nil:
			found = &noted
		}
	}
	return found
}

// Applied is the result of a plan.
type Applied struct {
	Verdict
	Done           []finding.Text `json:"done"`
	UndoCheckpoint string         `json:"undoCheckpoint,omitempty"`
	// Next holds repairs that came to light only now.
	Next *Plan `json:"next,omitempty"`
}

func (e Engine) apply(ctx context.Context, id string, selected []string) (*Applied, error) {
	if len(selected) == 0 {
		return nil, badRequest()
	}
	noted := e.redeem(id)
	if noted == nil || noted.Fingerprint != e.fingerprint() {
		return nil, planExpired()
	}
	// chosen has every action that the user saw, and says which they selected.
	chosen := map[string]bool{}
	for actionID, signature := range noted.Signatures {
		chosen[signature] = chosen[signature] || slices.Contains(selected, actionID)
	}
	if slices.ContainsFunc(selected, func(actionID string) bool { return noted.Signatures[actionID] == "" }) {
		return nil, badRequest()
	}
	var applied *Applied
	var err error
	before := e.rowsOn()
	if noted.Goal.Checkpoint != "" {
		applied, err = e.rollBack(ctx, noted.Goal.Checkpoint)
	} else {
		applied, err = e.repair(ctx, noted.Goal, chosen)
	}
	if after := e.rowsOn(); err == nil && e.HostPid != 0 && before != nil && after != nil && !slices.Equal(before, after) {
		applied.Message = applied.Message.Then(finding.Say("Reload the Harness's page to see the plugins that were switched on or off."))
	}
	return applied, err
}

// rowsOn lists the rows that are on, any of which may add to the page. It is nil while a layer is broken.
func (e Engine) rowsOn() (ids []string) {
	p := e.Setup.Load(e.Args.Profile)
	for _, row := range p.Rows() {
		if p.Composed() && p.State(row) != harness.Off {
			ids = append(ids, row.ID())
		}
	}
	return ids
}

func (e Engine) repair(ctx context.Context, aim goal, chosen map[string]bool) (*Applied, error) {
	options := e.Repair
	options.Permits = func(action *recover.Action) bool { return chosen[action.Signature()] }
	out, err := e.pursue(ctx, aim, options)
	if err != nil {
		return nil, err
	}
	applied := &Applied{Verdict: verdict(out.Run.Phase != recover.Failed, out.Run.Error, out.Report.Issues), Done: []finding.Text{}, UndoCheckpoint: out.Run.CheckpointID}
	for _, result := range out.Run.Results {
		if result.OK {
			applied.Done = append(applied.Done, result.Message)
		} else {
			applied.OK, applied.Message = applied.OK && out.Run.CheckpointID != "", applied.Message.Then(finding.Say("%s.", result.Message))
		}
	}
	if applied.OK {
		applied.Message = out.Run.Verification.Message.Then(applied.Message)
	}
	// After a refusal the ladder offers larger repairs for the same fault, which the user does not want either.
	declined := map[string]bool{}
	var unseen []*recover.Action
	for _, action := range out.Confirmation {
		if _, seen := chosen[action.Signature()]; !seen && !declined[action.Cause.Identity()] {
			unseen = append(unseen, action)
		}
		declined[action.Cause.Identity()] = true
	}
	if unseen != nil {
		applied.Message = finding.Say("A further change is needed.")
		applied.Next, err = e.promise(aim, e.fingerprint(), unseen, out.Report.Issues, applied.Message)
	}
	return applied, err
}

func (e Engine) rollBack(ctx context.Context, id string) (*Applied, error) {
	result, err := recover.Rollback(ctx, e.Setup, id, e.Repair.Online)
	if err != nil {
		return nil, err
	}
	issues, _ := scan.Configs(e.Setup, []string{e.Args.Profile})
	if e.running(ctx, e.subject()) == nil {
		// The page is about to offer a start, and a plugin that throws shows only in a boot.
		if booted, err := doctor.Boot(ctx, e.Setup, e.Args.Profile, e.Repair.Boot, false); err == nil {
			issues = booted.Issues
		}
	}
	return &Applied{
		Verdict: verdict(true, finding.Say("Profile %q is back at checkpoint %s.", result.Profile, result.ShortID()), issues),
		Done:    []finding.Text{finding.Say("Go back to checkpoint %s", result.ShortID())}, UndoCheckpoint: result.UndoID,
	}, nil
}
