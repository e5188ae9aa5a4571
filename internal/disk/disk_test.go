package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, Write(path, []byte(content), 0o644))
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := Read(path, int64(len(want))); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func lstat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func digest(t *testing.T, path string) string {
	t.Helper()
	sum, err := TreeDigest(path)
	must(t, err)
	return sum
}

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "empty", "")
	put(t, "配置/five", "12345")
	wantContent(t, "empty", "")
	wantContent(t, "配置/five", "12345")
	for path, want := range map[string]error{"配置/five": ErrTooLarge, "配置": ErrNotRegular, "absent": fs.ErrNotExist} {
		if _, err := Read(path, 4); !errors.Is(err, want) {
			t.Errorf("Read(%s) = %v, want %v", path, err, want)
		}
	}
}

func TestWriteSparesHardLinksAndLeavesNoLitter(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "store", "old")
	must(t, os.Link("store", "installed"))
	put(t, "installed", "new")
	wantContent(t, "store", "old")
	wantContent(t, "installed", "new")
	if err := Write(".", nil, 0o600); !errors.Is(err, ErrNotRegular) {
		t.Errorf("writing over a folder: %v", err)
	}
	if !Writable("store") || !Writable(".") || !Writable("not/yet") {
		t.Error("a writable path is reported unwritable")
	}
	if names, _ := filepath.Glob("*"); len(names) != 2 {
		t.Errorf("the folder holds %v", names)
	}
}

func TestCloneSurvivesChangesToTheOriginal(t *testing.T) {
	t.Chdir(t.TempDir())
	state := []string{".modules.yaml", ".pnpm/lock.yaml"}
	for _, name := range append(state, ".pnpm/a/index.js") {
		put(t, "modules/"+name, name)
	}
	before := digest(t, "modules")
	must(t, CloneTree("modules", "saved/modules"))
	must(t, CloneTree("modules/.pnpm/a/index.js", "saved/file"))
	wantContent(t, "saved/file", ".pnpm/a/index.js")
	if !os.SameFile(lstat(t, "modules/.pnpm/a/index.js"), lstat(t, "saved/modules/.pnpm/a/index.js")) {
		t.Error("a package file was copied, not linked")
	}
	for _, name := range state {
		must(t, os.WriteFile("modules/"+name, []byte("rewritten"), 0o600))
	}
	for _, name := range state {
		wantContent(t, "saved/modules/"+name, name)
	}
	must(t, os.Remove("modules/.pnpm/a/index.js"))
	if digest(t, "saved/modules") != before || digest(t, "modules") == before {
		t.Error("the clone should keep the digest that the original lost")
	}
	if CloneTree("modules", "saved/modules") == nil || CloneTree("modules", "modules/a/b") == nil {
		t.Error("cloned over an existing tree, or into itself")
	}
}

func TestDigestSeesNamesAndTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "file/a", "")
	put(t, "renamed/b", "")
	must(t, MkdirPrivate("folder/a"))
	if sum := digest(t, "file"); sum == digest(t, "renamed") || sum == digest(t, "folder") {
		t.Error("different trees share a digest")
	}
	if _, err := TreeDigest("absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("digest of nothing: %v", err)
	}
}
