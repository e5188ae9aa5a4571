package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dsh-doctor/internal/disk"
)

func TestSavesAreSeenInAnyCase(t *testing.T) {
	home := filepath.Join(t.TempDir(), "我的 Home")
	patch := filepath.Join(home, "Patch.yml")
	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"its folder appears", func() error { return os.Mkdir(home, 0o700) }},
		{"it is written", func() error { return os.WriteFile(patch, []byte("a"), 0o600) }},
		{"it is saved by rename", func() error { return disk.Write(patch, []byte("b"), 0o600) }},
		{"it goes", func() error { return os.Remove(patch) }},
	} {
		w, err := New()
		must(t, err)
		_, _, err = w.Follow([]Target{{Path: strings.ToUpper(patch), Kinds: 2}})
		must(t, err)
		must(t, step.do())
		if kinds := w.Within(t.Context(), 20*time.Second); kinds != 2 {
			t.Errorf("%s: got kinds %d", step.name, kinds)
		}
		w.Close()
	}
}

func TestAFolderThatTakesTheNameOfAWatchedOneIsWatched(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "web")
	must(t, os.Mkdir(dir, 0o700))
	w, err := New()
	must(t, err)
	defer w.Close()
	targets := []Target{{Path: filepath.Join(dir, "patch"), Kinds: 2}}
	_, _, err = w.Follow(targets)
	must(t, err)
	must(t, os.Rename(dir, dir+".old"))
	must(t, os.Mkdir(dir, 0o700))
	if grew, _, err := w.Follow(targets); !grew || err != nil {
		t.Errorf("grew is %v, %v", grew, err)
	}
}
