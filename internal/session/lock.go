package session

import (
	"path/filepath"
	"slices"

	"dsh-doctor/internal/lang"
)

const lockName = "session.lock"

// ErrLocked means that a Harness has a session open for writing.
var ErrLocked = lang.Error("a Harness has this session open for writing; stop it, and run this again")

// LockFolders takes the Harness's own writer lock on the folder of each log, or none if one is held. It never waits.
// A lock file stays after release: writers lock its inode, so deleting it would let a second one in.
func LockFolders(logPaths []string) (release func(), err error) {
	var held []string
	var unlocks []func()
	release = func() {
		for _, unlock := range unlocks {
			unlock()
		}
		unlocks = nil
	}
	for _, path := range logPaths {
		path = filepath.Join(filepath.Dir(path), lockName)
		if slices.ContainsFunc(held, func(other string) bool { return inPlace(path, other) }) {
			continue
		}
		unlock, err := takeLock(path)
		if err != nil {
			release()
			return nil, lang.Errorf("%s: %w", filepath.Dir(path), err)
		}
		held, unlocks = append(held, path), append(unlocks, unlock)
	}
	return release, nil
}
