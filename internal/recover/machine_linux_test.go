package recover

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
)

const (
	linkedPatch   = "profiles/web/cordis.patch.yml"
	danglingPatch = "cordis.patch.yml"
	linkedStore   = "storages/linked.json"
	plainStore    = "storages/plain.json"
	settings      = "settings.yaml"
	manifest      = "profiles/web/package.json"
	modules       = "profiles/web/node_modules"

	// sessionsRow stands in for the Harness, whose own patch has it.
	sessionsRow = "[{insert: [{id: session-persistence-jsonl}]}]"

	// plainUser owns the machine and runs the subject, when the tests run as root.
	plainUser = 54321
)

// standInPnpm changes what pnpm changes, in as many ways. $AFTER_INSTALL is how it ends.
const standInPnpm = `#!/bin/sh -e
case $PWD in */install) mkdir -p node_modules/extra; echo '{"version":"1.0.0"}' >node_modules/extra/package.json; exit; esac
echo 'lockfileVersion: new' >node_modules/lock.tmp; mv node_modules/lock.tmp pnpm-lock.yaml
echo new >node_modules/.modules.yaml
rm -rf node_modules/.bin
mkdir -p node_modules/notes
echo '{"version":"1.0.1"}' >node_modules/notes/package.json
eval "$AFTER_INSTALL"
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var subjectBinary = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), "subject") // go test removes this folder
	if out, err := exec.Command("go", "test", "-c", "-vet=off", "-tags=failpoints", "-o", path).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

// machine is a folder with a home, the user's dotfiles and a temporary folder.
type machine struct {
	t         *testing.T
	root, bin string
	env       []string
	asRoot    bool
}

// openFolder can be entered by another user, unlike t.TempDir.
func openFolder(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "crash-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}

// inMemory spares thousands of runs the wait for a disk, which a kill cannot tell from memory.
const inMemory = "/dev/shm"

func newMachine(t *testing.T) machine {
	if testing.Short() {
		t.Skip("builds and kills processes")
	}
	m := machine{t: t, root: openFolder(t, inMemory), bin: openFolder(t, "")}
	subject, err := subjectBinary()
	must(t, err)
	m.sh("cp", subject, m.bin)
	// Not written by us: a file that any fork still holds open cannot be run.
	m.sh("sh", "-c", `printf %s "$1" >"$0/pnpm"; chmod 755 "$0"/*`, m.bin, standInPnpm)

	for rel, text := range map[string]string{
		"../dotfiles/patch.yml": sessionsRow + " # 我的\r\n", "../dotfiles/store.json": "{", "../tmp/other": "", "../sessions/other": "", plainStore: "{{",
		settings: "theme: dark\n", harness.CredentialsName: "KEY: x\n", "profiles/web/pnpm-lock.yaml": "lockfileVersion: old\n",
		manifest: `{"dependencies":{"notes":"^1.0.0","clock":"1.0.0"}}`, modules + "/.modules.yaml": "old\n",
		modules + "/notes/package.json": `{"version":"1.0.0"}`, modules + "/notes/lib/index.js": "half", modules + "/clock/package.json": `{"version":"1.0.0"}`,
	} {
		m.write(rel, text)
	}
	for rel, target := range map[string]string{
		linkedPatch: "../../../dotfiles/patch.yml", danglingPatch: "../dotfiles/later.yml", linkedStore: "../../dotfiles/store.json",
		"sessions": "../sessions", modules + "/.bin/notes": "../notes/lib/index.js",
	} {
		must(t, os.MkdirAll(filepath.Dir(m.path(rel)), 0o755))
		must(t, os.Symlink(target, m.path(rel)))
	}
	must(t, os.Link(m.path(modules+"/notes/lib/index.js"), m.path("../dotfiles/as-in-the-store.js")))
	must(t, os.Chmod(m.path(modules+"/notes/lib"), 0o775))
	m.plantLogs()
	for i := range checkpoint.Kept { // so that retention has work to do
		m.write("settings.json", fmt.Sprint(i))
		_, err := checkpoint.Create(harness.Setup{Home: m.home()}.Load("web"), checkpoint.Manual)
		must(t, err)
	}
	m.giveToUser()
	return m
}

// plantLogs leaves one log to be rewritten, and one to be moved to a new folder.
func (m machine) plantLogs() {
	root := session.Root{Dir: m.path("sessions")}
	garbled, misplaced := lab.NewSessionLog(1, 2000, "/work"), lab.NewSessionLog(2, 2000, "/work")
	garbled.Frames = slices.Insert(garbled.Frames, 2, []string{"not JSON"})
	for path, log := range map[string]lab.SessionLog{
		session.PathFor(root, garbled.Header.ID, "/work"): garbled, session.PathFor(root, "renamed", "/work"): misplaced,
	} {
		must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(m.t, os.WriteFile(path, log.Bytes(), 0o600))
	}
}

func (m machine) home() harness.Home     { return harness.Home(filepath.Join(m.root, "家 home")) }
func (m machine) path(rel string) string { return m.home().Path(rel) }

func (m machine) sh(name string, args ...string) {
	m.t.Helper()
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", name, err, out)
	}
}

func (m machine) write(rel, text string) {
	must(m.t, os.MkdirAll(filepath.Dir(m.path(rel)), 0o755))
	must(m.t, os.WriteFile(m.path(rel), []byte(text), 0o640))
}

func (m machine) read(rel string) string {
	data, _ := os.ReadFile(m.path(rel))
	return string(data)
}

func (m machine) giveToUser() {
	if os.Geteuid() == 0 {
		m.sh("chown", "-hR", fmt.Sprintf("%d:%[1]d", plainUser), m.root)
	}
}

func (m machine) copy(t *testing.T) machine { return m.copyTo(t, openFolder(t, inMemory)) }

func (m machine) copyTo(t *testing.T, root string) machine {
	from := m.root
	m.t, m.root = t, root
	m.sh("cp", "-a", from+"/.", root)
	return m
}

func (m machine) afterInstall(script string) machine {
	m.env = []string{"AFTER_INSTALL=" + script}
	return m
}

// running is the subject at work.
type running struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Scanner
	stderr bytes.Buffer
	steps  []string
}

func (m machine) start(j job) *running {
	encoded, err := json.Marshal(j)
	must(m.t, err)
	r := &running{Cmd: exec.CommandContext(m.t.Context(), filepath.Join(m.bin, "subject"))}
	r.Dir, r.Stderr = m.root, &r.stderr
	r.Env = append([]string{jobVariable + "=" + string(encoded), "DSH_HOME=" + string(m.home()), "TMPDIR=" + m.path("../tmp"), "PATH=" + m.bin + ":/usr/bin:/bin"}, m.env...)
	if os.Geteuid() == 0 && !m.asRoot {
		r.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: plainUser, Gid: plainUser}}
	}
	r.stdin, err = r.StdinPipe()
	must(m.t, err)
	stdout, err := r.StdoutPipe()
	must(m.t, err)
	r.stdout = bufio.NewScanner(stdout)
	must(m.t, r.Start())
	return r
}

// reach returns once the subject has come to the step with that number, or has ended.
func (r *running) reach(step int) *running {
	for len(r.steps) < step && r.stdout.Scan() {
		r.steps = append(r.steps, r.stdout.Text())
	}
	return r
}

func (r *running) finish() *running {
	r.stdin.Close()
	_ = r.reach(1 << 30).Wait()
	return r
}

func (r *running) succeeded() bool { return r.ProcessState.Success() }
func (r *running) killed() bool    { return r.ProcessState.ExitCode() == -1 }

func (m machine) run(j job) *running { return m.start(j).finish() }

func (m machine) succeed(j job) *running {
	m.t.Helper()
	r := m.run(j)
	if !r.succeeded() {
		m.t.Fatalf("%s: %v: %s", j.Task, r.ProcessState, &r.stderr)
	}
	return r
}

// picture maps each path on the machine to its type, mode, owner and content.
type picture map[string]string

// picture leaves out the Doctor's own folder, except for what must not be left there.
func (m machine) picture() picture {
	p := picture{}
	must(m.t, filepath.Walk(m.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == m.root {
			return err
		}
		owner := info.Sys().(*syscall.Stat_t)
		if rel, inside := harness.Within(m.home().DoctorDir(), path); inside || path == m.home().DoctorDir() {
			isCheckpoint, _ := filepath.Match("checkpoints/*/*", rel)
			if litter := rel == "journal.json" || rel == "install" || strings.HasSuffix(rel, ".tmp") ||
				isCheckpoint && !harness.Exists(path+"/checkpoint.json") || owner.Uid == 0 && !strings.Contains(rel, "/trees/"); !litter {
				return nil
			}
		}
		content, err := os.Readlink(path)
		if err != nil {
			data, _ := os.ReadFile(path)
			content = checkpoint.Hash(data)[:8]
		}
		p[strings.TrimPrefix(path, m.root)] = fmt.Sprint(info.Mode(), owner.Uid, owner.Gid, " ", content)
		return nil
	}))
	return p
}

func (p picture) differences(want picture) (lines string) {
	all := maps.Clone(p)
	maps.Copy(all, want)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if p[path] != want[path] {
			lines += fmt.Sprintf("\n%s: %q, want %q", path, p[path], want[path])
		}
	}
	return lines
}

func (m machine) looksLike(want picture) {
	m.t.Helper()
	if differences := m.picture().differences(want); differences != "" {
		m.t.Fatal(differences)
	}
}

// undoID is the newest checkpoint that undoes a transaction.
func (m machine) undoID() string {
	m.t.Helper()
	for _, c := range checkpoint.List(m.home(), "web") {
		if slices.ContainsFunc(c.Files, func(e checkpoint.Entry) bool { return e.Touched }) {
			return c.ID
		}
	}
	m.t.Fatal("no checkpoint undoes the change")
	return ""
}

// keeps reports whether a pinned checkpoint has that text for a file.
func (m machine) keeps(rel, text string) bool {
	return slices.ContainsFunc(checkpoint.List(m.home(), "web"), func(c *checkpoint.Checkpoint) bool {
		entry := c.Entry(m.path(rel))
		if entry == nil || !c.Pinned {
			return false
		}
		data, _ := c.Read(*entry)
		return string(data) == text
	})
}
