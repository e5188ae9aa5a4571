package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/scan"
)

func TestBadArgumentsExitTwoWithOneJSONValue(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	for _, args := range [][]string{
		{"scna"}, {"scan", "--bogus"}, {"scan", "extra"}, {"scan", "-p", "../x"}, {"scan", "--dsh", w.Project},
		{"boot", "--port", "70000"}, {"boot", "--timeout", "0"}, {"rollback"}, {"rollback", "f00"}, {"checkpoint", "diff"},
		{"checkpoint", "-p", "nope"}, {"enable", "x"}, {"explain", "NO_SUCH_CODE"}, {"launch", "web"},
	} {
		if out := w.doctor(2, args...); out.Error == "" {
			t.Errorf("%v: %s", args, out.text)
		}
	}
	if entries, _ := os.ReadDir(w.Dir); len(entries) > 0 {
		t.Errorf("a refused command wrote %v", entries)
	}
	if stdout, _, _ := w.text("-V"); stdout != scan.Version+"\n" {
		t.Errorf("version: %q", stdout)
	}
}

func TestNothingToExamineGetsAClearMessage(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.find(w.doctor(0, "scan"), "NO_PROFILES")
	for _, command := range []string{"scan", "boot", "recover"} {
		w.find(w.doctor(1, command, "-p", "nope"), "PROFILE_MISSING")
	}
	w.Setenv("PATH", w.Project)
	out := w.doctor(1, "scan")
	w.find(out, "DSH_NOT_FOUND")
	w.find(out, "NODE_MISSING")
	if out := w.doctor(1, "boot"); out.Status != "spawn-error" {
		t.Errorf("%s", out.text)
	}
	w.doctor(2, "launch")

	w.must(os.WriteFile(filepath.Join(w.Project, "node"), []byte("#!/bin/sh\necho v20.11.0\n"), 0o700))
	w.find(w.doctor(1, "scan"), "NODE_VERSION_UNSUPPORTED")
}

// The original tool's keys, which scripts rely on.
func TestJSONKeepsTheOriginalKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append(patchFile, "[]\n")
	const report = "id environment.doctorVersion environment.supportedDsh environment.dshHome environment.node environment.platform environment.online environment.generatedAt " +
		"profiles.name profiles.path profiles.exists profiles.dshVersion profiles.dependencies profiles.bundles summary.errors summary.warnings summary.info " +
		"issues.code issues.severity issues.title issues.message issues.profile issues.file issues.recoverability"
	const saved = "id profile kind createdAt valid files.relativePath files.sourcePath files.present files.sha256"
	hasKeys := func(out output, keys string) {
		t.Helper()
		for path := range strings.FieldsSeq(keys) {
			var value any
			w.must(json.Unmarshal([]byte(out.text), &value))
			for key := range strings.SplitSeq(path, ".") {
				if list, isList := value.([]any); isList && len(list) > 0 {
					value = list[0]
				}
				parent, _ := value.(map[string]any)
				value = parent[key]
			}
			if value == nil {
				t.Errorf("no %s in:\n%s", path, out.text)
			}
		}
	}
	hasKeys(w.doctor(1, "scan"), report)
	hasKeys(w.doctor(1, "boot"), "status port exitCode evidence issues")
	recovered := w.doctor(0, "recover")
	hasKeys(recovered, "report.summary confirmation boot.before.status boot.after.status plan.id plan.scanId plan.createdAt plan.expiresAt plan.fingerprint "+
		"plan.actions.id plan.actions.issueCode plan.actions.kind plan.actions.title plan.actions.description plan.actions.risk plan.actions.reversible plan.actions.needsRestart "+
		"run.id run.phase run.startedAt run.finishedAt run.profile run.checkpointId run.results.actionId run.results.ok run.results.message "+
		"run.verification.structural run.verification.liveProbe run.verification.message")
	hasKeys(w.doctor(0, "checkpoint"), saved)
	hasKeys(w.doctor(0, "rollback", recovered.Run.CheckpointID), saved)
}

func TestAFindingReadsWellAsPlainText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append(patchFile, "- id: weather\n  config:\n    token: "+secret+"\n    城市: @上海\n")
	want := `error  Profile "web" cannot start: cordis.patch.yml is not a valid patch  [CORDIS_PATCH_INVALID]

  $DSH_HOME/profiles/web/cordis.patch.yml:9:9
  8 |     token: <redacted>
  9 |     城市: @上海
    |           ^ a value that starts with @ needs quotes

  The Harness cannot parse it: a value that starts with @ needs quotes.

  Repair it (your current files are saved first):
    dsh-doctor recover --profile web
`
	if stdout, _, status := w.text("--port", "0"); status != 1 || !strings.Contains(stdout, want) {
		t.Errorf("exited %d, and printed:\n%s", status, stdout)
	}
	if stdout, _, _ := w.text("scan", "--include-paths"); !strings.Contains(stdout, w.Path(patchFile)) {
		t.Errorf("no real path in:\n%s", stdout)
	}
}

func TestExplain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write(homePatch, "- id: diary\n  disabled: true\n  config:\n    folder: x\n    apiKey: "+apiKey+"\n")
	stdout, _, _ := w.text("explain", diary.Name)
	for _, part := range []string{
		"off  diary (dsh-diary)", "dsh-diary, line 2 of its patch, inserts it", "$DSH_HOME/profiles/web/cordis.patch.yml:3 replaces config\n",
		"$DSH_HOME/cordis.patch.yml:2 switches it off", "$DSH_HOME/cordis.patch.yml:3 replaces config, dropping size", "folder: x",
	} {
		if !strings.Contains(stdout, part) {
			t.Errorf("no %q in:\n%s", part, stdout)
		}
	}
	if stdout, _, _ := w.text("explain", "port_in_use"); !strings.Contains(stdout, "PORT_IN_USE") {
		t.Errorf("%s", stdout)
	}
}
