package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/scan"
)

// watchRegistry lets npm and pnpm online, to a registry that has nothing and must not be asked for the Doctor.
func (w *world) watchRegistry() {
	registry := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Path, "dsh-doctor") {
			w.t.Errorf("the registry was asked for %s", request.URL.Path)
		}
		http.NotFound(reply, request)
	}))
	w.t.Cleanup(registry.Close)
	for _, tool := range []string{"npm", "pnpm"} {
		w.Setenv(tool+"_config_registry", registry.URL)
		w.Setenv(tool+"_config_offline", "false")
	}
}

// outcome runs a command, and returns all that it printed and how it ended.
func outcome(cmd *exec.Cmd) (said, end string) {
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.String()
}

func (w *world) expect(cmd *exec.Cmd, wantEnd string, wantSaid ...string) {
	w.t.Helper()
	said, end := outcome(cmd)
	if end != wantEnd || slices.ContainsFunc(wantSaid, func(text string) bool { return !strings.Contains(said, text) }) {
		w.t.Fatalf("%s: want %s and %q, got %s:\n%s", cmd, wantEnd, wantSaid, end, said)
	}
}

// unpack lays a package out in the project's node_modules, and returns its folder.
func (w *world) unpack(tarball string) string {
	w.t.Helper()
	dir := filepath.Join(w.Project, "node_modules", strings.TrimSuffix(filepath.Base(tarball), "-"+scan.Version+".tgz"))
	w.must(os.MkdirAll(dir, 0o755))
	w.expect(w.Command("tar", "xzf", tarball, "-C", dir, "--strip-components=1"), "exit status 0")
	return dir
}

func (w *world) npx(args ...string) *exec.Cmd {
	return w.Command("npm", append([]string{"exec", "--yes", "--loglevel=error", "--", "file:" + lab.Packed(w.t).Main}, args...)...)
}

// startInSession starts cmd as the leader of a new session. With a terminal, it returns the keyboard.
func (w *world) startInSession(cmd *exec.Cmd, terminal bool) (keyboard *os.File) {
	w.t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	if terminal {
		var err error
		keyboard, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
		w.must(err)
		w.t.Cleanup(func() { _ = keyboard.Close() })
		w.must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
		number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
		w.must(err)
		screen, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
		w.must(err)
		defer screen.Close()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = screen, screen, screen
		go func() { _, _ = io.Copy(io.Discard, keyboard) }()
	}
	w.must(cmd.Start())
	w.t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	return keyboard
}

func (w *world) pressCtrlC(keyboard *os.File) {
	_, err := keyboard.WriteString("\x03")
	w.must(err)
}

// awaitNote waits until a file under DSH_HOME holds a text.
func (w *world) awaitNote(rel, text string) {
	w.t.Helper()
	eventually(w.t, rel+" holds "+text, func() bool {
		data, _ := os.ReadFile(w.Path(rel))
		return strings.Contains(string(data), text)
	})
}

// witness stands in for the binary. It notes each signal, and lingers after the first to see a second.
const witness = `#!/usr/bin/env node
const [mode, value] = process.argv.slice(2)
const note = (text) => require('fs').appendFileSync(process.env.DSH_HOME + '/seen', text + ' ')
setTimeout(() => {}, 60000)
if (mode === 'exit') process.exit(Number(value))
if (mode === 'die') process.kill(process.pid, value)
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => { note(signal); setTimeout(process.exit, 400, 130) })
if (mode === 'wait') note([0, 1, 2].every(require('tty').isatty) ? 'terminal' : 'pipes')
`

func TestTheLauncherIsTransparent(t *testing.T) {
	t.Parallel()
	w, release := emptyWorld(t), lab.Packed(t)
	launcher, platform := filepath.Join(w.unpack(release.Main), "launcher.cjs"), w.unpack(release.Platform)
	w.must(os.WriteFile(filepath.Join(platform, "package.json"), fmt.Appendf(nil, `{"version":%q}`, scan.Version), 0o644))
	w.must(os.WriteFile(filepath.Join(platform, "dsh-doctor"), []byte(witness), 0o755))

	for _, node := range [][]string{{launcher}, {"--require", w.WithoutExecve(), launcher}} {
		launch := func(args ...string) *exec.Cmd { return w.Command("node", slices.Concat(node, args)...) }
		for _, status := range []string{"0", "1", "2", "130"} {
			w.expect(launch("exit", status), "exit status "+status)
		}
		w.expect(launch("die", "SIGTERM"), "signal: terminated")
		w.expect(launch("die", "SIGKILL"), "signal: killed")

		for want, signal := range map[string]syscall.Signal{
			"terminal SIGINT ": 0, "terminal SIGTERM ": syscall.SIGTERM, "pipes SIGINT ": syscall.SIGINT, "pipes SIGHUP ": syscall.SIGHUP,
		} {
			w.remove("seen")
			cmd := launch("wait")
			keyboard := w.startInSession(cmd, strings.HasPrefix(want, "terminal"))
			if w.awaitNote("seen", " "); signal == 0 {
				w.pressCtrlC(keyboard)
			} else {
				w.must(cmd.Process.Signal(signal))
			}
			if _ = cmd.Wait(); w.Read("seen") != want || cmd.ProcessState.ExitCode() != 130 {
				t.Errorf("%s: want %q, got %q and %s", cmd, want, w.Read("seen"), cmd.ProcessState)
			}
		}
	}
}

func TestTheLauncherSaysWhatIsWrongWithTheBinary(t *testing.T) {
	t.Parallel()
	w, release := emptyWorld(t), lab.Packed(t)
	launcher, tarball := filepath.Join(w.unpack(release.Main), "launcher.cjs"), filepath.Base(release.Platform)
	w.expect(w.Command(launcher), "exit status 2", "not installed", tarball)
	w.expect(w.Command(launcher, "--lang", "zh"), "exit status 2", "尚未安装", tarball)
	w.expect(w.Command(launcher, "--json"), "exit status 2", `{"formatVersion":1,"error":"`, `"exitCode":2}`)

	platform := w.unpack(release.Platform)
	foreign := filepath.Join(platform, "..", "dsh-doctor-win32-x64")
	w.must(os.Rename(platform, foreign))
	w.expect(w.Command(launcher), "exit status 2", "dsh-doctor-win32-x64 is installed", tarball)
	w.must(os.Rename(foreign, platform))

	binary := filepath.Join(platform, "dsh-doctor")
	w.must(os.Chmod(binary, 0o644))
	w.expect(w.Command(launcher, "--version"), "exit status 0", scan.Version)
	w.must(os.Truncate(binary, 0))
	w.expect(w.Command(launcher), "exit status 2", "incomplete", tarball)
	w.must(os.WriteFile(filepath.Join(platform, "package.json"), []byte(`{"version":"0.0.1"}`), 0o644))
	w.expect(w.Command(launcher), "exit status 2", "is version 0.0.1", tarball)
}

func TestNpxRunsTheDoctorFromItsTarball(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-ear", Top: "import { appendFileSync } from 'node:fs'", Apply: `
		const note = (text) => appendFileSync(process.env.DSH_HOME + '/seen', text + ' ')
		for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => note(signal))
		ctx.effect(() => () => new Promise((done) => setTimeout(done, 500)).then(() => note('clean')))
		ctx.get('loader').await().then(() => note('up'))`})
	w.expect(w.npx("scan", "--strict", "--port", "0"), "exit status 0", "checks passed")
	w.watchRegistry()
	w.expect(w.npx("--no-such-flag"), "exit status 2", "--no-such-flag")

	// bash gives way to the command, so that npx repeats a Ctrl-C to it. dash stays, and swallows a SIGTERM.
	for shell, signal := range map[string]string{"bash": "SIGINT", "sh": "SIGTERM"} {
		w.remove("seen")
		w.Setenv("npm_config_script_shell", shell)
		cmd := w.npx("launch", "--", "--no-open", "--port", "0")
		keyboard := w.startInSession(cmd, signal == "SIGINT")
		if w.awaitNote("seen", "up"); keyboard != nil {
			w.pressCtrlC(keyboard)
		} else {
			w.must(cmd.Process.Signal(syscall.SIGTERM))
		}
		_ = cmd.Wait()
		if w.awaitNote("seen", "clean"); w.Read("seen") != "up "+signal+" clean " {
			t.Errorf("with %s the Harness saw: %s", shell, w.Read("seen"))
		}
		eventually(t, "the Doctor ends", func() bool { d, _ := w.daemon("status"); return !d.Running })
	}
}

func TestTheHostHalfKeepsItsLimits(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.unpack(lab.Packed(t).Main)
	w.expect(w.Command("node", "--test-timeout=120000", filepath.Join(lab.Checkout(), "npm/test/host.test.js")), "exit status 0", "fail 0")
}

// throughHost makes one call, as the plugin's browser half would.
func (w *world) throughHost(port int, request string) webReply {
	w.t.Helper()
	body := `{"type":"client-request","rpcId":"1","method":"call","payload":` + request + `}`
	response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/dsh-doctor/call", port), "application/json", bytes.NewBufferString(body))
	w.must(err)
	defer response.Body.Close()
	var envelope struct {
		Result struct{ Value json.RawMessage }
	}
	w.must(json.NewDecoder(response.Body).Decode(&envelope))
	return w.decode(envelope.Result.Value)
}

func TestThePackedPluginInstallsRepairsAndRestarts(t *testing.T) {
	t.Parallel()
	w, release := newWorld(t), lab.Packed(t)
	w.watchRegistry()
	w.Dsh("plugin", "--profile", "web", "add", release.Main)
	t.Cleanup(func() { w.daemon("stop") })
	port := w.Start()
	if reply := w.throughHost(port, `{"call":"status"}`); reply.Error.Code != "no-binary" ||
		!strings.Contains(reply.Error.Message, "dsh plugin --profile web add ./"+filepath.Base(release.Platform)) {
		t.Errorf("without the binary: %s", reply.text)
	}
	w.Dsh("plugin", "--profile", "web", "add", release.Platform)
	w.Add(lab.Plugin{Name: "dsh-passing"})
	w.Dsh("plugin", "--profile", "web", "remove", "dsh-passing")
	w.Dsh("plugin", "--profile", "web", "install")
	w.doctor(0, "scan", "--strict")
	if _, err := os.Stat(w.Path("doctor")); err == nil {
		t.Error("the plugin ran the engine by itself")
	}

	w.Write(homePatch, "# nothing\n")
	if status := w.throughHost(port, `{"call":"status"}`); status.Value.Health != "broken" || !status.Value.Running {
		t.Fatalf("%s", status.text)
	}
	plan := w.throughHost(port, `{"call":"plan"}`).Value.webPlan
	if reply := w.throughHost(port, applying(plan, 0)); !reply.Value.OK {
		t.Fatalf("%s", reply.text)
	}

	// The first restart hands the Harness to a supervisor, and the second is that supervisor's.
	for starts := 1; starts <= 2; starts++ {
		if reply := w.throughHost(port, `{"call":"restart"}`); !reply.Value.OK {
			t.Fatalf("%s", reply.text)
		}
		w.upAgain(starts)
		if status := w.throughHost(port, `{"call":"status"}`); status.Value.Health != "healthy" || status.Value.RestartNeeded {
			t.Errorf("after restart %d: %s", starts, status.text)
		}
	}
}

func TestThePackedPluginLetsAHeadlessProfileBoot(t *testing.T) {
	t.Parallel()
	w, release := newWorld(t), lab.Packed(t)
	w.Dsh("plugin", "--profile", "headless", "add", release.Main, release.Platform)
	if out := w.doctor(0, "boot", "--profile", "headless"); out.Status != "passed" {
		t.Errorf("%s", out.text)
	}
}
