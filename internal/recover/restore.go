package recover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// revertEntries takes the user's entries for one row back to the checkpoint, and keeps all others. It never switches
// anything on, nor touches what may be settings saved from the page.
func revertEntries(s scan.Subject, f finding.Finding) []*Action {
	baseline := s.Baseline()
	if baseline == nil || f.Row == "" || !s.Dialect().ReadsSettingsFile && s.Row(f.Row).Last("config") != nil && s.Row(f.Row).Last("config").Layer.Kind == harness.ProfileLayer {
		return nil
	}
	e := newEdit(s, Restore, "restore-checkpoint-file")
	e.fromCheckpoint()
	e.Target = f.Row
	for _, then := range []*harness.Layer{baseline.Then().Patch, baseline.Then().HomePatch} {
		path := then.File.Path
		current := func() *yamlfile.Doc { return harness.ParseYAML(e.Read(path), yamlfile.Patch).Doc }
		if baseline.Entry(path) == nil || current() == nil {
			continue
		}
		differs := func(item *yamlfile.Node, from []*yamlfile.Node) bool {
			return slices.Equal(idsIn(item), []string{f.Row}) && !slices.ContainsFunc(from, func(other *yamlfile.Node) bool { return yamlfile.Equal(item, other) })
		}
		reverted := false
		for index, item := range slices.Backward(current().Root.Items) {
			if doc := current(); differs(item, then.Items()) && !item.Get("disabled").Truthy() {
				e.write(path)(doc.RemoveItem(doc.Root, index, note("not in the last healthy checkpoint")))
				reverted = true
			}
		}
		for index, item := range then.Items() {
			if doc := current(); reverted && differs(item, doc.Root.Items) {
				e.write(path)(doc.Insert(doc.Root, placeFor(doc.Root, item), then.Doc.ItemText(then.Root(), index)))
			}
		}
	}
	return one(e.done(finding.Say("Take the entries for row %q back to checkpoint %s", f.Row, baseline.ShortID()), finding.Say("Every other change since then stays.")))
}

// restoreFile is the last resort, for a fault that no entry explains: one whole file, then all. Later edits go with it, so it asks.
func restoreFile(s scan.Subject, f finding.Finding) (actions []*Action) {
	baseline := s.Baseline()
	if baseline == nil {
		return nil
	}
	changed := slices.DeleteFunc(baseline.Files(s.Profile), func(c checkpoint.FileChange) bool { return f.File != "" && c.Path != f.File })
	restore := func(files []checkpoint.FileChange) {
		e := newEdit(s, Restore, "restore-checkpoint-file")
		e.fromCheckpoint()
		e.Risk, e.setsAside = NeedsConfirmation, true
		var names []string
		for _, file := range files {
			e.write(file.Path)(file.Then, nil)
			names = append(names, filepath.Base(file.Path))
		}
		e.keepSettings(s)
		actions = append(actions, e.done(finding.Say("Restore %s from checkpoint %s", finding.List(names), baseline.ShortID()),
			finding.Say("Your later edits stay in the pre-repair checkpoint.")))
	}
	for _, file := range changed {
		if file.Path != s.Path(harness.LockfileName) && file.Path != s.Path(harness.WorkspaceName) || f.File != "" {
			restore([]checkpoint.FileChange{file})
		}
	}
	if len(changed) > 1 {
		restore(changed)
	}
	return actions
}

// keepSettings carries the configs in the profile's patch over a restore, where the Harness saves its settings and secrets there.
func (e *edit) keepSettings(before scan.Subject) {
	if before.Dialect().ReadsSettingsFile || !before.Patch.Sound() {
		return
	}
	for _, item := range before.Patch.Items() {
		id, config := item.Get("id"), item.Get("config")
		if row := e.Row(id.Str()); config != nil && item.Get("insert") == nil && !yamlfile.Equal(row.Get("config"), config) && before.Row(id.Str()).Get("config") == config {
			e.appendEntry(before.Patch.File.Path, entry(mapping(yamlfile.Pair{Key: "id", Value: id}, yamlfile.Pair{Key: "config", Value: config})))
		}
	}
}

// restoration is a way to go back to a checkpoint. afresh installs into an empty node_modules.
type restoration struct{ installs, afresh, keepSettings bool }

// restoreAll brings back every entry of a checkpoint that has been verified.
func restoreAll(s scan.Subject, to *checkpoint.Checkpoint, how restoration) *Action {
	changes, err := changesToRestore(to, func(checkpoint.Entry) bool { return true })
	e := newEdit(s, Restore, "reset-to-healthy")
	e.IssueCode, e.SourceCheckpointID, e.changes, e.installs, e.setsAside, e.failed = finding.Reset, to.ID, changes, how.installs, true, err != nil
	if how.afresh {
		e.removeTrees(s.Modules())
	}
	if draft, _ := e.draft(); how.keepSettings {
		e.Subject = e.After(draft)
		e.keepSettings(s)
	}
	return e.done(finding.Say("Go back to checkpoint %s", to.ShortID()), finding.Say("Every config file, and the plugins, become as they were on %s.", to.CreatedAt))
}

// wholly lists the ways to go all the way back to a checkpoint: with pnpm where the packages differ, and
// without it if they differ only by extra ones.
func wholly(s scan.Subject, to *checkpoint.Checkpoint, keepSettings bool) ([]*Action, error) {
	baseline, err := to.Open(s.Setup)
	if err != nil {
		return nil, err
	}
	if to.SessionsRoot != "" && to.SessionsRoot != s.SessionRoot().Dir && slices.ContainsFunc(to.Files, checkpoint.Entry.IsOutsideHome) {
		return nil, fmt.Errorf("checkpoint %s holds logs from %s, which is not this profile's sessions folder", to.ShortID(), to.SessionsRoot)
	}
	build := func(installs bool) *Action {
		return restoreAll(s, to, restoration{installs: installs, keepSettings: keepSettings})
	}
	then, now := baseline.Manifest.Dependencies, s.Manifest.Dependencies
	lacking := slices.ContainsFunc(baseline.Manifest.DependencyNames(), func(name string) bool {
		installed := s.Local(name)
		if to.Packages == nil {
			return to.IsHealthy() && (installed == nil || now[name] != "" && now[name] != then[name])
		}
		version, had := to.Packages[name]
		return had && (installed == nil || installed.Version != version || now[name] != "" && now[name] != then[name])
	})
	switch {
	case to.Entry(s.Modules()) != nil || !baseline.Manifest.Sound():
	case lacking:
		return one(build(true)), nil
	case to.IsHealthy() && !maps.Equal(then, now):
		return []*Action{build(true), build(false)}, nil
	}
	return one(build(false)), nil
}

// Reset goes wholly back to the newest healthy checkpoint, if a boot of that passes.
func Reset(ctx context.Context, setup harness.Setup, profile string, options Options) (*Outcome, error) {
	return execute(ctx, setup, profile, options, func(r *run, ctx context.Context) (bool, error) {
		baseline := r.now.Baseline()
		if baseline == nil {
			r.out.Run.Error = finding.Say("There is no healthy checkpoint to go back to. Run recover without --reset.")
			return true, nil
		}
		actions, err := wholly(r.now.Subject, baseline.Checkpoint, true)
		if err != nil {
			return false, err
		}
		if !r.now.boot.Healthy() && len(baseline.Manifest.Dependencies) > 0 {
			// The same version of a package may still have lost files.
			actions = append(actions, restoreAll(r.now.Subject, baseline.Checkpoint, restoration{installs: true, afresh: true, keepSettings: true}))
		} else if actions[0] == nil {
			return true, nil
		}
		for _, action := range actions {
			if action != nil && r.Ask != nil {
				action.Risk = NeedsConfirmation
			}
		}
		return r.takeOne(ctx, actions, finding.Say("The Harness does not start with that checkpoint's files either. Run recover without --reset."))
	})
}

// takeOne takes the first of the actions after which a boot passes. failure says what it means if none does.
func (r *run) takeOne(ctx context.Context, actions []*Action, failure finding.Text) (keep bool, err error) {
	for _, action := range actions {
		if action == nil {
			continue
		}
		if action.Risk == NeedsConfirmation && !r.Yes && !r.DryRun && r.Ask == nil {
			r.out.Confirmation = append(r.out.Confirmation, action)
			break
		}
		taken, declined, err := r.attempt(ctx, action, func(next state) bool {
			if !next.boot.Healthy() {
				r.out.Found = append(r.out.Found, slices.DeleteFunc(slices.Clone(next.issues), func(f finding.Finding) bool { return f.Severity == finding.Info })...)
			}
			return next.boot.Healthy()
		})
		if taken || err != nil {
			return taken, err
		}
		if declined || ctx.Err() != nil {
			break
		}
	}
	switch r.out.Run.Error = failure; {
	case len(r.out.Confirmation) > 0:
		r.out.Run.Error = r.withoutConsent()
	case len(r.out.Run.Results) > 0:
		r.out.Run.Error = finding.Say("The packages that this needs could not be installed.")
	}
	return true, ctx.Err()
}

// RolledBack is the checkpoint that a rollback restored.
type RolledBack struct {
	*checkpoint.Checkpoint
	// UndoID holds the files as they were before. It is empty when they already matched.
	UndoID  string                `json:"undoCheckpointId,omitempty"`
	Changes []checkpoint.FileDiff `json:"changes"`
}

// Rollback restores the checkpoint with that id or prefix, byte for byte. It does not boot: the user may well want a broken state back.
func Rollback(ctx context.Context, setup harness.Setup, id string, online bool) (*RolledBack, error) {
	to, err := checkpoint.Find(setup.Home, id)
	if err != nil {
		return nil, err
	}
	unlock, _, err := Lock(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer unlock()
	actions, err := wholly(scan.NewSubject(setup.Load(to.Profile)), to, false)
	if err != nil {
		return nil, err
	}
	result, tx := &RolledBack{Checkpoint: to, Changes: []checkpoint.FileDiff{}}, transaction{setup: setup, profile: to.Profile, online: online}
	for _, action := range actions {
		if action == nil {
			return result, nil
		}
		if err = tx.apply(ctx, one(action)); err == nil {
			result.Changes = action.Changes
			if result.UndoID, err = tx.commit(); err != nil {
				return nil, err
			}
			return result, checkpoint.Prune(setup.Home, to.Profile)
		}
		if undoErr := tx.rollBack(); undoErr != nil || !errors.As(err, &installError{}) {
			return nil, errors.Join(err, undoErr)
		}
	}
	return nil, err
}
