package recover

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

// abort rolls back after cause, which may be nil. An interruption is reported as one only if it left nothing half done.
func (t *transaction) abort(cause error) (undone bool, err error) {
	if err = t.rollBack(); err != nil && errors.Is(cause, context.Canceled) {
		return false, err
	}
	return err == nil, errors.Join(cause, err)
}

// rollBack puts every touched path back. The transaction can then be used afresh.
func (t *transaction) rollBack() error {
	if t.saved == nil {
		return nil
	}
	saved := t.saved
	t.saved = nil
	// A file that is not as we left it has been saved by the user since, and their edit wins.
	touched, whole := slices.Clone(t.journal.Touched), true
	for path, content := range t.wrote {
		if !t.holds(path, content) {
			touched, whole = slices.DeleteFunc(touched, func(name string) bool { return name == saved.Entry(path).RelativePath }), false
		}
	}
	// Where pnpm may have written it instead, the file goes back, and the edit is kept.
	doubtful := false
	for path, content := range t.lent {
		doubtful = doubtful || !t.holds(path, content)
	}
	if err := putBack(t.setup, saved, touched, doubtful); err != nil {
		return lang.Errorf("cannot put the files back; the next run will try again from checkpoint %s: %w", saved.ShortID(), err)
	}
	if err := checkpoint.CloseJournal(t.setup.Home); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !whole {
		return nil
	}
	return saved.Remove()
}

// putBack restores the touched entries. With keepPresent, the files that it replaces are saved first.
func putBack(setup harness.Setup, saved *checkpoint.Checkpoint, touched []string, keepPresent bool) error {
	if err := failpoint.At("undo.begin"); err != nil {
		return err
	}
	changes, err := changesToRestore(saved, func(e checkpoint.Entry) bool { return slices.Contains(touched, e.RelativePath) })
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.as == checkpoint.Content {
			disk.RemoveTemps(c.path)
		}
		if c.isIdle() {
			removeEmptySession(c.path)
		}
	}
	changes = slices.DeleteFunc(changes, change.isIdle)
	release, err := guardLogs(setup.Home, changes)
	if err != nil {
		return err
	}
	defer release()
	if keepPresent {
		if err := setAside(setup.Load(saved.Profile), changes); err != nil {
			return err
		}
	}
	for _, c := range changes {
		err = errors.Join(err, c.perform(func() error { return nil }))
	}
	return err
}

// setAside pins a checkpoint of the files that the changes will replace, if there are any.
func setAside(p *harness.Profile, changes []change) error {
	files := slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		info, err := os.Stat(c.path)
		return c.as != checkpoint.Content && (c.as != checkpoint.Tree || err != nil || !info.Mode().IsRegular())
	})
	if len(files) == 0 {
		return nil
	}
	if err := failpoint.At("undo.set-aside"); err != nil {
		return err
	}
	present, err := checkpoint.Create(p, checkpoint.PreRepair)
	if err != nil {
		return err
	}
	for _, c := range files {
		err = errors.Join(err, present.Add(c.path, checkpoint.Content))
	}
	if present.Pinned = true; err == nil {
		err = present.Save()
	}
	if err != nil {
		return errors.Join(err, present.Remove())
	}
	if p.Tell != nil {
		p.Tell(finding.Say("A repair that did not finish is being undone. The files as they were just now, with any edit of yours, are in checkpoint %s.", present.ShortID()))
	}
	return nil
}

// changesToRestore lists what brings the chosen entries back, the last saved first, as a later tree may lie inside an earlier one.
func changesToRestore(from *checkpoint.Checkpoint, chosen func(checkpoint.Entry) bool) (changes []change, err error) {
	if err := from.Verify(); err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(from.Files) {
		c := change{path: from.Target(e), as: e.Type, mode: e.Mode}
		if c.mode == 0 {
			c.mode = 0o600
		}
		switch {
		case !chosen(e) || e.Type == checkpoint.ModeOnly && (!e.Present || !harness.Exists(c.path)):
			continue
		case e.Type == checkpoint.Tree && e.Present:
			c.tree = from.Stored(e)
		case e.Type == checkpoint.Content:
			if c.after, err = from.Read(e); err != nil {
				return nil, err
			}
			c.before = contentOf(c.path)
			info, err := os.Stat(c.path)
			c.setsMode = e.Touched && e.Present && err == nil && info.Mode().Perm() != c.mode
			c.restoreLink(e)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// restoreLink keeps a file that was a link one. A link that a repair took away comes back only if its
// target still holds the saved content: a later edit there is in no checkpoint.
func (c *change) restoreLink(e checkpoint.Entry) {
	if e.Link == "" {
		return
	}
	now, err := os.Readlink(c.path)
	c.throughLink = now == e.Link
	if behind := contentOf(disk.Beside(c.path, e.Link)); err != nil && e.Touched && (behind != nil) == e.Present && bytes.Equal(behind, c.after) {
		c.link = e.Link
	}
}

// contentOf is nil for a file that cannot be read.
func contentOf(path string) []byte {
	data, err := disk.Read(path, harness.MaxStorageBytes)
	if err != nil {
		return nil
	}
	return append([]byte{}, data...)
}
