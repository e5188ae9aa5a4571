package watch

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each step is judged by a watcher of its own, so that no earlier event can stand in for it.
func TestEachStepOnTheWayToAFileIsSeen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and watch_windows_test.go has its steps")
	}
	root := t.TempDir()
	at := func(rel string) string { return filepath.Join(root, rel) }
	must(t, os.Mkdir(at("repo"), 0o755))
	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"its folders appear", func() error { return os.MkdirAll(at("home/web"), 0o755) }},
		{"it becomes a link to nothing", func() error { return os.Symlink("../../repo/real", at("home/web/patch")) }},
		{"the link's file appears", func() error { return os.WriteFile(at("repo/real"), []byte("a"), 0o644) }},
		{"its mode changes", func() error { return os.Chmod(at("repo/real"), 0o600) }},
		{"the link's folder moves", func() error { return os.Rename(at("repo"), at("away")) }},
		{"that becomes a link to itself", func() error { return os.Symlink("repo", at("repo")) }},
		{"its folders go", func() error { return os.RemoveAll(at("home")) }},
	} {
		w, err := New()
		must(t, err)
		_, _, err = w.Follow([]Target{{Path: at("home/web/patch"), Kinds: 2}})
		must(t, err)
		must(t, step.do())
		if kinds := w.Within(t.Context(), 20*time.Second); kinds != 2 {
			t.Errorf("%s: got kinds %d", step.name, kinds)
		}
		w.Close()
	}
}

func TestNeighboursAreIgnoredAndLostEventsAreNot(t *testing.T) {
	root := t.TempDir()
	w, err := New()
	must(t, err)
	defer w.Close()
	targets := []Target{{Path: filepath.Join(root, "a"), Kinds: 1}, {Path: filepath.Join(root, "b"), Kinds: 2}}
	for _, want := range []bool{true, false} {
		if grew, _, err := w.Follow(targets); grew != want || err != nil {
			t.Fatalf("grew is %v, want %v (%v)", grew, want, err)
		}
	}
	must(t, os.WriteFile(filepath.Join(root, ".a.swp"), nil, 0o644))
	must(t, os.Mkdir(filepath.Join(root, "b"), 0o755))
	if kinds := w.Within(t.Context(), 20*time.Second); kinds != 2 {
		t.Errorf("got kinds %d, want those of b alone", kinds)
	}
	w.system.Errors <- fsnotify.ErrEventOverflow
	if kinds := w.Within(t.Context(), 20*time.Second); kinds != Unknown {
		t.Errorf("an overflow gave kinds %d", kinds)
	}
	if said := explain(syscall.ENOSPC).Error(); !strings.Contains(said, "max_user_watches") {
		t.Errorf("the limit is not named: %s", said)
	}
}
