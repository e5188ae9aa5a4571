package boot

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/scan"
)

func bareSubject(h *lab.Home) scan.Subject {
	return scan.NewSubject(harness.Setup{Home: harness.Home(h.Dir), Project: h.Project}.Load("web"))
}

func TestTakenAndReservedPorts(t *testing.T) {
	h := lab.NewHome(t, lab.Install{})
	h.Write("profiles/web/package.json", "{}")
	h.Write("profiles/web/cordis.patch.yml", "- insert: [{id: "+harness.RowWebServer+", name: server}]\n")
	s := bareSubject(h)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	_, found := InspectPort(t.Context(), s, listener.Addr().(*net.TCPAddr).Port)
	if len(found) != 1 || found[0].Code != finding.PortInUse || !strings.Contains(found[0].Message.String(), fmt.Sprint("pid ", os.Getpid())) {
		t.Errorf("a taken port gave %v", found)
	}
	// Reserving a range takes an administrator, so this is the error as net.Listen wraps it.
	if !isForbidden(&net.OpError{Op: "listen", Err: os.NewSyscallError("bind", windows.WSAEACCES)}) ||
		!strings.Contains(forbiddenPort(s, 3080).Message.String(), "excludedportrange") {
		t.Error("a reserved port is not explained")
	}
}

func TestScratchIsOnTheDriveOfTheHome(t *testing.T) {
	home := harness.Home(t.TempDir())
	if parent := scratchParent(home); parent != os.TempDir() {
		t.Errorf("on one drive, it is in %s", parent)
	}
	t.Setenv("TMP", `B:\temp`)
	scratch, err := newScratch(home)
	if _, inside := harness.Within(harness.RealPath(home.DoctorDir()), scratch); err != nil || !inside {
		t.Errorf("on two drives, it is %s, %v", scratch, err)
	}
}

func TestSafeModeClearsItsLinksAndNotWhatTheyLeadTo(t *testing.T) {
	h := lab.NewHome(t, lab.Install{})
	h.Write("skills/mine.md", "skill")
	h.Write("AGENTS.md", "rules")
	mode := NewSafeMode(bareSubject(h))
	if _, err := mode.Build(); err != nil {
		t.Fatal(err)
	}
	// What an account without the privilege for symbolic links gets.
	linked := mode.Home().Path("AGENTS.md")
	_ = os.Remove(linked)
	if err := os.Link(h.Path("AGENTS.md"), linked); err != nil {
		t.Fatal(err)
	}
	err := mode.Clear()
	if left, _ := filepath.Glob(mode.Home().Path("*")); err != nil || len(left) != 1 || h.Read("skills/mine.md")+h.Read("AGENTS.md") != "skillrules" {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestAPathWithASpaceReachesPnpmWhole(t *testing.T) {
	install := &harness.Install{Package: &harness.Package{}, Dialect: harness.Dialect{RelistsBundles: true}}
	setup := harness.Setup{Install: install, Node: &harness.Node{}}
	c := &Copy{Setup: setup, shadow: &shadow{real: &harness.Profile{Setup: setup}}}
	for spec, want := range map[string]string{`C:\张 三\a.tgz`: `"C:\张 三\a.tgz"`, "a@^1": `"a@^1"`, "a@1": "a@1"} {
		if args := c.AddCommand(spec).Args; args[len(args)-1] != want {
			t.Errorf("got %q, want %s last", args, want)
		}
	}
}
