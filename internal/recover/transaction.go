package recover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
)

// ErrStale means that a file changed between the scan and the repair.
var ErrStale = errors.New("a file changed while the repair was being planned, so nothing was written; run the command again")

// transaction changes the user's files so that all of it can be undone, after a kill too.
// Its first write saves a pre-repair checkpoint and opens the journal. The caller holds the lock.
type transaction struct {
	setup   harness.Setup
	profile string
	online  bool
	saved   *checkpoint.Checkpoint
	journal checkpoint.Journal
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
			if err := install(ctx, t.setup.Home.ProfileDir(t.profile), t.online); err != nil {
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
		for _, name := range []string{harness.ManifestName, harness.LockfileName, harness.WorkspaceName} {
			touched = append(touched, change{path: filepath.Join(dir, name)})
		}
	}
	if err := t.record(touched, pin); err != nil {
		return fmt.Errorf("cannot save the files before changing them: %w", err)
	}
	for _, c := range changes {
		if c.as != checkpoint.Content {
			continue
		}
		if file := t.setup.ReadUpTo(c.path, harness.MaxStorageBytes); file.Missing() != (c.before == nil) || string(file.Data) != string(c.before) {
			return ErrStale
		}
	}
	for _, c := range changes {
		if err := c.perform(); err != nil {
			return err
		}
	}
	return nil
}

// record saves what is about to change, and then names it in the journal.
func (t *transaction) record(changes []change, pin bool) error {
	if t.saved == nil {
		saved, err := checkpoint.Create(t.setup.Load(t.profile), checkpoint.PreRepair)
		if err != nil {
			return err
		}
		t.saved = saved
		t.journal = checkpoint.Journal{FormatVersion: checkpoint.FormatVersion, Pid: os.Getpid(), Profile: t.profile, CheckpointID: saved.ID}
	}
	for _, c := range changes {
		if err := t.saved.Add(c.path, c.as); err != nil {
			return err
		}
		if name := t.saved.Entry(c.path).RelativePath; !slices.Contains(t.journal.Touched, name) {
			t.journal.Touched = append(t.journal.Touched, name)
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
		if err := os.RemoveAll(c.path); err != nil || c.tree == "" {
			return err
		}
		return disk.CloneTree(c.tree, c.path)
	case c.after != nil:
		return disk.Write(c.path, c.after, c.mode)
	}
	if err := os.Remove(c.path); !errors.Is(err, fs.ErrNotExist) {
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
	if err := putBack(saved, t.journal.Touched); err != nil {
		return fmt.Errorf("cannot put the files back; the next run will try again from checkpoint %s: %w", saved.ShortID(), err)
	}
	if err := checkpoint.CloseJournal(t.setup.Home); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return saved.Remove()
}

func putBack(saved *checkpoint.Checkpoint, touched []string) error {
	changes, err := changesToRestore(saved, func(e checkpoint.Entry) bool { return slices.Contains(touched, e.RelativePath) })
	for _, c := range changes {
		if c.as != checkpoint.Content || !sameContent(c.before, c.after) {
			err = errors.Join(err, c.perform())
		}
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
		case !chosen(e) || e.Type == checkpoint.ModeOnly && !(e.Present && harness.Exists(c.path)):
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
