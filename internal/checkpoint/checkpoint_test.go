package checkpoint

import (
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestCopiesAreByteExact(t *testing.T) {
	m := newMachine(t)
	noise := make([]byte, 70_000)
	_, _ = rand.New(rand.NewSource(1)).Read(noise)
	files := map[string]string{
		"profiles/web/package.json": "\ufeff{\r\n}", "profiles/web/cordis.patch.yml": "\xff\xfe[\x00]\x00",
		"profiles/web/pnpm-lock.yaml": string(noise), "cordis.patch.yml": "# \xd6\xd0\xce\xc4\r", "settings.yaml": "",
	}
	for rel, text := range files {
		m.write(rel, text)
	}
	c := m.find(m.create(Manual).ID)
	for rel, text := range files {
		m.write(rel, "overwritten in place")
		if got := m.saved(c, rel); got == nil || string(got) != text {
			t.Errorf("%s: saved %.40q", rel, got)
		}
	}
	if m.saved(c, "settings.json") != nil || c.IsHealthy() {
		t.Error("an absent file has content, or a manual checkpoint is healthy")
	}
}

func TestStateIsPrivateAndHoldsNoCredentials(t *testing.T) {
	m := newMachine(t)
	const key = "sk-never-copied"
	credentials := m.write(".credentials.yaml", "KEY: "+key)
	m.write(".env", "KEY="+key)
	c := m.create(PreRepair)
	if c.Add(credentials, Content) == nil || c.Add(credentials, Tree) == nil {
		t.Error("the credentials file can be copied")
	}
	must(t, c.Add(credentials, ModeOnly))
	must(t, c.Add(m.write("storages/workspace.json", "{}"), Content))
	must(t, c.Save())
	must(t, (&Journal{}).Write(m.Home))
	unlock, err := Lock(t.Context(), m.Home)
	must(t, err)
	unlock()
	must(t, filepath.Walk(m.Home.DoctorDir(), func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		if data, _ := os.ReadFile(path); strings.Contains(string(data), key) || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s, of mode %v, is open to others or holds the key", path, info.Mode())
		}
		return nil
	}))
	if info, _ := os.Stat(credentials); m.find(c.ID).Entry(credentials).Mode != info.Mode().Perm() {
		t.Error("the mode of the credentials file was not saved")
	}
}

func TestAddKeepsTheFirstStateAndStaysInTheHome(t *testing.T) {
	m := newMachine(t)
	c := m.create(PreRepair)
	must(t, c.Add(m.write("storages/a.json", "first"), Content))
	must(t, c.Add(m.write("storages/a.json", "second"), Content))
	if got := m.saved(c, "storages/a.json"); string(got) != "first" {
		t.Errorf("saved %q", got)
	}
	for _, path := range []string{m.write("../outside", ""), string(m.Home), m.Home.Path("storages")} {
		if c.Add(path, Content) == nil {
			t.Errorf("%s was added", path)
		}
	}
	if odd := m.write(`storages/a\b.json`, ""); c.Add(odd, Content) == nil && c.Entry(odd) == nil {
		t.Error("a name with a backslash was saved under another path")
	}
}

func TestTamperingIsNoticed(t *testing.T) {
	for name, tamper := range map[string]func(c *Checkpoint, file, tree string) error{
		"file changed":   func(_ *Checkpoint, file, _ string) error { return os.WriteFile(file, []byte("[]\n"), 0o600) },
		"file emptied":   func(_ *Checkpoint, file, _ string) error { return os.Truncate(file, 0) },
		"file removed":   func(_ *Checkpoint, file, _ string) error { return os.Remove(file) },
		"tree thinned":   func(_ *Checkpoint, _, tree string) error { return os.Remove(tree + "/a/index.js") },
		"tree grown":     func(_ *Checkpoint, _, tree string) error { return os.Mkdir(tree+"/b", 0o700) },
		"tree removed":   func(_ *Checkpoint, _, tree string) error { return os.RemoveAll(tree) },
		"hash removed":   func(c *Checkpoint, _, _ string) error { c.Files[0].SHA256 = ""; return c.Save() },
		"unknown type":   func(c *Checkpoint, _, _ string) error { c.Files[0].Type = "other"; return c.Save() },
		"a newer format": func(c *Checkpoint, _, _ string) error { c.FormatVersion++; return c.Save() },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			older, c := m.create(Healthy), m.create(Healthy)
			modules := filepath.Join(m.write("profiles/web/node_modules/a/index.js", "code"), "../..")
			must(t, c.Add(modules, Tree))
			must(t, c.Save())
			must(t, os.RemoveAll(modules))
			must(t, m.find(c.ID).Verify())

			must(t, tamper(c, c.Stored(c.Files[0]), c.Stored(*c.Entry(modules))))
			if _, err := m.find(c.ID).Open(m.Setup); err == nil || !strings.Contains(err.Error(), c.ShortID()) {
				t.Errorf("opened: %v", err)
			}
			if got := NewestHealthy(m.Home, "web"); got == nil || got.ID != older.ID {
				t.Errorf("the newest healthy one is %+v", got)
			}
		})
	}
}

func TestBaselineTellsWhatChanged(t *testing.T) {
	m := newMachine(t)
	install := func(manifest, version string) {
		m.write("profiles/web/package.json", manifest)
		m.write("profiles/web/node_modules/notes/package.json", `{"version":"`+version+`"}`)
	}
	expect := func(plugins []PluginChange, files ...string) {
		t.Helper()
		now := m.Load("web")
		baseline := LastHealthy(now)
		var changed []string
		for _, change := range baseline.Files(now) {
			changed = append(changed, change.Diff().Status+" "+filepath.Base(change.Path))
		}
		if !slices.Equal(changed, files) || !slices.Equal(baseline.Plugins(now), plugins) {
			t.Errorf("files %v, plugins %v; want %v, %v", changed, baseline.Plugins(now), files, plugins)
		}
	}
	m.create(Healthy)
	before := Fingerprint(m.Load("web"))
	m.write("profiles/web/cordis.yml", "rewritten at each boot")
	expect(nil)
	if Fingerprint(m.Load("web")) != before {
		t.Error("cordis.yml changes the fingerprint")
	}

	const withNotes = `{"dependencies":{"notes":"^1.0.0"}}`
	install(withNotes, "1.0.0")
	settings := m.write("settings.yaml", "")
	expect([]PluginChange{{"notes", "", "1.0.0"}}, "changed package.json", "added settings.yaml")

	m.create(Healthy)
	before = Fingerprint(m.Load("web"))
	install(withNotes, "1.1.0")
	if Fingerprint(m.Load("web")) == before {
		t.Error("an upgrade leaves the fingerprint as it was")
	}
	must(t, os.Remove(settings))
	expect([]PluginChange{{"notes", "1.0.0", "1.1.0"}}, "removed settings.yaml")
}

func TestLedgerForgetsWhatTheUserBroughtBack(t *testing.T) {
	m := newMachine(t)
	m.write("profiles/web/cordis.patch.yml", "- insert: [{id: a, disabled: true}, {id: b}]")
	m.write("doctor/switched-off/web.json", string(EncodeLedger([]SwitchedOff{
		{Plugin: "still-off", Rows: []string{"a"}}, {Plugin: "on-again", Rows: []string{"b"}}, {Plugin: "unmounted"},
	})))
	if got := ReadLedger(m.Load("web")); len(got) != 2 || got[0].Plugin != "still-off" || got[1].Plugin != "unmounted" {
		t.Errorf("ledger: %+v", got)
	}
}
