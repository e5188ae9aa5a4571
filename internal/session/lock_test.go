package session_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/session"
)

func TestAHeldLockRefusesAndReleasesTheOthers(t *testing.T) {
	dir := t.TempDir()
	free, busy := filepath.Join(dir, "free", "session.v2.jsonl"), filepath.Join(dir, "busy", "session.v4.jsonl.zstd")
	put(t, free, nil)
	put(t, busy, nil)
	stopWriter, err := session.LockFolders([]string{busy})
	must(t, err)
	if _, err := session.LockFolders([]string{free, busy}); !errors.Is(err, session.ErrLocked) {
		t.Fatalf("got %v", err)
	}
	stopWriter()
	release, err := session.LockFolders([]string{free, busy})
	must(t, err)
	release()
}

func TestOneFolderIsLockedOnce(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "s", "session.v4.jsonl"), nil)
	must(t, disk.Link(filepath.Join(dir, "s"), filepath.Join(dir, "alias")))
	release, err := session.LockFolders([]string{
		filepath.Join(dir, "s", "session.v4.jsonl"), filepath.Join(dir, "s", "session.jsonl"), filepath.Join(dir, "alias", "session.v4.jsonl"),
	})
	must(t, err)
	release()
}

func TestLockFilesStayAndAppearOnlyBesideLaterLogs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the lock is no file")
	}
	for present, locks := range map[string]bool{"session.v3.jsonl": true, "session.lock": true, "session.jsonl": false, "": false} {
		folder := filepath.Join(t.TempDir(), "s")
		if present != "" {
			put(t, filepath.Join(folder, present), nil)
		}
		logs := []string{filepath.Join(folder, "session.jsonl")}
		release, err := session.LockFolders(logs)
		must(t, err)
		_, second := session.LockFolders(logs)
		release()
		if _, err := os.Stat(filepath.Join(folder, "session.lock")); (err == nil) != locks || errors.Is(second, session.ErrLocked) != locks {
			t.Errorf("beside %q: the file: %v; a second lock: %v", present, err, second)
		}
	}
}

func TestCacheRecord(t *testing.T) {
	for id, want := range map[string]string{
		"session-1a_B": filepath.Join("storages", "session_projcache", "sessions", "session-1a_B.json"),
		"":             "", "../../workspace": "", `a\b`: "", "a.b": "", "会话": "",
	} {
		if got := session.CacheRecord("storages", id); got != want {
			t.Errorf("%q: got %q", id, got)
		}
	}
}
