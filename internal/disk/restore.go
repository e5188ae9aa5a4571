package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxCompared is the largest file that is compared with its copy. A larger one is taken to differ.
const maxCompared = 64 << 20

// RestoreTree makes dst equal to the snapshot at src. It leaves alone what is equal already,
// so it can go on after a kill, and a folder that refused a change need not accept its undoing.
func RestoreTree(src, dst string) error {
	err := walk(dst, func(name string, entry fs.DirEntry) error {
		path := filepath.Join(dst, name)
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".dsh-doctor-") {
			return fs.SkipDir // RemoveTree keeps files that are in use there
		}
		if alike(filepath.Join(src, name), path) {
			return nil
		}
		if err := RemoveTree(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return clone(src, dst, keepExisting)
}

// keepExisting reports whether to exists. If it was made anew since the snapshot, it gets back the owner and mode of from.
func keepExisting(from, to string) bool {
	now, err := os.Lstat(to)
	if err != nil {
		return false
	}
	if then, err := os.Lstat(from); err == nil && !os.SameFile(then, now) {
		ownLike(then, to)
		if now.IsDir() && now.Mode()|0o700 != then.Mode() {
			_ = os.Chmod(to, then.Mode()) // not every volume has modes
		}
	}
	return true
}

// alike compares two files or links. Any two folders are alike.
func alike(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	switch {
	case firstErr != nil || secondErr != nil || first.Mode().Type() != second.Mode().Type():
		return false
	case IsLink(first.Mode()):
		one, _ := os.Readlink(a)
		other, err := os.Readlink(b)
		return err == nil && one == other
	case first.IsDir() || os.SameFile(first, second):
		return true
	case first.Mode() != second.Mode() || first.Size() != second.Size():
		return false
	}
	one, _ := Read(a, maxCompared)
	other, err := Read(b, maxCompared)
	return err == nil && bytes.Equal(one, other)
}
