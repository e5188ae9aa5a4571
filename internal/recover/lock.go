package recover

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/proc"
)

// Lock takes the home's write lock, and first finishes the rollback of a repair that was killed.
// undone is then the checkpoint that it went back to.
func Lock(ctx context.Context, setup harness.Setup) (unlock func(), undone *checkpoint.Checkpoint, err error) {
	if unlock, err = checkpoint.Lock(ctx, setup.Home); err != nil {
		return nil, nil, err
	}
	boot.RemoveAbandoned(setup.Home)
	if undone, err = finishInterrupted(setup); err != nil {
		unlock()
		return nil, nil, err
	}
	checkpoint.Tidy(setup.Home)
	_ = os.RemoveAll(installDir(setup.Home)) // the next install tries again, and reports
	return unlock, undone, nil
}

func finishInterrupted(setup harness.Setup) (saved *checkpoint.Checkpoint, err error) {
	journal, err := checkpoint.ReadJournal(setup.Home)
	if journal != nil {
		proc.EndOrphans(journal.Pid) // its pnpm may still be writing
		saved, err = journal.Checkpoint(setup.Home)
	} else if err == nil {
		return nil, nil
	}
	// Said once: a journal that can never be finished must not lock the user out of every command.
	if path := checkpoint.JournalPath(setup.Home); err != nil && !errors.As(err, new(*fs.PathError)) && os.Rename(path, path+".failed") == nil {
		return nil, lang.Errorf("cannot undo a repair that was interrupted, so its files stay as they are: %w; run the command again to go on", err)
	}
	if err == nil {
		// The user may have edited these files since the kill.
		err = putBack(setup, saved, journal.Touched, true)
	}
	if err == nil {
		err = checkpoint.CloseJournal(setup.Home)
	}
	if err != nil {
		return nil, lang.Errorf("cannot undo a repair that was interrupted: %w", err)
	}
	return saved, nil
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
