package checkpoint

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
)

const (
	originalID       = "2026-08-20T09-15-02-114Z-5d41402a"
	originalManifest = `{"dependencies":{"notes":"^1.0.0"}}`
)

// plantOriginal stores a healthy checkpoint as the original tool does, made in a home that has since moved.
func (m machine) plantOriginal(separator string, extra ...string) {
	dir := "doctor/checkpoints/web/" + originalID
	var files []map[string]any
	for _, rel := range append([]string{
		"profile/package.json", "profile/cordis.patch.yml", "profile/cordis.yml", "profile/pnpm-workspace.yaml", "profile/pnpm-lock.yaml",
		"home/settings.yaml", "home/settings.yml", "home/settings.json",
	}, extra...) {
		text, present := map[string]string{"profile/package.json": originalManifest, "home/settings.yaml": "theme: dark\r\n"}[rel]
		file := map[string]any{"relativePath": strings.ReplaceAll(rel, "/", separator), "sourcePath": m.Home.Path("../former", rel), "present": present}
		if present {
			file["sha256"] = Hash([]byte(text))
			m.write(dir+"/files/"+rel, text)
		}
		files = append(files, file)
	}
	index, err := json.Marshal(map[string]any{
		"id": originalID, "profile": "web", "kind": "healthy", "createdAt": "2026-08-20T09:15:02.160Z", "valid": true, "files": files,
	})
	must(m.t, err)
	m.write(dir+"/checkpoint.json", string(index))
}

func TestOriginalCheckpointsOpen(t *testing.T) {
	for _, separator := range []string{"/", `\`} {
		m := newMachine(t)
		m.plantOriginal(separator)
		m.write("cordis.patch.yml", "[]") // not covered, which is not the same as absent
		now := m.Load("web")
		baseline := LastHealthy(now)
		if baseline == nil {
			t.Fatalf("%s: %v", separator, m.find("5d41").Verify())
		}
		var changed []string
		for _, change := range baseline.Files(now) {
			changed = append(changed, change.Path)
		}
		if !slices.Equal(changed, []string{now.Path(harness.ManifestName), m.Home.Path(harness.SettingsName)}) ||
			string(m.saved(baseline.Checkpoint, "settings.yaml")) != "theme: dark\r\n" ||
			!slices.Equal(baseline.Plugins(now), []PluginChange{{"notes", "^1.0.0", ""}}) {
			t.Errorf("%s: files %v, plugins %v", separator, changed, baseline.Plugins(now))
		}
	}
}

func TestCheckpointsThatLeaveTheHomeAreRefused(t *testing.T) {
	for _, separator := range []string{"/", `\`} {
		for _, rel := range []string{
			"../outside", "/outside", "C:/outside", "home/../outside", "home//outside", "profile/../../../outside", "other/file",
			"", "home", "home/.", "profile/a/..", "home/.credentials.yaml", "home/.Credentials.yaml", "home/.credentials.yaml/.",
		} {
			m := newMachine(t)
			m.plantOriginal(separator, rel)
			if _, err := m.find(originalID).Open(m.Setup); err == nil || NewestHealthy(m.Home, "web") != nil {
				t.Errorf("%q with %s can be restored", rel, separator)
			}
		}
	}
}

func TestAnIndexCannotNameAnotherFolder(t *testing.T) {
	m := newMachine(t)
	m.write("doctor/checkpoints/web/a/checkpoint.json", `{"id":"a","profile":"../.."}`)
	m.write("doctor/checkpoints/web/b/checkpoint.json", `{"id":"../..","profile":"web"}`)
	if got := List(m.Home, ""); len(got) > 0 {
		t.Errorf("listed %v", ids(got))
	}
}

// testdata/format1 is the doctor folder in format version 1. Never regenerate it: users have such folders.
func TestFormat1StillOpens(t *testing.T) {
	m := newMachine(t)
	must(t, os.CopyFS(m.Home.DoctorDir(), os.DirFS("testdata/format1")))
	now := m.Load("web")
	baseline := LastHealthy(now)
	if baseline == nil || !slices.Equal(baseline.Plugins(now), []PluginChange{{"notes", "1.2.0", ""}}) ||
		string(m.saved(baseline.Checkpoint, "cordis.patch.yml")) != "# 注释\r\n[]\r\n" {
		t.Fatalf("the healthy checkpoint: %+v", baseline)
	}
	journal, err := ReadJournal(m.Home)
	must(t, err)
	repair := m.find(journal.CheckpointID)
	must(t, repair.Verify())
	tree, credentials := repair.Entry(m.Home.Path("sessions/project/one")), repair.Entry(m.Home.Path(harness.CredentialsName))
	if repair.Kind != PreRepair || !repair.Pinned || tree.Type != Tree || !tree.Present || credentials.Type != ModeOnly || credentials.Mode != 0o644 ||
		!slices.Equal(journal.Touched, []string{tree.RelativePath, credentials.RelativePath}) {
		t.Errorf("the unfinished repair: %+v, %+v", repair, journal)
	}
	if off := ReadLedger(now); len(off) != 1 || off[0].Plugin != "clock" || off[0].Spec != "^2.0.0" || off[0].Index != 2 {
		t.Errorf("the ledger: %+v", off)
	}
}

// testdata/format1-sealed has the same journal and index with their checksums. Never regenerate it either.
func TestFormat1ChecksumsStillMatch(t *testing.T) {
	m := newMachine(t)
	must(t, os.CopyFS(m.Home.DoctorDir(), os.DirFS("testdata/format1")))
	for _, damaged := range []bool{false, true} {
		for name, dir := range map[string]string{"journal.json": "doctor/", indexName: "doctor/checkpoints/web/2027-01-02T09-13-29-493Z-d6a13a2b/"} {
			data, err := os.ReadFile("testdata/format1-sealed/" + name)
			must(t, err)
			text := strings.ReplaceAll(string(data), "\n", "\r\n") // the layout does not count
			if damaged && name == indexName {
				text = strings.Replace(text, `"pinned": true`, `"pinned": false`, 1)
			}
			m.write(dir+name, text)
		}
		journal, err := ReadJournal(m.Home)
		must(t, err)
		if _, err := journal.Checkpoint(m.Home); (err != nil) != damaged {
			t.Errorf("damaged %v: %v", damaged, err)
		}
	}
}
