package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
)

// storeLog makes up a conversation in the project folder, and stores what damage makes of its bytes.
func (w *world) storeLog(root session.Root, seed uint64, damage func([]byte) []byte) (path, id string) {
	log := lab.NewSessionLog(seed, 60_000, w.Project)
	data := log.Bytes()
	if root.Plain {
		data = log.Text()
	}
	return w.PutSession(root, log.Header, damage(data)), log.Header.ID
}

func intact(data []byte) []byte { return data }

func holed(data []byte) []byte {
	copy(data[len(data)/2:], bytes.Repeat([]byte{0}, 40))
	return data
}

func (w *world) loads(paths ...string) {
	w.t.Helper()
	for i, answer := range w.LoadSessions(lab.Harness(w.t), paths...) {
		if answer.Stage != "" || answer.Prompts == 0 {
			w.t.Errorf("%s: %+v", filepath.Base(filepath.Dir(paths[i])), answer)
		}
	}
}

func TestSessionsAreListedSalvagedAndRolledBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := w.SessionRoot()
	sound, _ := w.storeLog(root, 1, intact)
	torn, _ := w.storeLog(root, 2, func(data []byte) []byte { return data[:len(data)-5] })
	damaged, damagedID := w.storeLog(root, 3, holed)
	wiped, wipedID := w.storeLog(root, 4, func(data []byte) []byte { return make([]byte, len(data)) })
	w.Write("storages/session_projcache.json", `{"unit":{"name":"session_projcache","version":3},"tables":{"sessions":{"`+damagedID+`":{"identity":{"createdAt":1},"rows":{}}}}}`)
	before := w.files()

	var list struct {
		Sessions []struct{ ID, Verdict, Project, File string }
	}
	w.must(json.Unmarshal([]byte(w.doctor(1, "sessions").text), &list))
	verdicts := map[string]string{}
	for _, log := range list.Sessions {
		if verdicts[log.Verdict] = log.ID; !strings.HasPrefix(log.File, "$DSH_HOME/sessions/*/") || log.Verdict != "blocking" && log.Project != "<project>" {
			t.Errorf("%+v", log)
		}
	}
	if len(verdicts) != 4 || verdicts["damaged"] != damagedID || verdicts["blocking"] != wipedID || verdicts["heals"] == "" {
		t.Errorf("%v", verdicts)
	}
	first, again := w.doctor(1, "scan"), w.doctor(1, "scan", "--no-cache")
	if len(first.Issues) != len(again.Issues) || first.Issues[0].Severity != "error" || first.Issues[1].Severity != "warning" {
		t.Errorf("%s\n%s", first.text, again.text)
	}
	w.doctor(1, "recover")
	w.unchanged(before)

	out := w.doctor(0, "recover", "--yes", "--strict")
	w.loads(sound, torn, damaged)
	if _, err := os.Stat(wiped); err == nil || !strings.Contains(out.text, `"promptsKept"`) || strings.Contains(w.Read("storages/session_projcache.json"), damagedID) {
		t.Errorf("%s", out.text)
	}

	// The conversation goes on, and a rollback must not lose that.
	salvaged, err := os.ReadFile(damaged)
	w.must(err)
	longer := []byte(string(salvaged) + "turns added since")
	w.must(os.WriteFile(damaged, longer, 0o600))
	w.Append(settingsFile, "# set since\n")
	undo := w.doctor(0, "rollback", out.Run.CheckpointID).UndoCheckpointID
	w.replace(settingsFile, "# set since\n", "")
	w.unchanged(before)
	w.doctor(0, "rollback", undo)
	if now, _ := os.ReadFile(damaged); !bytes.Equal(now, longer) {
		t.Error("the turns added since are lost")
	}
}

func TestNoLogIsRewrittenWhileAHarnessRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path, _ := w.storeLog(w.SessionRoot(), 5, holed)
	port := strconv.Itoa(w.Start())
	damaged, err := os.ReadFile(path)
	w.must(err)
	w.Append(patchFile, "[]\n")

	out := w.doctor(1, "recover", "--yes", "--strict", "--port", port)
	if now, _ := os.ReadFile(path); !bytes.Equal(now, damaged) || !strings.Contains(out.text, "stop it") || w.Read(patchFile) != userPatch {
		t.Errorf("the log should be left, and the patch repaired:\n%s", out.text)
	}
}

func TestAConfiguredSessionsFolderIsFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	root := session.Root{Dir: filepath.Join(w.User, "chats"), Plain: true}
	w.Append(patchFile, "- id: session-persistence-jsonl\n  config:\n    root: "+root.Dir+"\n    compression: none\n")
	path, _ := w.storeLog(root, 6, holed)
	damaged, err := os.ReadFile(path)
	w.must(err)

	id := w.doctor(0, "recover", "--yes", "--strict").Run.CheckpointID
	w.loads(path)
	w.doctor(0, "rollback", id)
	if now, _ := os.ReadFile(path); !bytes.Equal(now, damaged) {
		t.Error("the old bytes are not back")
	}
}
