//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"dsh-doctor/internal/lab"
)

// launched starts the Doctor's launch, and returns a function that reads all it has printed.
func launched(w *world, flags ...string) (stop func(syscall.Signal) int, said func() string) {
	log, err := os.Create(filepath.Join(w.Root, "launch.log"))
	w.must(err)
	cmd := w.command(append(append([]string{"launch"}, flags...), "--", "--no-open", "--port", "0")...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	w.must(cmd.Start())
	w.t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	return func(signal syscall.Signal) int {
			w.must(cmd.Process.Signal(signal))
			_ = cmd.Wait()
			return cmd.ProcessState.ExitCode()
		}, func() string {
			content, _ := os.ReadFile(log.Name())
			return string(content)
		}
}

func TestLaunchPassesSignalsAndSavesACheckpoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stop, said := launched(w)
	eventually(t, "a healthy checkpoint is saved", func() bool {
		list, _ := w.command("checkpoint", "list").Output()
		return strings.Contains(string(list), "healthy")
	})
	if status := stop(syscall.SIGINT); status != 130 || !strings.HasPrefix(said(), "dsh web: http://") || strings.Count(said(), "\n") != 1 {
		t.Errorf("exited %d, and printed:\n%s", status, said())
	}
}

func TestLaunchDiagnosesAFailedBoot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-mute", Apply: "process.exit(0)"})
	if _, stderr, status := w.text("launch", "--", "--no-open", "--port", "0"); status != 1 || !strings.Contains(stderr, "dsh-doctor recover") {
		t.Errorf("exited %d:\n%s", status, stderr)
	}
	if w.Read(patchFile) != userPatch {
		t.Error("launch repaired without being asked")
	}
}

func TestLaunchRecoversAndStartsAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-bad", Apply: "throw new Error('no')"})
	stop, said := launched(w, "--auto-recover")
	eventually(t, "the Harness comes up", func() bool { return strings.Contains(said(), "dsh web: http://") })
	if status := stop(syscall.SIGTERM); status != 0 || !strings.Contains(said(), "Switch off dsh-bad") {
		t.Errorf("exited %d, and printed:\n%s", status, said())
	}
}

func TestLaunchRunsATask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	model(w, answerHello)
	if stdout, stderr, status := w.text("launch", "-p", "headless", "--", "say hello"); status != 0 || !strings.Contains(stdout, "hello") || stderr != "" {
		t.Errorf("exited %d:\n%s\n%s", status, stdout, stderr)
	}
	if out := w.doctor(0, "launch", "--", "--help"); out.Starts != 1 {
		t.Errorf("%s", out.text)
	}
}

func TestLaunchEndsAFrozenHarness(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onCue("dsh-ice", "freeze", "process.getBuiltinModule('node:fs').writeSync(1, 'frozen\\n'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)"))
	stop, said := launched(w, "--auto-recover")
	w.cue("freeze")
	eventually(t, "the Harness freezes", func() bool { return strings.Contains(said(), "frozen") })
	if status := stop(syscall.SIGTERM); status != 137 || strings.Contains(said(), "crashed") {
		t.Errorf("exited %d, and printed:\n%s", status, said())
	}
}
