package recover

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/session"
)

// restoration is a way to go back to a checkpoint. afresh installs into an empty node_modules.
type restoration struct{ installs, afresh, keepSettings bool }

// restoreAll brings back every entry of a checkpoint that has been verified.
func restoreAll(s scan.Subject, to *checkpoint.Checkpoint, how restoration) *Action {
	changes, err := changesToRestore(to, to.Restores)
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
		return nil, lang.Errorf("checkpoint %s holds logs from %s, which is not this profile's sessions folder", to.ShortID(), to.SessionsRoot)
	}
	for _, e := range to.Files {
		path := to.Target(e)
		if !session.IsLogName(path) || e.Present {
			continue
		}
		if beside, _ := session.LogsIn(filepath.Dir(path)); slices.ContainsFunc(beside, func(other string) bool {
			return to.Entry(other) == nil && session.GenerationOf(other) > session.GenerationOf(path)
		}) {
			return nil, lang.Errorf("the Harness has since continued %s in a newer file, so going back would split that session in two", filepath.Dir(path))
		}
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
	switch manifest := to.Entry(s.Manifest.File.Path); {
	case to.Entry(s.Modules()) != nil || manifest == nil || !to.Restores(*manifest) || !baseline.Manifest.Sound():
	case lacking:
		return one(build(true)), nil
	case to.IsHealthy() && !maps.Equal(then, now):
		return []*Action{build(true), build(false)}, nil
	}
	return one(build(false)), nil
}

// PlanRollback returns the action that Rollback would try first, or none if nothing differs.
func PlanRollback(setup harness.Setup, to *checkpoint.Checkpoint) ([]*Action, error) {
	actions, err := wholly(scan.NewSubject(setup.Load(to.Profile)), to, false)
	if err != nil || actions[0] == nil {
		return nil, err
	}
	return actions[:1], nil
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
			return result, afterCommit(result.UndoID, checkpoint.Prune(setup.Home, to.Profile))
		}
		if undone, err := tx.abort(err); !undone || !errors.As(err, &installError{}) {
			return nil, err
		}
	}
	return nil, err
}
