package recover

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
	"dsh-doctor/internal/storage"
)

// Salvaged counts what a salvage kept of a conversation, and what is known to be gone.
type Salvaged struct {
	TurnsKept   int `json:"turnsKept"`
	TurnsLost   int `json:"turnsLost"`
	PromptsKept int `json:"promptsKept"`
	PromptsLost int `json:"promptsLost"`
}

var errWriter = lang.Error("a Harness is running on this home and may be writing its session logs")

// refuseWhileWritten fails if rewriting a log now could lose what a Harness is appending.
func refuseWhileWritten(home harness.Home) error {
	if pid, running := boot.Writer(home); running {
		return lang.Errorf("%w (pid %d); stop it, and run this again", errWriter, pid)
	}
	return nil
}

// salvageLog works out the repair of one log. Its error says why there is none, and rules out only this repair.
func salvageLog(ctx context.Context, s scan.Subject, f finding.Finding) (*Action, error) {
	if err := refuseWhileWritten(s.Home); err != nil {
		return nil, err
	}
	logs, err := s.Logs(ctx)
	index := slices.IndexFunc(logs, func(log session.Log) bool { return log.Path == f.File })
	if err != nil || index < 0 {
		return nil, err
	}
	stores := map[harness.Store][]byte{}
	for path, store := range s.Stores() {
		stores[store] = s.ReadUpTo(path, harness.MaxStorageBytes).Data
	}
	plan, err := salvage.Repair(s.SessionRoot(), logs[index], logs, salvage.Hints{
		KnownTypes: scan.KnownEventTypes(s),
		Identity:   func(id string) (string, int64, bool) { return storage.Identity(stores, id) },
	})
	if err != nil || plan == nil {
		return nil, err
	}

	// Finding a lock held now costs only this repair, and later the whole transaction.
	release, err := session.LockFolders(slices.DeleteFunc(slices.Concat(plan.Remove, slices.Collect(maps.Keys(plan.Write))), func(path string) bool {
		return !harness.Exists(filepath.Join(filepath.Dir(path), "session.lock"))
	}))
	if err != nil {
		return nil, err
	}
	release()

	e, name := newEdit(s, ChangeOne, "salvage-session"), s.SessionName(logs[index])
	e.Target, e.setsAside, e.NeedsRestart = name, true, false
	for _, path := range plan.Remove {
		e.write(path)(nil, nil)
	}
	for _, path := range slices.Sorted(maps.Keys(plan.Write)) {
		e.write(path)(plan.Write[path], nil)
	}
	for path, store := range s.Stores() {
		// The list would go on showing the old title and counts.
		if fresh := storage.Forget(store, stores[store], plan.Sessions); fresh != nil && e.mayWrite(path) {
			e.write(path)(fresh, nil)
		}
	}
	for _, id := range plan.Sessions {
		if record := session.CacheRecord(s.Locate(harness.StoragesPlace), id); harness.Exists(record) && e.mayWrite(record) {
			e.write(record)(nil, nil)
		}
	}
	var steps finding.Text
	for _, step := range plan.Steps {
		steps = steps.Then(finding.Say("%s;", finding.Say(step)))
	}
	if !steps.IsZero() {
		steps = finding.Say("Steps: %s the old bytes stay in the pre-repair checkpoint.", steps)
	}
	if plan.Quarantine {
		if e.Kind = "quarantine-session-file"; plan.Turns.Lost+plan.Prompts.Lost > 0 {
			e.Salvaged = &Salvaged{TurnsLost: plan.Turns.Lost, PromptsLost: plan.Prompts.Lost}
			steps = finding.Say("At least %d turns and %d prompts leave the Harness with it.", plan.Turns.Lost, plan.Prompts.Lost).Then(steps)
		}
		return e.done(finding.Say("Move what cannot be used of session %s out of the sessions folder", name), steps), nil
	}
	e.Salvaged = &Salvaged{plan.Turns.Kept, plan.Turns.Lost, plan.Prompts.Kept, plan.Prompts.Lost}
	tally := finding.Say("Kept: %d turns and %d prompts.", plan.Turns.Kept, plan.Prompts.Kept)
	if plan.Lossless {
		tally = tally.Then(finding.Say("Nothing is lost."))
	} else {
		tally = tally.Then(finding.Say("Lost: %d turns and %d prompts, and whatever else lay in the damaged bytes.", plan.Turns.Lost, plan.Prompts.Lost))
	}
	return e.done(finding.Say("Salvage session %s", name), tally.Then(steps)), nil
}
