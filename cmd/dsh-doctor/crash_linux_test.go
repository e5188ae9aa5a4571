package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/proc"
)

// atWork lists the command lines of the processes on this machine, by the temporary folder that they inherit.
func (w *world) atWork() (commands []string) {
	entries, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range entries {
		if env, _ := os.ReadFile(dir + "/environ"); strings.Contains(string(env), "TMPDIR="+w.Root) {
			line, _ := os.ReadFile(dir + "/cmdline")
			commands = append(commands, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return commands
}

func (w *world) runs(words string) bool {
	return slices.ContainsFunc(w.atWork(), func(command string) bool { return strings.Contains(command, words) })
}

func TestWholeRepairsSurviveKillsAndAClosedPipe(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{
		Name: "dsh-spawner", Top: "import { spawn } from 'node:child_process'",
		Apply: "spawn('sleep', ['300'], { detached: true, stdio: 'ignore' }).unref()",
	})
	w.Write(patchFile, "[]\n"+userPatch)
	w.remove("profiles/web/node_modules/dsh-diary")
	broken := w.files()

	for _, moment := range []struct {
		name    string
		hasCome func() bool
	}{
		{"the journal is open", func() bool { return harness.Exists(w.Path("doctor/journal.json")) }},
		{"pnpm runs", func() bool { return w.runs("pnpm install") }},
		{"the repair is on trial", func() bool { return w.runs("sleep 300") }},
	} {
		doctor := w.command("recover", "--yes")
		w.must(doctor.Start())
		for deadline := time.Now().Add(3 * time.Minute); !moment.hasCome(); time.Sleep(5 * time.Millisecond) {
			if !proc.Alive(doctor.Process.Pid) || time.Now().After(deadline) {
				t.Fatalf("the moment never came when %s", moment.name)
			}
		}
		w.must(doctor.Process.Kill())
		_ = doctor.Wait()
		w.doctor(1, "boot") // which also fails the test if a shadow home is left
		if w.unchanged(broken); w.atWork() != nil {
			t.Errorf("a kill when %s leaves %q", moment.name, w.atWork())
		}
	}

	reader, closed, err := os.Pipe()
	w.must(err)
	defer closed.Close()
	w.must(reader.Close())
	for _, args := range [][]string{{"recover", "--yes"}, {"scan", "--json"}} {
		doctor := w.command(args...)
		doctor.Stdout, doctor.Stderr = closed, closed
		if err := doctor.Run(); err != nil {
			t.Errorf("%v into a closed pipe: %v", args, err)
		}
	}
	w.works()
}

func TestSudoLeavesNothingOfRoots(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	w := &world{lab.NewHome(t, lab.Install{}), t}
	w.Write(manifestFile, "{}")
	w.Write(patchFile, "[]\n")
	w.must(os.Chmod(filepath.Dir(w.Root), 0o755))
	w.must(exec.Command("chown", "-R", "54321:54321", w.Root).Run())
	w.Setenv("PATH", w.Project) // no Harness, as the one for the tests may lie where only root can read
	w.Setenv("SUDO_UID", "54321")
	w.Setenv("SUDO_GID", "54321")

	id := w.doctor(1, "checkpoint").ID
	w.remove(patchFile)
	w.doctor(0, "rollback", id)
	w.doctor(0, "report", "--output", "report.md")
	w.holds(patchFile, "[]")
	w.must(filepath.Walk(w.Root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid != 54321 {
			t.Errorf("%s is root's", path)
		}
		return err
	}))
}
