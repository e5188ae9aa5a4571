package recover

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/session"
)

// ErrStale means that a file changed between the scan and the repair.
var ErrStale = lang.Error("a file changed while the repair was being planned, so the repair was called off; run the command again")

// transaction changes the user's files so that all of it can be undone, after a kill too.
// Its first write saves a pre-repair checkpoint and opens the journal. The caller holds the lock.
type transaction struct {
	setup   harness.Setup
	profile string
	online  bool
	saved   *checkpoint.Checkpoint
	journal checkpoint.Journal
	// wrote holds the content last written to each file that pnpm does not write too.
	wrote map[string][]byte
}

// apply carries out actions. Successive edits of one file become one write, so that a running Harness never sees a half-way state.
func (t *transaction) apply(ctx context.Context, actions []*Action) error {
	var pending []change
	for i, action := range actions {
		for _, c := range action.changes {
			if earlier := slices.IndexFunc(pending, func(p change) bool { return p.path == c.path && p.as == c.as }); earlier >= 0 {
				c.before, c.mode = pending[earlier].before, max(c.mode, pending[earlier].mode)
				pending[earlier] = c
			} else {
				pending = append(pending, c)
			}
		}
		if !action.installs && i < len(actions)-1 {
			continue
		}
		if err := t.write(pending, slices.ContainsFunc(actions[:i+1], func(a *Action) bool { return a.setsAside }), action.installs); err != nil {
			return err
		}
		if pending = nil; action.installs {
			if err := install(ctx, scan.NewSubject(t.setup.Load(t.profile)), t.online); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) write(changes []change, pin, beforeInstall bool) error {
	touched := slices.Clone(changes)
	if dir := t.setup.Home.ProfileDir(t.profile); beforeInstall {
		// pnpm changes these. The whole of node_modules is saved ahead of any part of it.
		touched = slices.Insert(touched, 0, change{path: filepath.Join(dir, harness.ModulesName), as: checkpoint.Tree})
		for _, name := range pnpmFiles {
			touched = append(touched, change{path: filepath.Join(dir, name)})
		}
	}
	release, err := guardLogs(t.setup.Home, changes)
	if err != nil {
		return err
	}
	defer release()
	if err := t.record(touched, pin); err != nil {
		return lang.Errorf("cannot save the files before changing them: %w", err)
	}
	for _, c := range changes {
		if _, known := t.wrote[c.path]; c.as == checkpoint.Content && !known {
			t.wrote[c.path] = c.before
		}
	}
	if slices.ContainsFunc(changes, func(c change) bool { return c.as == checkpoint.Content && !t.holds(c.path, c.before) }) {
		return ErrStale
	}
	for _, c := range changes {
		if err := c.perform(); err != nil {
			return err
		}
		if c.as == checkpoint.Content {
			t.wrote[c.path] = c.after
		}
	}
	for _, c := range touched {
		if beforeInstall && slices.Contains(pnpmFiles, filepath.Base(c.path)) {
			delete(t.wrote, c.path)
		}
	}
	return nil
}

var pnpmFiles = []string{harness.ManifestName, harness.LockfileName, harness.WorkspaceName}

// guardLogs keeps a Harness from the logs among the changes: by its own lock where it has one, and otherwise by refusing while one runs.
func guardLogs(home harness.Home, changes []change) (release func(), err error) {
	var logs []string
	for _, c := range changes {
		if session.IsLogName(c.path) {
			logs = append(logs, c.path)
		}
	}
	if logs == nil {
		return func() {}, nil
	}
	if err := refuseWhileWritten(home); err != nil {
		return nil, err
	}
	return session.LockFolders(logs)
}

func (t *transaction) holds(path string, content []byte) bool {
	file := t.setup.ReadUpTo(path, harness.MaxStorageBytes)
	return file.Missing() == (content == nil) && bytes.Equal(file.Data, content)
}

// record saves what is about to change, and then names it in the journal.
func (t *transaction) record(changes []change, pin bool) error {
	if t.saved == nil {
		saved, err := checkpoint.Create(t.setup.Load(t.profile), checkpoint.PreRepair)
		if err != nil {
			return err
		}
		t.saved, t.wrote = saved, map[string][]byte{}
		t.journal = checkpoint.Journal{FormatVersion: checkpoint.FormatVersion, Pid: os.Getpid(), Profile: t.profile, CheckpointID: saved.ID}
	}
	for _, c := range changes {
		if entry := t.saved.Entry(c.path); entry != nil && !entry.Touched {
			t.saved.Drop(c.path) // the user may have saved it since the transaction began
		}
		if err := t.saved.Add(c.path, c.as); err != nil {
			return err
		}
		if entry := t.saved.Entry(c.path); !entry.Touched {
			entry.Touched, t.journal.Touched = true, append(t.journal.Touched, entry.RelativePath)
		}
	}
	t.saved.Pinned = t.saved.Pinned || pin
	if err := t.saved.Save(); err != nil {
		return err
	}
	return t.journal.Write(t.setup.Home)
}

func (c change) perform() error {
	switch {
	case c.as == checkpoint.ModeOnly:
		return os.Chmod(c.path, c.mode)
	case c.as == checkpoint.Tree:
		if err := disk.RemoveTree(c.path); err != nil || c.tree == "" {
			return err
		}
		return disk.CloneTree(c.tree, c.path)
	case c.after != nil:
		return disk.Write(c.path, c.after, c.mode)
	}
	if err := os.Remove(c.path); !errors.Is(err, fs.ErrNotExist) {
		if session.IsLogName(c.path) {
			_ = os.Remove(filepath.Dir(c.path)) // succeeds only for a session's folder that is now empty
		}
		return err
	}
	return nil
}

// commit returns the id of the checkpoint that undoes the transaction, or "" if it wrote nothing.
func (t *transaction) commit() (string, error) {
	if t.saved == nil {
		return "", nil
	}
	id := t.saved.ID
	t.saved = nil
	return id, checkpoint.CloseJournal(t.setup.Home)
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
	if err := putBack(t.setup.Home, saved, touched); err != nil {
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

func putBack(home harness.Home, saved *checkpoint.Checkpoint, touched []string) error {
	changes, err := changesToRestore(saved, func(e checkpoint.Entry) bool { return slices.Contains(touched, e.RelativePath) })
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, change.isIdle)
	release, err := guardLogs(home, changes)
	if err != nil {
		return err
	}
	defer release()
	for _, c := range changes {
		err = errors.Join(err, c.perform())
	}
	return err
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
			if now, err := disk.Read(c.path, harness.MaxStorageBytes); err == nil {
				c.before = append([]byte{}, now...)
			}
		}
		changes = append(changes, c)
	}
	return changes, nil
}
