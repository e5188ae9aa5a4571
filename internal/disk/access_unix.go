//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// MkdirPrivate makes a folder and its missing parents, open to their owner alone.
// A folder that exists is left as it is.
func MkdirPrivate(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	path = strings.TrimRight(path, "/")
	if parent := folderOf(path); parent != "" {
		if err := MkdirPrivate(parent); err != nil {
			return err
		}
	}
	err := os.Mkdir(path, 0o700)
	if err == nil {
		Adopt(path)
	} else if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return nil
	} else if errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "mkdir", Path: path, Err: syscall.ENOTDIR}
	}
	return err
}

func copyAccess(to *os.File, _ string, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	// Only root may give a file away; anyone else becomes its owner.
	if err := to.Chown(int(owner.Uid), int(owner.Gid)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func checkWriteAccess(path string) error {
	return unix.Access(path, unix.W_OK)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some network and shared-folder file systems cannot sync a folder.
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
