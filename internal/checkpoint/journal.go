package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"dsh-doctor/internal/disk"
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
	if json.Unmarshal(data, &journal) != nil || journal.CheckpointID == "" || journal.FormatVersion != FormatVersion {
		return nil, lang.Errorf("%s is damaged or from a newer dsh-doctor", JournalPath(home))
	}
	return &journal, nil
}

// Write stores the journal durably.
func (j *Journal) Write(home harness.Home) error { return WriteJSON(JournalPath(home), j) }

// CloseJournal ends the transaction.
func CloseJournal(home harness.Home) error { return os.Remove(JournalPath(home)) }
