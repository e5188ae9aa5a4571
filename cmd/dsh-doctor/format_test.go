//go:build unix

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

// hasKey follows a dotted path, through the first item of each list.
func hasKey(value any, path string) bool {
	for key := range strings.SplitSeq(path, ".") {
		if list, isList := value.([]any); isList && len(list) > 0 {
			value = list[0]
		}
		object, _ := value.(map[string]any)
		next, found := object[key]
		if value = next; !found {
			return false
		}
	}
	return true
}

func under(parent, keys string) string {
	return " " + parent + "." + strings.Join(strings.Fields(keys), " "+parent+".") + " "
}

// These keys are released. One may join them, but none may go while formatVersion is 1.
func TestEachCommandKeepsItsJSONKeys(t *testing.T) {
	t.Parallel()
	const (
		issue      = "code severity title message recoverability"
		summary    = "errors warnings info"
		checkpoint = "formatVersion id profile kind createdAt valid dshVersion packages files.relativePath files.sourcePath files.present files.sha256 files.mode "
		daemon     = "running portOpen state logFile pid harnessPid profile startedAt url starts"
	)
	recovery := "report.issues found confirmation boot.after boot.count" + under("plan", "id scanId createdAt expiresAt fingerprint") +
		under("plan.actions", "id issueCode kind title description risk step reversible needsRestart changes.file changes.status changes.diff") +
		under("run", "id phase profile startedAt finishedAt checkpointId healthyCheckpointId results.actionId results.ok results.message") +
		under("run.verification", "structural liveProbe message summary")

	w := newWorld(t, thrower)
	w.storeLog(w.SessionRoot(), 1, intact)
	pin := func(keys string, args ...string) (printed any) {
		t.Helper()
		out, _ := w.command(append([]string{args[0], "--json"}, args[1:]...)...).Output()
		stdout := string(out)
		if err := json.Unmarshal(out, &printed); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, stdout)
		}
		if object, isObject := printed.(map[string]any); isObject && (object["formatVersion"] != 1.0 || strings.Count(stdout, "\n  \"formatVersion\"") != 1) {
			t.Errorf("%v should have one formatVersion:\n%s", args, stdout)
		}
		for key := range strings.FieldsSeq(keys) {
			if !hasKey(printed, key) {
				t.Fatalf("%v lacks %s:\n%s", args, key, stdout)
			}
		}
		return printed
	}

	pin("error exitCode", "rollback", "none")
	pin("id checks.passed checks.skipped"+under("issues", issue)+under("summary", summary)+under("profiles", "name path exists dependencies bundles")+
		under("environment", "doctorVersion supportedDsh dshHome node platform online generatedAt dshVersion"), "scan")
	pin("root summary"+under("sessions", "id verdict file size turns modifiedAt createdAt project"), "sessions")
	pin(under("finding", "code severity recoverability meaning repair"), "explain", "CONFIG_PERMISSION")
	pin(under("rows", "id name state config history"), "explain", "diary")
	pin("status profile port exitCode boots"+under("issues", issue), "boot")
	pin(recovery+"boot.before"+under("found", issue), "recover", "--yes")
	pin("doctorVersion node platform arch generatedAt rootCause issues profiles.name recovery"+under("summary", summary)+under("profiles.plugins", "name source state")+
		under("runs", "startedAt profile phase results")+under("lastFailedBoot", "at profile status phase issues"), "report", "--port", "0")
	pin("output", "report", "--port", "0", "--output", "report.md")
	w.Setenv("THROWER_FIXED", "1")
	pin(recovery, "enable", thrower.Name, "--yes")
	saved, _ := pin(checkpoint+"boot", "checkpoint").(map[string]any)
	if _, isList := pin(checkpoint, "checkpoint", "list").([]any); !isList {
		t.Error("checkpoint list should print a list")
	}
	w.Append(patchFile, "# later\n")
	pin("checkpoint plugins files.file files.status files.diff", "checkpoint", "diff")
	pin(checkpoint+"changes.file undoCheckpointId", "rollback", saved["id"].(string))
	pin("verdict profile clean dshVersion package.spec package.name plugins issues summary existing boots", "try", w.Pack(lab.Plugin{Name: "dsh-new"}))
	pin("profile exitCode starts crashes", "launch", "--", "--help")

	t.Cleanup(func() { w.daemon("stop") })
	pin(daemon, "start", "--", "--no-open", "--port", "0")
	pin(daemon, "status")
	pin("stopped", "stop")

	if sarif, _, _ := w.text("scan", "--format", "sarif"); !strings.Contains(sarif, `"$schema"`) || strings.Contains(sarif, "formatVersion") {
		t.Error("SARIF allows no key of ours at its top")
	}
}
