package recover

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/proc"
)

// bench is a broken machine, and what a repair without a fault does to it.
type bench struct{ scenario }

func TestHazards(t *testing.T) {
	t.Parallel()
	broken := newMachine(t)
	repaired := broken.copy(t)
	steps := repaired.succeed(repair).steps
	b := bench{scenario{start: broken, job: repair, old: broken.picture(), new: repaired.picture(), steps: steps}}
	for name, test := range map[string]func(*testing.T){
		"links, modes and owners": b.linksModesAndOwners, "a real full disk": b.realFullDisk, "read-only folders": b.readOnlyFolders,
		"an interrupted pnpm": b.interruptedPnpm, "orphans": b.orphans, "two Doctors": b.twoDoctors, "a save in mid-repair": b.saves,
		"a save and a kill": b.saveAndKill, "damage": b.damage, "a linked node_modules": b.linkedModules,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// at is the number of the step that ends a sequence of names, each the first of its kind after the one before.
func (b bench) at(names ...string) (number int) {
	for _, name := range names {
		next := slices.Index(b.steps[number:], name)
		if next < 0 {
			panic("no step " + name)
		}
		number += next + 1
	}
	return number
}

func (m machine) pausedAt(step int) *running {
	return m.start(job{Task: "repair", Fault: pause, At: step}).reach(step)
}

func (m machine) await(rel string) string {
	m.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); m.read(rel) == ""; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.t.Fatalf("%s never came", rel)
		}
	}
	return strings.TrimSpace(m.read(rel))
}

func (b bench) linksModesAndOwners(t *testing.T) {
	for _, asRoot := range []bool{false, os.Geteuid() == 0} {
		m := b.start.copy(t)
		m.asRoot = asRoot
		m.succeed(repair)
		for path, now := range m.picture() {
			if byPnpm := strings.Contains(path, "node_modules/") || strings.HasSuffix(path, "pnpm-lock.yaml"); !byPnpm && now != b.new[path] {
				t.Errorf("as root %v: %s is %s, want %s", asRoot, path, now, b.new[path])
			}
		}
		for _, rel := range []string{linkedPatch, danglingPatch} {
			if _, err := os.Readlink(m.path(rel)); err != nil || !strings.HasPrefix(m.read(rel), "[") {
				t.Errorf("%s is no link, or was not written", rel)
			}
		}
		if info, err := os.Stat(m.path(linkedPatch)); err != nil || info.Mode() != 0o640 || !strings.Contains(m.read("../dotfiles/patch.yml"), "repaired") {
			t.Errorf("the file in the dotfiles: %v, %v", info, err)
		}
		if asRoot { // the stand-in, unlike pnpm, does not keep the lockfile's owner
			must(t, os.Chown(m.path("profiles/web/pnpm-lock.yaml"), plainUser, plainUser))
		}
		m.succeed(job{Task: "rollback", Checkpoint: m.undoID()})
		m.looksLike(b.old)
		m.succeed(job{Task: "rollback", Checkpoint: m.undoID()})
		if !asRoot {
			m.looksLike(b.new)
		}
	}
}

// realFullDisk leaves one more page free each time, until the repair fits.
func (b bench) realFullDisk(t *testing.T) {
	volume := openFolder(t, "")
	if err := syscall.Mount("tmpfs", volume, "tmpfs", 0, "size=1m"); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(volume, 0)) })
	for pages := 0; ; pages++ {
		m, filler := b.start.copyTo(t, filepath.Join(volume, "machine")), filepath.Join(volume, "filler")
		var space syscall.Statfs_t
		must(t, syscall.Statfs(volume, &space))
		must(t, os.WriteFile(filler, make([]byte, (int(space.Bfree)-pages)*int(space.Bsize)), 0o600))
		r := m.run(repair)
		m.run(nextRun) // with no more room, it may fail, but must not give the repair up
		must(t, os.Remove(filler))
		b.check(m, r)
		must(t, os.RemoveAll(m.root))
		if r.succeeded() {
			if t.Logf("%d pages were needed", pages); pages == 0 {
				t.Error("the disk was never full")
			}
			return
		}
	}
}

func (b bench) readOnlyFolders(t *testing.T) {
	logs, _ := filepath.Glob(b.start.path("sessions/*/*"))
	folders := []string{".", "../dotfiles", "storages", "profiles/web", modules, modules + "/notes", modules + "/notes/lib", "doctor", "doctor/checkpoints/web"}
	for _, path := range append(logs, filepath.Dir(logs[0])) {
		folders = append(folders, strings.TrimPrefix(path, string(b.start.home())))
	}
	for _, rel := range folders {
		t.Run(rel, func(t *testing.T) {
			m := b.start.copy(t)
			info, err := os.Stat(m.path(rel))
			must(t, err)
			must(t, os.Chmod(m.path(rel), 0o555))
			before := m.picture()
			r := m.run(repair)
			after := m.picture()
			must(t, os.Chmod(m.path(rel), info.Mode()))
			if differences := after.differences(before); r.succeeded() || differences != "" {
				t.Errorf("%v: %s%s", r.ProcessState, &r.stderr, differences)
			}
		})
	}
}

const hang = `echo $$ >"$TMPDIR/../pid"; sleep 600`

func (b bench) interruptedPnpm(t *testing.T) {
	for _, victim := range []string{"pnpm", "the Doctor"} {
		m := b.start.copy(t).afterInstall(hang)
		r := m.start(repair)
		pnpm, err := strconv.Atoi(m.await("../pid"))
		must(t, err)
		must(t, os.Remove(m.path("../pid")))
		if victim == "pnpm" {
			must(t, syscall.Kill(pnpm, syscall.SIGKILL))
		} else {
			must(t, r.Process.Signal(os.Interrupt))
		}
		if r.finish().ProcessState.ExitCode() != 2 || proc.Alive(pnpm) {
			t.Errorf("a signal to %s: %v", victim, r.ProcessState)
		}
		m.looksLike(b.old)
	}
}

func (b bench) orphans(t *testing.T) {
	m := b.start.copy(t).afterInstall(`setsid sh -c 'echo $$ >"$TMPDIR/../pid"; for i in $(seq 6000); do : >node_modules/late; sleep 0.02; done' & wait`)
	r := m.start(repair)
	pid, err := strconv.Atoi(m.await("../pid"))
	must(t, err)
	writer := proc.Identify(pid)
	t.Cleanup(func() { writer.End() })
	must(t, os.Remove(m.path("../pid")))
	must(t, r.Process.Kill())
	if r.finish(); !writer.Alive() {
		t.Fatal("the writer should outlive the kill")
	}
	// A bystander, and a tree of a Doctor that lives, are not orphans.
	bystander, err := proc.Start(exec.Command("sleep", "600"))
	must(t, err)
	defer bystander.Stop(time.Second)

	m.succeed(nextRun)
	if proc.EndOrphans(os.Getpid()); writer.Alive() || !proc.Alive(bystander.Pid()) {
		t.Errorf("the orphan lives: %v; the bystander lives: %v", writer.Alive(), proc.Alive(bystander.Pid()))
	}
	m.looksLike(b.old)
}

func (b bench) twoDoctors(t *testing.T) {
	m := b.start.copy(t)
	first := m.pausedAt(b.at("salvage.write", "write.rename"))
	if second := m.run(repair); !strings.Contains(second.stderr.String(), "another dsh-doctor") || len(second.steps) > 0 {
		t.Errorf("the second took %v: %s", second.steps, &second.stderr)
	}
	if !first.finish().succeeded() {
		t.Fatal(&first.stderr)
	}
	m.looksLike(b.new)

	var crowd []*running
	for back := (job{Task: "rollback", Checkpoint: m.undoID()}); len(crowd) < 4; {
		crowd = append(crowd, m.start(back))
	}
	for _, r := range crowd {
		if !r.finish().succeeded() && !strings.Contains(r.stderr.String(), "another dsh-doctor") {
			t.Error(&r.stderr)
		}
	}
	m.looksLike(b.old)
}

// saves has the user save a file at one step after another. Every second repair then fails, and is undone.
func (b bench) saves(t *testing.T) {
	const typed = sessionsRow + " # just typed\n"
	for _, i := range samples(b.steps[:b.at("install.run")], false) {
		step := i + 1
		m := b.start.copy(t).afterInstall(fmt.Sprint("(exit ", step%2, ")"))
		r := m.pausedAt(step)
		m.write(linkedPatch, typed)
		if r.finish(); m.read(linkedPatch) != typed {
			t.Fatalf("a save at step %d, %s, is lost: %s", step, b.steps[step-1], &r.stderr)
		}
		m.write(linkedPatch, b.start.read(linkedPatch))
		if !r.succeeded() {
			m.looksLike(b.old)
		}
	}

	m := b.start.copy(t).afterInstall(`echo '{"typed":1}' >package.json; exit 1`)
	m.run(repair)
	if m.looksLike(b.old); !m.keeps(manifest, "{\"typed\":1}\n") {
		t.Error("an edit of the manifest while pnpm ran is lost")
	}
}

func (b bench) saveAndKill(t *testing.T) {
	// The settings are in the checkpoint from the start, and are saved again when their turn comes.
	for step := b.at("salvage.write", "checkpoint.index"); step <= b.at("salvage.write", "journal.write"); step++ {
		m := b.start.copy(t)
		r := m.start(job{Task: "repair", Fault: pause, At: b.at("salvage.write"), KillAt: step}).reach(b.at("salvage.write"))
		m.write(settings, "theme: light\n")
		if !r.finish().killed() {
			t.Fatal(&r.stderr)
		}
		if m.succeed(nextRun); m.read(settings) != "theme: light\n" {
			t.Fatalf("a kill at step %d loses the save", step)
		}
		m.write(settings, b.start.read(settings))
		m.looksLike(b.old)
	}

	m := b.start.copy(t)
	m.run(job{Task: "repair", Fault: kill, At: b.at("journal.close")})
	m.write(linkedPatch, "typed after the kill")
	m.succeed(nextRun)
	if m.looksLike(b.old); !m.keeps(linkedPatch, "typed after the kill") {
		t.Error("an edit made after the kill is lost")
	}
}

func (b bench) damage(t *testing.T) {
	killed := b.start.copy(t)
	killed.run(job{Task: "repair", Fault: kill, At: b.at("journal.close")})
	const journal = "doctor/journal.json"
	saved := "doctor/checkpoints/web/" + killed.undoID()
	for _, damage := range []struct{ file, old, new string }{
		{journal, "\n}", ""},
		{journal, `"home/settings.yaml",`, ""},
		{journal, `"home/settings.yaml"`, `"home/settings.json"`},
		{journal, killed.undoID(), checkpoint.List(killed.home(), "web")[1].ID},
		{saved + "/checkpoint.json", `"present": true`, `"present": false`},
		{saved + "/checkpoint.json", `"mode": 416`, `"mode": 438`},
		{saved + "/checkpoint.json", `"files"`, `"filed"`},
		{saved + "/checkpoint.json", "\n}", ""},
		{saved + "/files/home/settings.yaml", "dark", "dank"},
	} {
		m := killed.copy(t)
		if !strings.Contains(m.read(damage.file), damage.old) {
			t.Fatalf("%s lacks %s", damage.file, damage.old)
		}
		m.write(damage.file, strings.Replace(m.read(damage.file), damage.old, damage.new, 1))
		if r := m.run(nextRun); !strings.Contains(r.stderr.String(), "its files stay as they are") {
			t.Errorf("%+v: %v: %s", damage, r.ProcessState, &r.stderr)
		}
		m.succeed(nextRun)
		if damage.file != journal && m.run(job{Task: "rollback", Checkpoint: filepath.Base(saved)}).succeeded() {
			t.Errorf("%+v: restored", damage)
		}
		m.looksLike(b.new)
	}
}

func (b bench) linkedModules(t *testing.T) {
	m := b.start.copy(t).afterInstall("exit 1")
	must(t, os.Rename(m.path(modules), m.path("../elsewhere")))
	must(t, os.Symlink("../../../elsewhere", m.path(modules)))
	m.giveToUser()
	before := m.picture()
	if r := m.run(repair); !slices.Contains(r.steps, "install.run") || !maps.Equal(m.picture(), before) {
		t.Errorf("%s%s", &r.stderr, m.picture().differences(before))
	}
}
