package proc

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const roleFlag = "-role"

// TestMain lets the test binary play the processes that the tests start.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != roleFlag {
		os.Exit(m.Run())
	}
	switch os.Args[2] {
	case "listen":
		listener, _ := net.Listen("tcp", "127.0.0.1:0")
		fmt.Println(listener.Addr().(*net.TCPAddr).Port)
		_, _ = listener.Accept()
	case "flood":
		child := role("idle")
		child.Stdout = os.Stdout
		_ = child.Start()
		fmt.Print(child.Process.Pid, "\n", strings.Repeat("noise\n", 1<<20), "last words")
		os.Exit(3)
	case "count signals":
		signals := make(chan os.Signal, 8)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
		fmt.Println("ready")
		first := <-signals
		time.Sleep(200 * time.Millisecond)
		fmt.Println(first, "and", len(signals), "more")
		os.Exit(7)
	case "foreground":
		child := role("count signals")
		child.Stdout = os.Stdout
		fmt.Println(Foreground(context.Background(), child, nil))
	case "supervise":
		tree, _ := Start(role("idle"))
		fmt.Println(tree.Pid())
		<-tree.Done()
	case "echo":
		fmt.Printf("%q\n", os.Args[3:])
	case "idle":
		time.Sleep(time.Minute)
	}
}

func role(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	return exec.Command(self, append([]string{roleFlag}, args...)...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// start returns once cmd has printed a line, with the numbers on that line.
func start(t *testing.T, cmd *exec.Cmd) (*Tree, *Tail, []int) {
	t.Helper()
	output := &Tail{}
	cmd.Stdout, cmd.Stderr = output, output
	tree, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Stop(0) })
	eventually(t, "a line", func() bool { return strings.Contains(output.String(), "\n") })
	line, _, _ := strings.Cut(output.String(), "\n")
	var numbers []int
	for _, field := range strings.Fields(line) {
		if n, err := strconv.Atoi(field); err == nil {
			numbers = append(numbers, n)
		}
	}
	return tree, output, numbers
}

func TestFloodWithAnOrphanHoldingThePipe(t *testing.T) {
	tree, output, orphan := start(t, role("flood"))
	<-tree.Done()
	tree.Stop(time.Hour)
	text := output.String()
	if !strings.HasSuffix(text, "noise\nlast words") || !strings.Contains(text, " bytes left out]\nnoise\n") ||
		!strings.Contains(text, "noise\n[") || len(text) > headSize+tailSize+50 {
		t.Errorf("the %d bytes kept are not whole lines from both ends", len(text))
	}
	if tree.ExitCode() != 3 || Alive(orphan[0]) {
		t.Errorf("exit code %d, orphan alive: %v", tree.ExitCode(), Alive(orphan[0]))
	}
}

func TestTailKeepsAllThatFits(t *testing.T) {
	var tail Tail
	want := strings.Repeat("中文 text\n", headSize)[:headSize+tailSize]
	for chunk := range slices.Chunk([]byte(want), 999) {
		fmt.Fprintf(&tail, "%s", chunk)
	}
	if tail.String() != want {
		t.Error("the text changed")
	}
}

func TestMissingProgram(t *testing.T) {
	_, startErr := Start(exec.Command("./absent"))
	if _, _, err := Foreground(t.Context(), exec.Command("./absent"), nil); err == nil || startErr == nil {
		t.Errorf("Start: %v; Foreground: %v", startErr, err)
	}
}

func TestRootDiesWithUs(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS has no parent-death signal")
	}
	supervisor := role("supervise")
	output := &Tail{}
	supervisor.Stdout = output
	if err := supervisor.Start(); err != nil {
		t.Fatal(err)
	}
	var root int
	eventually(t, "the root", func() bool {
		_, err := fmt.Sscanln(output.String(), &root)
		return err == nil
	})
	_, _ = supervisor.Process.Kill(), supervisor.Wait()
	eventually(t, "its end", func() bool { return !Alive(root) })
}

func TestFindAndListener(t *testing.T) {
	cmd := role("listen", t.TempDir())
	cmd.Env = append(os.Environ(), "GREETING=a=b")
	tree, _, port := start(t, cmd)
	found := Find(func(args []string) bool { return slices.Equal(args, cmd.Args) })
	if len(found) != 1 || found[0].Pid != tree.Pid() || found[0].Env["GREETING"] != "a=b" ||
		found[0].Cwd == "" || found[0].Started.IsZero() {
		t.Errorf("Find gave %d processes, or lacks details", len(found))
	}
	if owner, ok := Listener(port[0]); !ok || owner.Pid != tree.Pid() || !Alive(owner.Pid) {
		t.Errorf("Listener = %d, %v; want %d", owner.Pid, ok, tree.Pid())
	}
	tree.Stop(0)
	if owner, _ := Listener(port[0]); owner.Pid == tree.Pid() || Alive(tree.Pid()) || Alive(0) || Alive(-1) {
		t.Error("a stopped or impossible process is still seen")
	}
}
