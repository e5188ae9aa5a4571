package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/lab"
)

// prose is what a Markdown renderer would interpret: all but fenced blocks and code spans.
func prose(t *testing.T, markdown string) string {
	t.Helper()
	var text strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		switch bare := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "```"):
			fence = strings.TrimSuffix(bare, "text")
		default:
			for i, piece := range strings.Split(line, "`") {
				if i%2 == 0 {
					text.WriteString(piece)
				}
			}
		}
	}
	if fence != "" {
		t.Errorf("a fence is left open:\n%s", markdown)
	}
	return text.String()
}

func TestReportIsSafeToPaste(t *testing.T) {
	t.Parallel()
	const name, bare = "zhangwei", "lowercase" + secret
	w := newWorld(t, lab.Plugin{Name: "dsh-loud", Apply: "throw new Error('boom ``` <img src=x> ![a](https://example.com/friend/a.png) @octocat for ZhangWei with " + bare + "')"})
	w.Setenv("USER", name)
	w.Append(keysFile, "OTHER: "+bare+"\n")
	logs := w.MakeSessions(1, 1, 0.01)
	w.doctor(1, "recover")
	if history := w.Read("doctor/history.json"); strings.Contains(history, secret) || strings.Contains(history, w.User) {
		t.Errorf("the history holds a secret or a path:\n%s", history)
	}

	var summary struct {
		DoctorVersion, Node, Platform, DshVersion, RootCause string
		Recovery                                             struct{ Phase string }
		LastFailedBoot                                       struct{ Issues []issue }
	}
	w.must(json.Unmarshal([]byte(w.doctor(0, "report", "--port", "0").text), &summary))
	if summary.DshVersion == "" || summary.Node == "" || summary.Recovery.Phase != "failed" || !strings.Contains(summary.RootCause, "dsh-loud") ||
		summary.LastFailedBoot.Issues[0].Code != string(finding.PluginFailed) {
		t.Errorf("the summary is %+v", summary)
	}

	w.replace(manifestFile, `"dependencies": {`, `"dependencies": {"a": "github:friend/a", "b": "link:../../friend/b", "c`+"`|<b>"+`": "git+ssh://git@example.com/friend/c.git",`)
	w.must(os.WriteFile(logs[0], []byte("my private thoughts"), 0o600))
	before := w.Snapshot()
	for _, flag := range []string{"--include-paths", "--json"} {
		out := w.prints(0, []string{"report", "--port", "0", flag}, "boom", "<user>", "dsh-diary", string(finding.SessionCorrupt))
		for _, private := range []string{name, "friend", "thoughts", strings.ToLower(w.User), strings.ToLower(filepath.Base(filepath.Dir(filepath.Dir(logs[0]))))} {
			if strings.Contains(strings.ToLower(out), private) {
				t.Errorf("with %s, the report holds %q:\n%s", flag, private, out)
			}
		}
		if flag != "--json" && strings.ContainsAny(prose(t, out), "<@[") {
			t.Errorf("a plugin's text would be rendered:\n%s", out)
		}
	}
	if after := w.Snapshot(); len(after) != len(before) || after["doctor/history.json"] != before["doctor/history.json"] {
		t.Error("the report changed the home")
	}

	// As broken as can be: the runs before the damage still count.
	w.Write("doctor/history.json", strings.TrimSuffix(strings.TrimSpace(w.Read("doctor/history.json")), "]")+`, 7, {"phase": [`)
	for _, file := range []string{manifestFile, patchFile, homePatch, settingsFile, workspaces, "doctor/journal.json"} {
		w.Write(file, "\x00{[")
	}
	w.Setenv("PATH", "")
	w.prints(0, []string{"report", "--port", "0"}, "history is damaged", "Last failed boot", "`dsh-diary` | `1.0.0`", string(finding.ManifestInvalid))

	w.prints(0, []string{"report", "--port", "0", "-o", "报告.json"}, "报告.json")
	if saved, err := os.ReadFile(filepath.Join(w.Project, "报告.json")); err != nil || !json.Valid(saved) {
		t.Errorf("%v: %s", err, saved)
	}
	w.prints(2, []string{"report", "--port", "0", "-o", w.Path(patchFile)}, "would replace")
}
