package recover

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/session"
)

// Lock takes the home's write lock, and first finishes the rollback of a repair that was killed.
// undone is then the checkpoint that it went back to.
func Lock(ctx context.Context, setup harness.Setup) (unlock func(), undone *checkpoint.Checkpoint, err error) {
	if unlock, err = checkpoint.Lock(ctx, setup.Home); err != nil {
		return nil, nil, err
	}
	if undone, err = finishInterrupted(setup); err != nil {
		defer unlock()
		// Said once: a journal that can never be finished must not lock the user out of every command.
		passing := errors.As(err, new(*fs.PathError)) || errors.Is(err, errWriter) || errors.Is(err, session.ErrLocked)
		if journal := checkpoint.JournalPath(setup.Home); !passing && os.Rename(journal, journal+".failed") == nil {
			return nil, nil, lang.Errorf("cannot undo a repair that was interrupted, so its files stay as they are: %w; run the command again to go on", err)
		}
		return nil, nil, lang.Errorf("cannot undo a repair that was interrupted: %w", err)
	}
	return unlock, undone, nil
}

func finishInterrupted(setup harness.Setup) (*checkpoint.Checkpoint, error) {
	journal, err := checkpoint.ReadJournal(setup.Home)
	if journal == nil {
		return nil, err
	}
	saved, err := checkpoint.Find(setup.Home, journal.CheckpointID)
	if err != nil {
		return nil, err
	}
	// The user may have edited these files since the kill, so they are saved too.
	since, err := checkpoint.Create(setup.Load(saved.Profile), checkpoint.PreRepair)
	if err != nil {
		return nil, err
	}
	for _, e := range saved.Files {
		if e.Type == checkpoint.Content && slices.Contains(journal.Touched, e.RelativePath) {
			if err := since.Add(saved.Target(e), e.Type); err != nil {
				return nil, err
			}
		}
	}
	since.Pinned = true
	if err := since.Save(); err != nil {
		return nil, err
	}
	if err := putBack(setup.Home, saved, journal.Touched); err != nil {
		return nil, err
	}
	return saved, checkpoint.CloseJournal(setup.Home)
}

// SaveCheckpoint stores the profile's files as they are, and applies retention. The caller holds the lock.
// proved is the fingerprint of files that passed a boot, or empty; the checkpoint is healthy only if they are still the same.
func SaveCheckpoint(setup harness.Setup, profile, proved string) (*checkpoint.Checkpoint, error) {
	p := setup.Load(profile)
	frozen := harness.Draft{}
	for _, path := range checkpoint.ConfigFiles(p) {
		if file := p.Read(path); file.Err == nil {
			frozen[path] = append([]byte{}, file.Data...)
		} else if file.Missing() {
			frozen[path] = nil
		}
	}
	p, kind := p.After(frozen), checkpoint.Manual
	if checkpoint.Fingerprint(p) == proved {
		kind = checkpoint.Healthy
	}
	saved, err := checkpoint.Create(p, kind)
	if err != nil {
		return nil, err
	}
	return saved, checkpoint.Prune(setup.Home, profile)
}
