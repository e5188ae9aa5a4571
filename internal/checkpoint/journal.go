package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

// ErrBusy means that another Doctor is changing this home.
var ErrBusy = lang.Error("another dsh-doctor is working on this home; try again when it has finished")

const lockWait = 3 * time.Second

// Lock takes the home's one write lock. The system releases it if the process dies.
func Lock(ctx context.Context, home harness.Home) (unlock func(), err error) {
	if err := disk.MkdirPrivate(home.DoctorDir()); err != nil {
		return nil, err
	}
	lock := flock.New(home.DoctorDir("lock"))
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 50*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, err
	}
	disk.Adopt(lock.Path())
	return func() { _ = lock.Unlock() }, nil
}

// Journal exists from before a transaction's first write until it has been committed or rolled back.
type Journal struct {
	FormatVersion int    `json:"formatVersion"`
	Pid           int    `json:"pid"`
	Profile       string `json:"profile"`
	CheckpointID  string `json:"checkpointId"`
	// Touched names the checkpoint's entries that may have been changed, in order.
	Touched []string `json:"touched"`
}

// JournalPath is where the journal lives.
func JournalPath(home harness.Home) string { return home.DoctorDir("journal.json") }

// ReadJournal returns nil when no transaction is open.
func ReadJournal(home harness.Home) (*Journal, error) {
	data, err := disk.Read(JournalPath(home), harness.MaxConfigBytes)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) || !harness.Exists(JournalPath(home)) {
			return nil, nil
		}
		return nil, err
	}
	var journal Journal
	if json.Unmarshal(data, &journal) != nil || journal.CheckpointID == "" || journal.FormatVersion != FormatVersion || sealIsBroken(data) {
		return nil, damagedJournal(home)
	}
	return &journal, nil
}

func damagedJournal(home harness.Home) error {
	return lang.Errorf("%s is damaged or from a newer dsh-doctor", JournalPath(home))
}

// Checkpoint finds what undoes the transaction. It fails unless that is whole and has all that the journal names.
func (j *Journal) Checkpoint(home harness.Home) (*Checkpoint, error) {
	c, err := Find(home, j.CheckpointID)
	if err != nil {
		return nil, err
	}
	if c.ID != j.CheckpointID || len(j.Touched) == 0 || slices.ContainsFunc(j.Touched, func(name string) bool {
		return !slices.ContainsFunc(c.Files, func(e Entry) bool { return e.RelativePath == name })
	}) {
		return nil, damagedJournal(home)
	}
	return c, c.Verify()
}

// Write stores the journal durably.
func (j *Journal) Write(home harness.Home) error {
	if err := failpoint.At("journal.write"); err != nil {
		return err
	}
	return writeSealed(JournalPath(home), j)
}

// CloseJournal ends the transaction.
func CloseJournal(home harness.Home) error {
	if err := failpoint.At("journal.close"); err != nil {
		return err
	}
	return disk.Remove(JournalPath(home))
}
