package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"
)

const maxLinkHops = 40

// Write replaces a file atomically and durably. It never writes in place, because installed
// files are hard links into pnpm's store. A link stays a link and its target is replaced.
// An existing file keeps its permissions and, where we may give it away, its owner;
// mode is for a new file. Missing parents are made private.
func Write(path string, data []byte, mode fs.FileMode) error {
	target, old, err := writeTarget(path)
	if err != nil {
		return err
	}
	dir := folderOf(target) + "."
	if err := MkdirPrivate(dir); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".dsh-doctor-*.tmp")
	if err != nil {
		return err
	}
	if old != nil {
		mode = old.Mode()
		err = copyAccess(temp, target, old)
	}
	if err == nil {
		_, err = temp.Write(data)
	}
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return syncDir(dir)
}

// writeTarget follows links, dangling ones too. Its FileInfo is nil if the file does not exist yet.
func writeTarget(path string) (string, fs.FileInfo, error) {
	for range maxLinkHops {
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil, nil
		case err != nil || info.Mode().IsRegular():
			return path, info, err
		case !IsLink(info.Mode()):
			return "", nil, &fs.PathError{Op: "write", Path: path, Err: ErrNotRegular}
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(next) {
			next = folderOf(path) + next
		}
		path = next
	}
	return "", nil, &fs.PathError{Op: "write", Path: path, Err: syscall.ELOOP}
}

// folderOf is path less its last element. filepath.Dir would cancel a ".." against a linked folder.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir
}

// Writable reports, without writing, whether path may be written to or, if missing, be created.
func Writable(path string) bool {
	err := checkWriteAccess(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return Writable(parent)
	}
	return err == nil
}
