package lab

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// T is the part of testing.TB that a Home needs, so that programs can use one too.
// Fatalf must not return.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	TempDir() string
	Cleanup(func())
}

// Home is a scratch user's machine. It inherits only PATH from the real one.
type Home struct {
	Root      string        // holds everything below
	User      string        // HOME
	Dir       string        // DSH_HOME, inside User
	Project   string        // where commands run, inside User
	Profile   string        // the web profile, which the first Add or Boot creates
	Env       []string      // the whole environment of every command
	BootLimit time.Duration // how long a silent Harness is waited for

	t T
}

// NewHome makes a machine with an empty DSH_HOME. It is removed at cleanup.
func NewHome(t T, in Install) *Home {
	t.Helper()
	h := &Home{t: t, BootLimit: 90 * time.Second}
	root, err := filepath.EvalSymlinks(t.TempDir())
	h.must(err)
	h.Root = root
	h.User = filepath.Join(root, "user")
	h.Dir = filepath.Join(h.User, "harness")
	h.Project = filepath.Join(h.User, "project")
	h.Profile = h.Path("profiles/web")
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{h.Dir, h.Project, tmp} {
		h.must(os.MkdirAll(dir, 0o755))
	}
	// Caches and pnpm's store follow HOME.
	h.Env = []string{
		pathWith(in.Bin), "HOME=" + h.User, "TMPDIR=" + tmp, "DSH_HOME=" + h.Dir, "LANG=C.UTF-8",
		"DSH_TELEMETRY_DISABLED=1", "BROWSER=true", "npm_config_offline=true", "pnpm_config_offline=true",
	}
	if runtime.GOOS == "windows" {
		h.Env = append(h.Env, "USERPROFILE="+h.User, "LOCALAPPDATA="+filepath.Join(h.User, "AppData", "Local"), "TMP="+tmp, "TEMP="+tmp)
	}
	return h
}

// Path is the absolute form of rel, a slash-separated path under DSH_HOME.
func (h *Home) Path(rel string) string {
	return filepath.Join(h.Dir, rel)
}

// Read returns the text of a file under DSH_HOME.
func (h *Home) Read(rel string) string {
	h.t.Helper()
	data, err := os.ReadFile(h.Path(rel))
	h.must(err)
	return string(data)
}

// Write replaces the text of a file under DSH_HOME. A new file gets its folders and mode 0600.
func (h *Home) Write(rel, text string) {
	h.t.Helper()
	h.must(writeFile(h.Path(rel), text))
}

// Append adds text to a file under DSH_HOME, which need not exist yet.
func (h *Home) Append(rel, text string) {
	h.t.Helper()
	if _, err := os.Stat(h.Path(rel)); err == nil {
		text = h.Read(rel) + text
	}
	h.Write(rel, text)
}

// Setenv sets a variable for every later command.
func (h *Home) Setenv(name, value string) {
	h.Env = slices.DeleteFunc(h.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	h.Env = append(h.Env, name+"="+value)
}

// Command prepares a program to run in the project folder. A bare name is looked up
// on this machine's PATH.
func (h *Home) Command(name string, args ...string) *exec.Cmd {
	h.t.Helper()
	cmd := exec.Command(h.lookPath(name), args...)
	cmd.Dir, cmd.Env = h.Project, slices.Clone(h.Env)
	return cmd
}

func (h *Home) lookPath(name string) string {
	h.t.Helper()
	if filepath.Base(name) != name {
		return name
	}
	for _, entry := range h.Env {
		if dirs, ok := strings.CutPrefix(entry, "PATH="); ok {
			for _, dir := range filepath.SplitList(dirs) {
				if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
					return path
				}
			}
		}
	}
	h.t.Fatalf("%s is not on the home's PATH", name)
	return ""
}

// Dsh runs a dsh command that must succeed, and returns all that it printed.
func (h *Home) Dsh(args ...string) string {
	h.t.Helper()
	out, err := h.Command("dsh", args...).CombinedOutput()
	if err != nil {
		h.t.Fatalf("dsh %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Snapshot maps each file under DSH_HOME to its mode and digest, and each link to its target.
func (h *Home) Snapshot() map[string]string {
	h.t.Helper()
	digests := map[string]string{}
	h.must(fs.WalkDir(os.DirFS(h.Dir), ".", func(rel string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			digests[rel], err = digest(h.Path(rel))
		}
		return err
	}))
	return digests
}

func digest(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return "-> " + target, err
	case !info.Mode().IsRegular(): // reading a pipe would block
		return info.Mode().String(), nil
	}
	data, err := os.ReadFile(path)
	return fmt.Sprintf("%v %x", info.Mode(), sha256.Sum256(data)), err
}

func (h *Home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("lab: %v", err)
	}
}
