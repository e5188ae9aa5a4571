//go:build unix

package disk

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestPipesNeverBlock(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "tree/file", "x")
	must(t, syscall.Mkfifo("tree/pipe", 0o600))
	_, readErr := Read("tree/pipe", 10)
	if writeErr := Write("tree/pipe", nil, 0o600); !errors.Is(readErr, ErrNotRegular) || !errors.Is(writeErr, ErrNotRegular) {
		t.Errorf("Read: %v; Write: %v", readErr, writeErr)
	}
	must(t, CloneTree("tree", "clone"))
	if digest(t, "tree") != digest(t, "clone") {
		t.Error("the clone differs")
	}
}

func TestWriteGoesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, MkdirPrivate("real/deep"))
	must(t, Link("real/deep", "alias"))
	must(t, Link("../dotfiles/file", "alias/link"))
	for _, content := range []string{"while dangling", "once there"} {
		put(t, "alias/link", content)
		wantContent(t, "real/dotfiles/file", content)
	}
	if !IsLink(lstat(t, "alias/link").Mode()) || lstat(t, "real/dotfiles").Mode().Perm() != 0o700 {
		t.Error("the link was replaced, or the new folder is not private")
	}
	must(t, Link("loop", "loop"))
	if err := Write("loop", nil, 0o600); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("writing to a loop: %v", err)
	}
}

func TestWriteKeepsModeAndOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("file", nil, 0o440))
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
		must(t, os.Chown("file", owner, owner))
	} else if Writable("file") {
		t.Error("a read-only file is reported writable")
	}
	put(t, "file", "new")
	info := lstat(t, "file")
	if uid := info.Sys().(*syscall.Stat_t).Uid; info.Mode() != 0o440 || int(uid) != owner {
		t.Errorf("mode %v, owner %d", info.Mode(), uid)
	}
}

func TestCloneRecreatesLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "tree/real/file", "x")
	must(t, Link("real", "tree/link"))
	must(t, Link("nowhere", "tree/dangling"))
	for src, dst := range map[string]string{"tree": "clone", "tree/link": "single"} {
		must(t, CloneTree(src, dst))
		if digest(t, src) != digest(t, dst) {
			t.Errorf("the clone of %s differs", src)
		}
	}
	if !IsLink(lstat(t, "clone/link").Mode()) || digest(t, "tree/link") == digest(t, "tree/dangling") {
		t.Error("a link was followed, or its target ignored")
	}
}
