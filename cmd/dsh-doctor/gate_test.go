package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	checkedInManifest = `{
  "dependencies": { "dsh-diary": "^1.0.0" },
  "dsh": { "profile": { "bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", "dsh-diary"] } }
}
`
	leakyOverride = "- id: diary\n  config: { 名字: 😀, apiKey: " + apiKey + " }\n"
)

// checkIn writes files as git does, into a repository at the working folder.
func (w *world) checkIn(files map[string]string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Join(w.Project, ".git"), 0o755))
	for rel, text := range files {
		path := filepath.Join(w.Project, rel)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte(text), 0o644))
	}
}

func (w *world) prints(want int, args []string, texts ...string) string {
	w.t.Helper()
	stdout, stderr, status := w.text(args...)
	if status != want {
		w.t.Fatalf("%v exited %d, want %d:\n%s%s", args, status, want, stdout, stderr)
	}
	for _, text := range texts {
		if !strings.Contains(stdout+stderr, text) {
			w.t.Errorf("%v did not print %q:\n%s%s", args, text, stdout, stderr)
		}
	}
	return stdout
}

func codesOf(out output) (codes []string) {
	for _, found := range out.Issues {
		codes = append(codes, found.Code)
	}
	slices.Sort(codes)
	return codes
}

func TestCheckoutWithoutHarness(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.Setenv("PATH", "")
	w.find(w.doctor(1, "scan"), "DSH_NOT_FOUND")

	w.checkIn(map[string]string{
		"home/profiles/web/package.json": checkedInManifest, "home/profiles/web/cordis.patch.yml": userPatch + off("locale"),
		"home/.credentials.yaml": "DEEPSEEK_API_KEY: " + apiKey + "\n", "home/settings.yaml": userSettings,
		"lone/package.json": checkedInManifest, "lone/cordis.patch.yml": userPatch, "app/package.json": "{}",
	})
	w.Write(homePatch, "[ this computer's own home is broken")
	for _, path := range []string{"home", "home/profiles/web/", "lone", "lone/cordis.patch.yml"} {
		if out := w.doctor(0, "scan", path, "--strict"); len(out.Issues) > 0 || !strings.Contains(out.text, `"check": "browser-halves"`) {
			t.Errorf("%s has findings, or names no skipped check:\n%s", path, out.text)
		}
	}
	w.prints(0, []string{"scan", "lone"}, "No Harness is installed", "browser-halves", "Checked in part: bundles")
	w.prints(2, []string{"scan", "app"}, "neither a Harness home")
	w.prints(2, []string{"scan", "nowhere"}, "cannot scan that path")

	w.checkIn(map[string]string{
		"lone/package.json": strings.Replace(checkedInManifest, `"dsh-diary"]`, `"dsh-diary", "dsh-typo", "@deepseek-ai/dsh-base"]`, 1),
		"home/profiles/web/cordis.patch.yml": leakyOverride + row("twin", "dsh-diary") + row("gone", "./gone.js") + "- insert: [{id: nameless}]\n" +
			"- id: webserver\n  config: {host: 0.0.0.0}\n- disabled: true\n",
		"home/cordis.patch.yml": row("twin", "dsh-diary"), "home/settings.yaml": "a: [",
	})
	for path, want := range map[string]string{
		"lone": "DUPLICATE_BUNDLE PROFILE_DEPENDENCY_MISSING",
		"home": "DUPLICATE_ROW_ID PATCH_NAME_UNRESOLVED PATCH_OVERRIDE_UNMATCHED PATCH_ROW_INVALID SECRET_IN_PATCH SETTINGS_INVALID WEB_SERVER_EXPOSED",
	} {
		out := w.doctor(1, "scan", path)
		if got := strings.Join(codesOf(out), " "); got != want || strings.Contains(out.text, "dsh-doctor recover") {
			t.Errorf("%s: got %s, want %s, and no command for another home:\n%s", path, got, want, out.text)
		}
	}
}

func TestCheckoutOfARealProfile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.works()
	files := map[string]string{}
	for _, name := range []string{"package.json", "cordis.patch.yml", "pnpm-lock.yaml", "pnpm-workspace.yaml"} {
		files["web/"+name] = w.Read("profiles/web/" + name)
	}
	w.checkIn(files)
	w.prints(0, []string{"scan", "web", "--strict"}, "plugins are not installed")

	// Installed, the same folder is checked in full.
	install := w.Command("pnpm", "install", "--no-frozen-lockfile")
	install.Dir = filepath.Join(w.Project, "web")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if out := w.prints(0, []string{"scan", "web", "--strict"}); strings.Contains(out, "browser-halves") {
		t.Errorf("a check was skipped needlessly:\n%s", out)
	}
	bare := emptyWorld(t)
	bare.Setenv("PATH", "")
	bare.prints(0, []string{"scan", install.Dir, "--strict", "--include-paths"}, "No Harness is installed")
	w.must(os.RemoveAll(filepath.Join(install.Dir, "node_modules")))

	clash := userPatch + row("locale", diary.Name)
	w.checkIn(map[string]string{"web/cordis.patch.yml": clash})
	if found := w.find(w.doctor(1, "scan", "web"), "DUPLICATE_ROW_ID"); found.File != "./web/cordis.patch.yml" || found.Line != 7 {
		t.Errorf("the clash is at %s:%d", found.File, found.Line)
	}
	if w.Write(patchFile, clash); w.Boot().Up {
		t.Error("the Harness boots with what the gate refused")
	}
}

type sarifResult struct {
	RuleID    string
	RuleIndex int
	Locations []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI, URIBaseID string }
			Region           struct{ StartLine, StartColumn int }
		}
	}
	PartialFingerprints map[string]string
	Suppressions        []struct{ Kind string }
}

func (w *world) validateSARIF(log string) string {
	w.t.Helper()
	validator := exec.Command("node", "../../testdata/oracles/sarif.mjs")
	validator.Stdin = strings.NewReader(log)
	out, err := validator.CombinedOutput()
	if err != nil {
		w.t.Fatalf("the validator needs `npm ci`, which `make test` runs: %v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// sarif returns the results of a valid log, by code.
func (w *world) sarif(want int, args ...string) map[string]sarifResult {
	w.t.Helper()
	text := w.prints(want, append([]string{"scan", "--format", "sarif"}, args...))
	if verdict := w.validateSARIF(text); verdict != "valid" {
		w.t.Fatalf("%s:\n%s", verdict, text)
	}
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []sarifResult
		}
	}
	w.must(json.Unmarshal([]byte(text), &log))
	results := map[string]sarifResult{}
	for _, result := range log.Runs[0].Results {
		if len(result.Locations) != 1 || log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID != result.RuleID {
			w.t.Fatalf("%s has no location, or another's rule", result.RuleID)
		}
		results[result.RuleID] = result
	}
	return results
}

func TestGateFormats(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	if w.validateSARIF(`{"version": "2.1.0", "runs": [{}]}`) == "valid" {
		t.Fatal("the validator accepts a run without a tool")
	}
	const dir, patch = "配置, 100%", "配置, 100%/cordis.patch.yml"
	w.checkIn(map[string]string{dir + "/package.json": checkedInManifest, patch: leakyOverride})
	w.Project = filepath.Join(w.Project, dir) // paths start at the repository's root, wherever the job stands
	leak := w.sarif(1, ".", "--strict")["SECRET_IN_PATCH"]
	if at := leak.Locations[0].PhysicalLocation; at.ArtifactLocation.URI != "%E9%85%8D%E7%BD%AE,%20100%25/cordis.patch.yml" ||
		at.Region.StartLine != 2 || at.Region.StartColumn != 28 || len(leak.Suppressions) > 0 {
		t.Errorf("the secret is at %+v", leak)
	}
	w.prints(0, []string{"scan", ".", "--format", "github"}, "::warning file=配置%2C 100%25/cordis.patch.yml,line=2,col=28,title=SECRET_IN_PATCH::")

	w.must(os.WriteFile(filepath.Join(w.Project, "cordis.patch.yml"), []byte("# moved\n"+leakyOverride), 0o644))
	moved := w.sarif(0, ".", "--strict", "--ignore", "web_server_exposed,secret_in_patch")["SECRET_IN_PATCH"]
	const key = "dshDoctorFinding/v1"
	if len(moved.Suppressions) != 1 || moved.PartialFingerprints[key] != leak.PartialFingerprints[key] || len(leak.PartialFingerprints[key]) != 18 {
		t.Errorf("ignored and moved, it is %+v; it was %+v", moved, leak)
	}
	w.prints(0, []string{"scan", ".", "--strict", "--ignore", "Secret_In_Patch"}, "Ignored 1 finding with the code SECRET_IN_PATCH")
	w.prints(2, []string{"scan", "--ignore", "SECRET_IN_PACTH"}, "did you mean SECRET_IN_PATCH?")
	w.prints(2, []string{"scan", "--ignore", "web-exposed"}, "did you mean WEB_SERVER_EXPOSED?")
	w.prints(2, []string{"scan", "--format", "xml"}, "--format must be")
	w.prints(2, []string{"scan", "--format", "sarif", "--json"}, "either")

	hostile := `- insert: [{id: x, name: "./a\n::add-mask::b ##[error]c %0A.js"}]` + "\n"
	w.must(os.WriteFile(filepath.Join(w.Project, "cordis.patch.yml"), []byte(hostile+hostile+row("y", "./gone.js")), 0o644))
	for line := range strings.Lines(w.prints(1, []string{"scan", ".", "--format", "github", "--ignore", "DUPLICATE_ROW_ID"}, "never hides an error")) {
		if annotation := strings.HasPrefix(line, "::error ") || strings.HasPrefix(line, "::notice "); !annotation && strings.ContainsAny(line, ":#") {
			t.Errorf("the runner could obey %q", line)
		}
	}

	// This computer's own home lies outside the repository, and some of its findings have no file.
	w.Write(patchFile, "[")
	w.Write(manifestFile, checkedInManifest)
	for code, result := range w.sarif(1) {
		if at := result.Locations[0].PhysicalLocation.ArtifactLocation; at.URIBaseID != "DSH_HOME" || !strings.HasPrefix(at.URI, "profiles/web/") {
			t.Errorf("%s is at %+v", code, at)
		}
	}
}
