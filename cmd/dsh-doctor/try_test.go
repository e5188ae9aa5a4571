//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/proc"
)

type tried struct {
	output
	Verdict, InstallCommand string
	Package                 struct{ Name, Version, Replaces string }
	Plugins                 []struct{ Name, Verdict, Code, Reason string }
	Existing                []issue
}

// try also checks what holds for every run of it: the home is as it was, and nothing points at the copy or at a repair.
func (w *world) try(status int, verdict string, plugins map[string]string, args ...string) tried {
	w.t.Helper()
	before := w.Snapshot()
	out := tried{output: w.doctor(status, append([]string{"try"}, args...)...)}
	w.must(json.Unmarshal([]byte(out.text), &out))
	verdicts := map[string]string{}
	for _, plugin := range out.Plugins {
		verdicts[plugin.Name] = plugin.Verdict
	}
	if out.Verdict != verdict || plugins != nil && !maps.Equal(verdicts, plugins) || strings.Contains(out.text, "dsh-doctor-trial") || strings.Contains(out.text, "dsh-doctor recover") {
		w.t.Errorf("%v: want %s and %v:\n%s", args, verdict, plugins, out.text)
	}
	if !maps.Equal(before, w.Snapshot()) {
		w.t.Errorf("%v changed the home", args)
	}
	return out
}

func TestTryAmongOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-scribe", Apply: "labWrite(config.file, 'ran'); labWrite(new URL(import.meta.url), '\\n', { flag: 'a' })"})
	w.Dsh("plugin", "--profile", "web", "add", w.Source(lab.Plugin{Name: "dsh-linked"}), "file:"+w.Source(lab.Plugin{Name: "dsh-folder"}))
	w.replace(manifestFile, "link:"+w.User, "link:../../..")
	w.replace(manifestFile, "file:"+w.User+"/Downloads/dsh-diary", "file:../../../Downloads/dsh-diary")
	w.Dsh("plugin", "--profile", "web", "install", "--no-frozen-lockfile")
	w.Write("../loose.mjs", "export function apply() {}\n")
	w.Append(patchFile, "- id: scribe\n  config:\n    file: "+w.Path("scribe.txt")+"\n"+row("loose", "../../../loose.mjs"))
	w.Setenv("XDG_DATA_HOME", filepath.Join(w.User, "data")) // pnpm would now choose another store, as on another volume

	out := w.try(0, "works", nil, w.Pack(lab.Plugin{Name: "dsh-new", Top: diary.Top, Config: "folder: x"}), "--strict")
	if len(out.Plugins) != 7 || len(out.Issues)+len(out.Existing) > 0 || out.InstallCommand != "dsh plugin --profile web add ../Downloads/dsh-new-1.0.0.tgz" {
		t.Errorf("%s", out.text)
	}

	// The new version refuses the user's config.
	newer := diary
	newer.Version, newer.Top = "2.0.0", strings.Replace(diary.Top, "z.natural()", "z.natural().max(5)", 1)
	out = w.try(1, "breaks", nil, w.Pack(newer))
	if found := w.find(out.output, "PLUGIN_CONFIG_INVALID"); found.File != "$DSH_HOME/"+patchFile || out.Package.Replaces != "1.0.0" || strings.Count(out.text, `"works"`) != 5 || out.InstallCommand != "" {
		t.Errorf("%s", out.text)
	}
}

func TestTryTellsOldFaultsFromNew(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.Add(lab.Plugin{Name: "dsh-old", Apply: "throw new Error('old fault')"}, lab.Plugin{Name: "dsh-shy", Apply: "if (globalThis.loud) throw new Error('too loud')"})
	// A checkout that imports from beside and above itself, and writes beside its code.
	w.Write("../src/shared/x.mjs", "")
	w.Write("../src/node_modules/hoisted/index.js", "")
	folder := w.Source(lab.Plugin{Name: "dsh-calm", Top: "import '../../shared/x.mjs'; import 'hoisted'", Apply: "labWrite(new URL('state', import.meta.url), '')"})
	out := w.try(0, "works", map[string]string{"dsh-old": "already-broken", "dsh-shy": "works", "dsh-calm": "works"}, folder)
	if _, err := os.Stat(filepath.Join(folder, "lib", "state")); err == nil {
		t.Error("the plugin wrote to the author's folder")
	}
	if len(out.Issues) > 0 || !slices.ContainsFunc(out.Existing, func(f issue) bool { return f.Package == "dsh-old" }) {
		t.Errorf("%s", out.text)
	}

	w.Dsh("plugin", "--profile", "web", "remove", "dsh-old")
	out = w.try(1, "breaks", map[string]string{"dsh-shy": "breaks", "dsh-loud": "works"},
		w.Pack(lab.Plugin{Name: "dsh-loud", Patch: "- id: shy\n  inject: [nothing]\n"}))
	if len(out.Issues) != 1 || out.Issues[0].Package != "dsh-loud" || !slices.Contains(out.Issues[0].Names, "dsh-shy") {
		t.Errorf("%s", out.text)
	}

	w.Write(manifestFile, "{")
	if out = w.try(1, "untested", nil, w.Pack(lab.Plugin{Name: "dsh-calm"})); len(out.Issues) > 0 || out.Existing[0].Code != "PROFILE_JSON_INVALID" {
		t.Errorf("%s", out.text)
	}
}

func TestTryCleanJudgesThePackedFiles(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.Write(homePatch, "not: [a patch") // a stock profile knows nothing of this
	plugin := lab.Plugin{Name: "dsh-mine", Client: page("dsh-mine", ""), Files: map[string]string{".env": "# mine\nDB_PASSWORD=" + secret + "\n"},
		Manifest: map[string]any{"files": []string{"lib", "cordis.patch.yml"}, "scripts": map[string]string{"prepack": "touch built"}, "packageManager": "yarn@4.0.0"}}
	w.Project = w.Source(plugin)
	w.try(0, "works", map[string]string{"dsh-mine": "works"}, "--clean", "--strict")
	if entries, _ := os.ReadDir(w.Project); len(entries) != 4 {
		t.Errorf("the author's folder now holds %v", entries)
	}

	const core = "@deepseek-ai/cordis"
	plugin.Top = "\nconst key = '" + apiKey + "'"
	plugin.Files["node_modules/"+core+"/package.json"] = `{"name":"` + core + `","version":"4.0.1"}`
	plugin.Manifest = map[string]any{"files": []string{"lib/index.js", "cordis.patch.yml", ".env"}, "dependencies": map[string]string{core: "4.0.1"},
		"bundleDependencies": []string{core}, "peerDependencies": map[string]string{"@deepseek-ai/dsh": "^9.0.0"}}
	w.Source(plugin)
	w.replace("../src/dsh-mine/package.json", "{", "{\n\n\n") // pnpm packs it in a layout of its own
	manifest, _, _ := strings.Cut(w.Read("../src/dsh-mine/package.json"), "^9.0.0")
	var got []string
	out := w.try(1, "breaks", nil, "--clean")
	for _, f := range out.Issues {
		if f.Code == "PACKAGE_HOLDS_SECRET" {
			f.File += ":" + strconv.Itoa(f.Line)
		}
		got = append(got, f.Code+" "+strings.TrimPrefix(f.File, "<project>/"))
	}
	slices.Sort(got)
	want := []string{"BROWSER_HALF_BROKEN package.json", "PACKAGE_BRINGS_CORE package.json",
		"PACKAGE_HOLDS_SECRET .env:2", "PACKAGE_HOLDS_SECRET lib/index.js:3", "PLUGIN_PEER_MISMATCH package.json"}
	if !slices.Equal(got, want) || !strings.Contains(out.text, "Your folder has lib/client.js") || w.find(out.output, "PLUGIN_PEER_MISMATCH").Line != strings.Count(manifest, "\n")+1 {
		t.Errorf("got %q:\n%s", got, out.text)
	}
}

func TestTryAnotherInstallation(t *testing.T) {
	t.Parallel()
	later := lab.StandIn(t, lab.Harness(t), "0.1.5-rc.2")
	onLater := "if (process.argv[1].startsWith(" + strconv.Quote(later.Modules) + ")) "
	w := emptyWorld(t)
	w.Add(lab.Plugin{Name: "dsh-calm"}, lab.Plugin{Name: "dsh-exits", Apply: onLater + "process.exit(3)"},
		lab.Plugin{Name: "dsh-giver", Top: onLater + "throw new Error('no such API')", Apply: "ctx.provide('gift', {})"},
		lab.Plugin{Name: "dsh-taker", Top: "export const inject = ['gift']"})
	w.try(1, "breaks", map[string]string{"dsh-calm": "works", "dsh-exits": "breaks", "dsh-giver": "breaks", "dsh-taker": "untested"}, "--dsh", later.Bin+"/dsh")

	drifted, err := lab.Ensure(lab.Drifted, io.Discard)
	w.must(err)
	out := w.try(1, "breaks", map[string]string{"dsh-calm": "untested", "dsh-exits": "untested", "dsh-giver": "untested", "dsh-taker": "untested"}, "--dsh", drifted.Bin+"/dsh")
	if len(out.Issues) != 1 || w.find(out.output, "DSH_INSTALLATION_BROKEN").Package != "" {
		t.Errorf("%s", out.text)
	}
}

func TestTryOnAHarnessThatStartsWithoutAFailedPlugin(t *testing.T) {
	w := laterWorld(t, "0.2.2-rc.5")
	w.try(0, "works", map[string]string{"dsh-calm": "works"}, "--dsh", lab.Harness(t).Bin+"/dsh")
	w.try(1, "breaks", map[string]string{"dsh-calm": "works", "dsh-boom": "breaks"}, w.Pack(lab.Plugin{Name: "dsh-boom", Apply: "throw new Error('no fuel')"}))
	w.find(w.try(1, "breaks", nil, w.Pack(lab.Plugin{Name: "dsh-future", Manifest: map[string]any{"peerDependencies": map[string]string{"@deepseek-ai/dsh": "^9.0.0"}}})).output, "PLUGIN_INCOMPATIBLE")
	w.find(w.try(1, "works", nil, w.Pack(lab.Plugin{Name: "dsh-rival", Patch: off("calm")}), "--strict").output, "PLUGIN_DISABLED")
	w.find(w.try(1, "untested", nil, w.Pack(lab.Plugin{Name: "left-pad", Plain: true})).output, "PACKAGE_NOT_A_BUNDLE")
	if out := w.try(2, "", nil, "dsh-not-in-the-offline-store"); !strings.Contains(out.Error, "could not be installed") || !strings.Contains(out.Error, "ERR_PNPM") {
		t.Errorf("%s", out.text)
	}
}

func TestTryRefusesBadArguments(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	for args, want := range map[string]string{
		"": "try takes one", "a b": "try takes one", "-- --global": "is not a package", "./gone": "no tarball or folder", "gone.tgz": "no tarball or folder",
		"--clean": "has no package.json", "a --profile mine": "no profile", "a --clean --profile mine": "no stock profile", "a --timeout 0": "timeout",
	} {
		if out := w.try(2, "", nil, strings.Fields(args)...); !strings.Contains(out.Error, want) {
			t.Errorf("try %s: %s", args, out.text)
		}
	}
}

func TestTryInterruptedLeavesNothing(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	mark := filepath.Join(w.Root, "pid")
	cmd := w.command("try", w.Pack(lab.Plugin{Name: "dsh-hang", Apply: "labWrite(" + strconv.Quote(mark) + ", String(process.pid)); await new Promise(() => setInterval(() => {}, 1000))"}))
	var said strings.Builder
	cmd.Stderr = &said
	w.must(cmd.Start())
	pid := 0
	for deadline := time.Now().Add(3 * time.Minute); pid == 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(mark)
		pid, _ = strconv.Atoi(string(text))
	}
	w.must(cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); !errors.As(err, new(*exec.ExitError)) || cmd.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(said.String(), "This runs the code of") {
		t.Errorf("%v:\n%s", err, &said)
	}
	if left, _ := filepath.Glob(filepath.Join(w.Root, "tmp", "dsh-doctor-*")); pid == 0 || proc.Alive(pid) || left != nil || len(w.Snapshot()) > 0 {
		t.Errorf("left process %d, %v or %v", pid, left, w.Snapshot())
	}
}
