package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"dsh-doctor/internal/lab"
)

// Only a blow-up or a hang reaches these. Processor time does not grow with the machine's load.
const (
	capKilobytes  = 1_500_000
	capCPUSeconds = 20
	capWait       = 5 * time.Minute
	capOutput     = 1 << 20
)

var everyCommand = flag.Bool("every-command", false, "run every reading command on every odd file")

// capped runs the Doctor under the caps, and requires an orderly answer that a terminal can take.
// In command, | parts the arguments, and what follows < is the input.
func (w *world) capped(what, command string) (stdout string, status int) {
	w.t.Helper()
	command, request, _ := strings.Cut(command, " <")
	cmd := w.command(strings.Split(command, "|")...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && ulimit -t %d && exec "$@"`, capKilobytes, capCPUSeconds), "sh"}, cmd.Args...)
	var out, errOut bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(request), &out, &errOut
	w.must(cmd.Start())
	defer time.AfterFunc(capWait, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the status tells

	said, status := out.String()+errOut.String(), cmd.ProcessState.ExitCode()
	switch isJSON := request != "" || strings.Contains(command, "json") || strings.Contains(command, "sarif"); {
	case status < 0 || status > 2 || strings.Contains(said, "\ngoroutine "):
		w.t.Errorf("%s: %s ended with %v:\n%.600s", what, command, cmd.ProcessState, said)
	case len(said) > capOutput:
		w.t.Errorf("%s: %s printed %d bytes", what, command, len(said))
	case !utf8.ValidString(said) || strings.ContainsAny(said, "\x00\a\r\x1b\u009b\u202e") || strings.Contains(said, w.User):
		w.t.Errorf("%s: %s printed a control character or a private path: %.2000q", what, command, said)
	case isJSON && !json.Valid(out.Bytes()):
		w.t.Errorf("%s: %s printed no JSON: %.600s", what, command, said)
	}
	return out.String(), status
}

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("№", strconv.Itoa(i+1), "←", strconv.Itoa(i)).Replace(format))
	}
	return text.String()
}

// instead puts something in a file's place for the length of body.
func (w *world) instead(rel string, place func(path string) error, body func()) {
	w.t.Helper()
	path, aside := w.Path(rel), filepath.Join(w.Root, "aside")
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	existed := os.Rename(path, aside) == nil
	w.must(place(path))
	body()
	if w.remove(rel); existed {
		w.must(os.Rename(aside, path))
	}
}

func holding(text string) func(string) error {
	return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
}

const (
	lockFile      = "profiles/web/pnpm-lock.yaml"
	workspaceFile = "profiles/web/pnpm-workspace.yaml"
	pluginPatch   = "profiles/web/node_modules/dsh-diary/cordis.patch.yml"
	pluginPackage = "profiles/web/node_modules/dsh-diary/package.json"
	browserHalf   = "profiles/web/node_modules/@home/dsh-weather/lib/client.js"

	// escapes set the title and the clipboard, clear the screen and reverse the text.
	escapes = "\x1b]0;title\a\x1b]52;c;eA==\a\x1b[2J\u009b2J\u202e\rover"
)

func TestEveryFileSurvivesEveryHazard(t *testing.T) {
	t.Parallel()
	w := newWorldAt(t, oddFolder)
	log, _ := w.storeLog(w.SessionRoot(), 1, intact)
	saved := w.doctor(0, "checkpoint").ID
	noise := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	quoted, _ := json.Marshal(escapes)

	hazards := map[string]func(string) error{
		"a pipe":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"a link loop":     func(path string) error { return os.Symlink(path, path) },
		"a dead link":     func(path string) error { return os.Symlink(path+".gone", path) },
		"a folder":        func(path string) error { return os.Mkdir(path, 0o700) },
		"nothing":         holding(""),
		"null":            holding("null"),
		"noise":           holding(string(noise)),
		"UTF-16":          holding("\xff\xfe{\x00}\x00\r\x00\n\x00"),
		"deep nesting":    holding(strings.Repeat(`{"a":[`, 10_000) + strings.Repeat("]}", 10_000)),
		"alias expansion": holding("a0: &a0 [x]\n" + numbered(40, "a№: &a№ [*a←, *a←, *a←]\n")),
		"raw escapes":     holding("- id: " + escapes + "\nDSH_" + escapes + "=1\n"),
		"quoted escapes":  holding(strings.ReplaceAll(`[{"id":§},{"insert":[{"id":§,"name":§}]},{"id":"diary","config":{§:§}}]`, "§", string(quoted))),
		"5 MB of NULs":    func(path string) error { return cmp.Or(holding("")(path), os.Truncate(path, 5<<20)) },
		"64 GB":           func(path string) error { return cmp.Or(holding("")(path), os.Truncate(path, 64<<30)) },
	}
	checkpointDir := "doctor/checkpoints/web/" + saved
	files := []string{
		manifestFile, patchFile, homePatch, settingsFile, keysFile, ".env", "../项目 一/.env", lockFile, workspaceFile, "profiles/web/cordis.yml",
		pluginPackage, pluginPatch, browserHalf, workspaces, "storages/session_projcache.json", strings.TrimPrefix(log, w.Dir), "logs/dsh.log", settingsFile + ".lock",
		checkpointDir + "/checkpoint.json", checkpointDir + "/files/profile/package.json", "doctor/journal.json", "doctor/history.json",
		"doctor/switched-off/web.json", "doctor/lock", "doctor/run/supervisor.json", "doctor/run/dsh.log",
		"profiles", "profiles/web", "profiles/web/node_modules", "profiles/node_modules", "sessions", "storages", "logs", "doctor",
	}
	// Each pair meets a scan and two of these in turn, so that each file meets them all.
	others := []string{
		"scan|--lang|zh", "report|--port|0", "scan|--format|sarif", "status", "scan|--format|github", "sessions", "scan|" + w.Dir, "explain|diary",
		"checkpoint|diff", "checkpoint|list|--json", `bridge|--|--port|0 <{"call":"status"}`, `bridge <{"call":"diff","checkpoint":"` + saved + `"}`, "stop",
	}
	turn := 0
	for _, rel := range files {
		for _, hazard := range slices.Sorted(maps.Keys(hazards)) {
			w.instead(rel, hazards[hazard], func() {
				what := hazard + " as " + rel
				w.capped(what, "scan|--json")
				for range map[bool]int{false: 2, true: len(others)}[*everyCommand] {
					w.capped(what, others[turn%len(others)])
					turn++
				}
			})
		}
	}
}

func TestAFilePastALimitIsSaidToBeUnchecked(t *testing.T) {
	t.Parallel()
	w := newWorldAt(t, oddFolder)
	asPatch := func(config string) string { return "- id: diary\n  config: {folder: a, more: " + config + "}\n" }
	wide := "[&a0 [x]" + numbered(40, ", &a№ [*a←, *a←, *a←]") + "]"
	heavy := "[&a0 [" + strings.Repeat("x", 100_000) + "]" + numbered(5, ", &a№ [*a←, *a←, *a←, *a←, *a←, *a←, *a←, *a←]") + "]"
	deep := "[&a0 [x]" + numbered(20, ", &a№ "+strings.Repeat("[", 90)+"*a←"+strings.Repeat("]", 90)) + "]"
	dense, large := "["+strings.Repeat("1,", 1_900_000)+"1]", strings.Repeat(" ", 4<<20)+"{}"
	for i, c := range [][2]string{
		{patchFile, asPatch(wide)}, {patchFile, asPatch(heavy)}, {patchFile, asPatch(deep)}, {homePatch, asPatch(dense)}, {pluginPatch, asPatch(wide)},
		{settingsFile, "a: " + heavy}, {settingsFile, strings.Repeat("? ", 60) + "a"}, {keysFile, "A: " + wide}, {workspaceFile, "a: " + wide},
		{patchFile, large}, {manifestFile, large}, {pluginPackage, large}, {pluginPatch, large}, {settingsFile, large}, {keysFile, large}, {".env", large}, {workspaceFile, large},
		{workspaces, strings.Repeat("[", 20<<20)}, {browserHalf, strings.Repeat(";", 17<<20)},
		{patchFile, numbered(5000, "- id: gone№\n")},
	} {
		w.instead(c[0], holding(c[1]), func() {
			what := fmt.Sprint("case ", i, " in ", c[0])
			if out, status := w.capped(what, "scan"); status != 0 || !strings.Contains(out, "FILE_NOT_CHECKED") {
				t.Errorf("%s: scan exited %d:\n%.1500s", what, status, out)
			}
			w.capped(what, "explain|diary")
		})
	}
}

func TestCostGrowsNoFasterThanTheFile(t *testing.T) {
	t.Parallel()
	w := newWorldAt(t, oddFolder)
	const many = 10_000
	for i, c := range [][2]string{
		{patchFile, "- insert:\n" + numbered(many, "  - {id: row№, name: gone№}\n")},
		{patchFile, "- insert:\n" + numbered(many, "  - {id: again, name: dsh-diary}\n")},
		{patchFile, "- insert:\n" + numbered(many, "  - {id: row№}\n")},
		{patchFile, numbered(many, "- {id: diary, config: {key№: 1}}\n")},
		{patchFile, "- id: diary\n" + numbered(5*many, "  key№: 1\n")},
		{patchFile, strings.Repeat("- id: diary\n  config:\n"+numbered(5*many, "    key№: 1\n"), 2)},
		{patchFile, "- id: diary\n  config:\n" + numbered(2*many, "    n№_token: sk-a№B№c№D№e№\n")},
		{patchFile, "- id: diary\n  config:\n" + numbered(many, "    key№:1\n\tother№: @a\n")},
		{manifestFile, `{"dsh":{"profile":{"bundles":[` + numbered(many/2, `"gone№",`) + `"dsh-diary"]}}}`},
		{manifestFile, `{"dependencies":{` + numbered(many/2, `"gone№":"link:../gone№",`) + `"a":"1"},"dsh":{"profile":{"bundles":[` + numbered(many/2, `"dsh-diary",`) + `"a"]}}}`},
		{manifestFile, strings.Repeat("[", 3<<20)},
		{keysFile, "KEY: " + numbered(300_000, "a№B")},
		{settingsFile, numbered(5*many, "section№: {a: 1}\n")},
		{".env", numbered(many, "DSH_№=1\n") + numbered(10*many, "OPEN№=\"x\n")},
		{browserHalf, strings.Repeat("(", 400_000)},
		{browserHalf, "a" + strings.Repeat(".a", 400_000)},
		{browserHalf, strings.Repeat("!", 900_000) + "a"},
	} {
		w.instead(c[0], holding(c[1]), func() { w.capped(fmt.Sprint("case ", i, " in ", c[0]), "scan") })
	}
}

func TestATrialMeetsPipesAndLoopsWithoutWaiting(t *testing.T) {
	t.Parallel()
	w := newWorldAt(t, oddFolder, lab.Plugin{Name: "dsh-reader", Apply: "(await import('node:fs')).readFileSync(process.env.DSH_HOME + '/reader/data')"})
	w.Write("reader/data", "")
	for _, name := range []string{"a", "b", "c"} {
		w.must(os.Symlink(w.Dir, w.Path(name)))
	}
	w.doctor(0, "boot")
	for _, rel := range []string{patchFile, keysFile} {
		w.instead(rel, func(path string) error { return syscall.Mkfifo(path, 0o600) }, func() {
			if out := w.doctor(1, "boot"); out.Status != "failed" || out.Boots != 1 || !strings.Contains(out.text, "a pipe") {
				t.Errorf("a pipe as %s:\n%s", rel, out.text)
			}
		})
	}
}

// unruly prints as much as the file "flood" says, or else fails. In a trial it also keeps the Harness
// from ending, and starts a detached child that has one of its own.
const unruly = `
const { spawn } = await import('node:child_process'), { once } = await import('node:events'), fs = await import('node:fs')
const escapes = %s, flood = fs.readFileSync('flood', 'utf8')
if (process.env.DSH_HOME.includes('dsh-doctor-trial')) {
  process.removeAllListeners('SIGTERM'); process.on('SIGTERM', () => {})
  const shell = spawn('sh', ['-c', 'trap "" TERM; sleep 900 & echo $$ $! >> pids; echo; wait'], { detached: true, stdio: ['ignore', 'pipe', 'inherit'] })
  await once(shell.stdout, 'data')
}
if (!flood) throw new Error(escapes + ' unruly ' + 'long '.repeat(2000))
await once(spawn('sh', ['-c', 'head -c $0 /dev/zero; yes "Error: $1" | head -c $0', flood, escapes], { stdio: 'inherit' }), 'exit')`

func TestAnUnrulyPluginIsContained(t *testing.T) {
	t.Parallel()
	quoted, _ := json.Marshal(escapes)
	w := newWorldAt(t, oddFolder, lab.Plugin{Name: "dsh-unruly", Apply: fmt.Sprintf(unruly, quoted)})
	t.Cleanup(func() { w.daemon("stop") })
	for _, c := range []struct{ flood, command, want string }{
		{"1G", "boot|--json|--timeout|170000", `"passed"`},
		{"", "boot", "unruly long"},
		{"4M", "start|--json|--|--no-open|--port|0", `"up"`}, // the log filters every line, so a flood has to wait for it
	} {
		w.must(os.WriteFile(filepath.Join(w.Project, "flood"), []byte(c.flood), 0o600))
		if out, _ := w.capped("a flood of "+c.flood, c.command); !strings.Contains(out, c.want) {
			t.Errorf("%s printed:\n%s", c.command, out)
		}
	}
	w.capped("a flood", "stop")
	if log := w.Read("doctor/run/dsh.log.1"); len(log) > 1<<20 || strings.ContainsAny(log, "\x00\x1b") || !strings.Contains(log, "Error: ") {
		t.Errorf("the log has %d bytes: %.200q", len(log), log)
	}
	pids, err := os.ReadFile(filepath.Join(w.Project, "pids"))
	w.must(err)
	for pid := range strings.FieldsSeq(string(pids)) {
		// A process that has ended has no command line, even before it is reaped.
		if line, _ := os.ReadFile("/proc/" + pid + "/cmdline"); bytes.Contains(line, []byte("900")) {
			t.Errorf("process %s is left: %q", pid, line)
		}
	}
}
