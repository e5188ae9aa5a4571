package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/proc"
)

// npmShim is how npm's dsh.cmd starts the script.
const npmShim = "@ECHO off\r\nSET dp0=%~dp0\r\nnode  \"%dp0%\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js\" %*\r\n"

// miniatureWorld has testdata/miniature.mjs installed as npm would, and a home with a space and Chinese in its path.
func miniatureWorld(t *testing.T) *world {
	t.Helper()
	bin := filepath.Join(t.TempDir(), "张 三", "npm")
	w := &world{lab.NewHome(t, lab.Install{Bin: bin}), t}
	w.Dir = filepath.Join(w.User, "我的 harness")
	w.Setenv("DSH_HOME", w.Dir)
	script, err := os.ReadFile("../../testdata/miniature.mjs")
	w.must(err)
	const cli = "node_modules/@deepseek-ai/dsh/"
	files := map[string]string{
		"dsh.cmd": npmShim, "dsh.ps1": "", cli + "lib/bin.js": string(script),
		cli + "package.json": `{"name":"@deepseek-ai/dsh","version":"0.1.0-rc.8","type":"module"}`,
	}
	for name, patch := range map[string]string{harness.BaseBundle: "[]", harness.WebBundle: "- insert: [{id: " + harness.RowWebServer + ", name: 'node:http'}]"} {
		files["node_modules/"+name+"/package.json"] = `{"name":"` + name + `","version":"0.1.0-rc.8","dsh":{"bundle":{"patch":"cordis.patch.yml"}}}`
		files["node_modules/"+name+"/cordis.patch.yml"] = patch
	}
	for name, text := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(bin, name)), 0o700))
		w.must(os.WriteFile(filepath.Join(bin, name), []byte(text), 0o700))
	}
	w.Write(manifestFile, `{"dsh":{"profile":{"bundles":["`+harness.BaseBundle+`","`+harness.WebBundle+`"]}}}`)
	w.Write(patchFile, "[]\r\n")
	return w
}

func TestAScanFindsTheShimAndItsAdvicePastes(t *testing.T) {
	w := miniatureWorld(t)
	w.Write(patchFile, row("absent", "dsh-absent"))
	w.Setenv("DSH_HOME", strings.ToUpper(w.Dir))
	said, _, status := w.text("scan", "--lang", "zh")
	if status != 1 || !strings.Contains(said, "dsh.cmd plugin --profile web add dsh-absent") || !strings.Contains(said, "错误") ||
		strings.Contains(strings.ToUpper(said), strings.ToUpper(w.User)) {
		t.Errorf("scan exited %d:\n%s", status, said)
	}
}

func TestTheSupervisorStopsAHarnessWithoutKillingIt(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node.js")
	}
	w := miniatureWorld(t)
	var state struct {
		Running, PortOpen, Stopped bool
		Pid, HarnessPid, Starts    int
		State                      string
	}
	ask := func(args ...string) {
		t.Helper()
		if out, _ := w.command(append([]string{args[0], "--json"}, args[1:]...)...).Output(); json.Unmarshal(out, &state) != nil {
			t.Fatalf("%v printed:\n%s", args, out)
		}
	}
	t.Cleanup(func() { ask("stop") })
	if ask("start", "--", "--port", "0"); state.State != "up" || !state.PortOpen {
		t.Fatalf("start: %+v\n%s", state, w.Read("doctor/run/dsh.log"))
	}
	if said, err := w.command("launch", "--safe-mode").CombinedOutput(); err == nil || !strings.Contains(string(said), "is running on this home") {
		t.Errorf("safe mode beside a running Harness: %v, %s", err, said)
	}
	if !proc.Identify(state.HarnessPid).End() {
		t.Fatal("the Harness cannot be killed")
	}
	eventually(t, "the second start", func() bool { ask("status"); return state.State == "up" && state.Starts == 2 })

	flushed, before := filepath.Join(w.Project, "flushed"), state
	if harness.Exists(flushed) {
		t.Fatal("a killed Harness has flushed")
	}
	if ask("stop"); !state.Stopped || proc.Alive(before.Pid) || proc.Alive(before.HarnessPid) || !harness.Exists(flushed) {
		t.Errorf("stop: %+v, flushed: %v", state, harness.Exists(flushed))
	}
}
