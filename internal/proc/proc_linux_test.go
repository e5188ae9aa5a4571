package proc

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"dsh-doctor/internal/lab"
)

func TestStopEndsEveryDescendantAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		grace  time.Duration
		status int
	}{
		"ignores SIGTERM":      {`trap "" TERM; sleep 60 & echo $!; wait`, 20 * time.Millisecond, 137},
		"exits when asked":     {`trap "exit 5" TERM; sleep 60 & echo $!; wait`, time.Hour, 5},
		"detached orphan":      {`(setsid sleep 60 & echo $!); exec sleep 60`, time.Hour, 143},
		"orphan without env":   {`(env -i sh -c 'echo $$; exec sleep 60' &); exec sleep 60`, time.Hour, 143},
		"detached without env": {`setsid env -i sh -c 'echo $$; exec sleep 60' & wait`, time.Hour, 143},
		"detaches as it exits": {`trap 'setsid sleep 60 & echo $!; exit 0' TERM; echo; sleep 60 & wait`, time.Hour, 0},
	} {
		t.Run(name, func(t *testing.T) {
			tree, output, _ := start(t, exec.Command("sh", "-c", c.script))
			bystander, _, _ := start(t, exec.Command("sh", "-c", "echo; exec sleep 60"))
			tree.Stop(c.grace)
			var descendant int
			if _, err := fmt.Sscan(output.String(), &descendant); err != nil || Alive(descendant) {
				t.Errorf("descendant %d survives (%v)", descendant, err)
			}
			if tree.ExitCode() != c.status || !Alive(bystander.Pid()) {
				t.Errorf("exit code %d, bystander alive: %v", tree.ExitCode(), Alive(bystander.Pid()))
			}
		})
	}
}

func TestForegroundDeliversEachSignalOnce(t *testing.T) {
	for name, c := range map[string]struct {
		signal   syscall.Signal
		terminal bool
		key      string
	}{
		"Ctrl-C":                   {syscall.SIGINT, true, "\x03"},
		"Ctrl-backslash":           {syscall.SIGQUIT, true, "\x1c"},
		"kill -TERM on a terminal": {syscall.SIGTERM, true, ""},
		"kill -INT":                {syscall.SIGINT, false, ""},
		"kill -QUIT":               {syscall.SIGQUIT, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			keyboard, terminal := lab.OpenTerminal(t)
			output := &Tail{}
			cmd := role("foreground")
			cmd.Stdin, cmd.Stdout = terminal, output
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: c.terminal}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the child", func() bool { return strings.Contains(output.String(), "ready") })
			if c.key != "" {
				fmt.Fprint(keyboard, c.key)
			} else if err := cmd.Process.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
			err := cmd.Wait()
			if want := fmt.Sprintf("ready\n%v and 0 more\n7 true <nil>\n", c.signal); err != nil || output.String() != want {
				t.Errorf("got %q, %v; want %q", output.String(), err, want)
			}
		})
	}
}
