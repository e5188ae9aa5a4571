package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shim writes a batch file like npm's, which starts the test binary in a role.
func shim(t *testing.T, name string) string {
	t.Helper()
	self, _ := os.Executable()
	t.Setenv("SHIM_TARGET", self)
	path := filepath.Join(t.TempDir(), "张 三 & Co (x86)", "tool.cmd")
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, fmt.Appendf(nil, "@\"%%SHIM_TARGET%%\" %s %s %%*\r\n", roleFlag, name), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestABatchFileGetsItsArgumentsIntact(t *testing.T) {
	args := []string{`C:\Users\张 三\`, "a&b", "plugin@^1.2.3", "x|y>z", "", "--key=a,b;c", "!PATH!"}
	tree, output, _ := start(t, exec.Command(shim(t, "echo"), args...))
	<-tree.Done()
	if got, want := strings.TrimSpace(output.String()), fmt.Sprintf("%q", args); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := Start(exec.Command(shim(t, "echo"), `a"b`)); err == nil {
		t.Error("a quote was passed to cmd.exe")
	}
}

func TestABatchFileGetsAPercentSignIntact(t *testing.T) {
	tree, output, _ := start(t, exec.Command(shim(t, "echo"), "%OS%"))
	<-tree.Done()
	if got := strings.TrimSpace(output.String()); got != `["%OS%"]` {
		t.Errorf("got %s", got)
	}
}

func TestStopEndsTheProgramBehindABatchFile(t *testing.T) {
	cmd := exec.Command(shim(t, "listen"))
	cmd.Env = append(os.Environ(), "dsh_home=typed in lower case")
	tree, _, port := start(t, cmd)
	program, found := Listener(port[0])
	if !found || program.Pid == tree.Pid() || program.Env["DSH_HOME"] != "typed in lower case" {
		t.Fatalf("the listener is %d, the root %d, and DSH_HOME %q", program.Pid, tree.Pid(), program.Env["DSH_HOME"])
	}
	if tree.Stop(0); Alive(program.Pid) {
		t.Error("the program outlived its batch file")
	}
}

func TestADetachedProcessIsKnownByItsBirth(t *testing.T) {
	cmd := role("idle")
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	id := Identify(cmd.Process.Pid)
	if earlier := (Identity{Pid: id.Pid, Born: id.Born - 1}); earlier.Alive() || !earlier.End() || !id.Alive() {
		t.Error("an earlier process with this id is taken for this one")
	}
	// Our handle is still open, so Windows goes on listing the process.
	if !id.End() || id.Alive() {
		t.Error("the process did not end")
	}
}
