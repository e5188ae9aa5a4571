package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

const inUseName = ".dsh-doctor-in-use"

// RemoveTree removes a folder, file or link, even if a program is running from it, as the Doctor does from
// its plugin. Windows lets such a file or a loaded addon be moved but not deleted, so it waits beside path for the next call.
func RemoveTree(path string) error {
	aside := filepath.Join(filepath.Dir(path), inUseName)
	_ = os.RemoveAll(aside) // what is still in use stays
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(left string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			_ = errors.Join(os.MkdirAll(aside, 0o700), os.Rename(left, filepath.Join(aside, rand.Text()))) // the removal names what could not move
		}
		return nil
	})
	_ = os.Remove(aside) // succeeds only if nothing moved
	return robustio.RemoveAll(path)
}
