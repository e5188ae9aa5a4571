//go:build unix

package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// takeLock leaves no file in a folder that only a Harness without locks has used.
func takeLock(path string) (unlock func(), err error) {
	flags := os.O_RDONLY | syscall.O_NONBLOCK
	logs, _ := LogsIn(filepath.Dir(path)) // opening the lock meets the same error
	if slices.ContainsFunc(logs, func(log string) bool { return GenerationOf(log) >= firstLater }) {
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !stillAt(file, path) {
		err = ErrLocked
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return func() { file.Close() }, nil
}

// stillAt is false for a file that was replaced after it was opened, whose lock keeps nobody out.
func stillAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	current, err := os.Stat(path)
	return err == nil && os.SameFile(opened, current)
}
