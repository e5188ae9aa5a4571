package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"

	"dsh-doctor/internal/failpoint"
)

const (
	maxLinkHops = 40
	tempPattern = ".dsh-doctor-*.tmp"
)

// Write replaces a file atomically and durably. It never writes in place, because installed
// files are hard links into pnpm's store. A link stays a link and its target is replaced.
// An existing file keeps its permissions and, where we may give it away, its owner;
// mode is for a new file. Missing parents are made private.
func Write(path string, data []byte, mode fs.FileMode) error {
	return WriteIf(path, data, mode, func() error { return nil })
}

// WriteIf is Write, called off if check fails at the last moment before the file is replaced.
func WriteIf(path string, data []byte, mode fs.FileMode, check func() error) error {
	target, old, err := writeTarget(path)
	if err != nil {
		return err
	}
	dir := folderOf(target) + "."
	if err := MkdirPrivate(dir); err != nil {
		return err
	}
	if err := failpoint.At("write.create"); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, tempPattern)
	if err != nil {
		return err
	}
	if old != nil {
		mode = old.Mode()
		err = copyAccess(temp, target, old)
	} else {
		Adopt(temp.Name())
	}
	if err = errors.Join(err, failpoint.At("write.fill")); err == nil {
		_, err = temp.Write(data)
	}
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close(), failpoint.At("write.rename"), check()); err == nil {
		err = robustio.Rename(temp.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return errors.Join(failpoint.At("write.sync"), syncDir(dir))
}

// Remove deletes a file or link durably.
func Remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return errors.Join(failpoint.At("remove.sync"), syncDir(folderOf(path)+"."))
}

// RemoveTemps deletes what a Write to path, or to a file beside it, left when it was killed. No such Write may be under way.
func RemoveTemps(path string) {
	dir := folderOf(Destination(path))
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		if isTemp, _ := filepath.Match(tempPattern, entry.Name()); isTemp {
			_ = os.Remove(dir + entry.Name()) // one that stays does no harm
		}
	}
}

// Destination is the file that a Write to path replaces: path itself, or where its links lead.
func Destination(path string) string {
	if target, _, err := writeTarget(path); err == nil {
		return target
	}
	return path
}

// Beside is where a link at path leads, if it holds target.
func Beside(path, target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return folderOf(path) + target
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
		path = Beside(path, next)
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
