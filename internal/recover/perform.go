package recover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/session"
)

// perform makes a change on disk. check may call off that of a file's content, at the last moment.
func (c change) perform(check func() error) error {
	if err := c.announce(); err != nil {
		return err
	}
	switch {
	case c.as == checkpoint.ModeOnly:
		if info, err := os.Stat(c.path); err == nil && info.Mode().Perm() == c.mode {
			return nil // a change that was refused must not fail its own undoing
		}
		return os.Chmod(c.path, c.mode)
	case c.as == checkpoint.Tree && c.tree == "":
		return disk.RemoveTree(c.path)
	case c.as == checkpoint.Tree:
		return disk.RestoreTree(c.tree, c.path)
	case c.after != nil && c.link == "":
		if err := disk.WriteIf(c.path, c.after, c.mode, check); err != nil || !c.setsMode {
			return err
		}
		return os.Chmod(c.path, c.mode)
	}
	if err := check(); err != nil {
		return err
	}
	path := c.path
	if c.throughLink {
		path = disk.Destination(path)
	}
	if err := disk.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.link == "" {
		removeEmptySession(c.path)
		return nil
	}
	defer disk.Adopt(c.path)
	return disk.Link(c.link, c.path)
}

func (c change) announce() error {
	switch isLog := session.IsLogName(c.path); {
	case c.as == checkpoint.ModeOnly:
		return failpoint.At("apply.mode")
	case c.as == checkpoint.Tree:
		return failpoint.At("apply.tree")
	case c.link != "":
		return failpoint.At("apply.link")
	case isLog && c.after == nil:
		return failpoint.At("salvage.remove")
	case isLog:
		return failpoint.At("salvage.write")
	case c.after == nil:
		return failpoint.At("apply.remove")
	}
	return failpoint.At("apply.write")
}

// removeEmptySession takes away the folder of a log, if nothing is left in it.
func removeEmptySession(log string) {
	if folder, err := os.Lstat(filepath.Dir(log)); err == nil && folder.IsDir() && session.IsLogName(log) {
		_ = os.Remove(filepath.Dir(log)) // fails unless it is empty
	}
}
