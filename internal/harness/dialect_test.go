package harness

import "testing"

func TestDialectChangesAtItsRelease(t *testing.T) {
	for _, c := range []struct {
		last, first string
		changed     func(Dialect) bool
	}{
		{"0.1.0-rc.7", "0.1.0-rc.8", func(d Dialect) bool { return d.NoOpenFlag }},
		{"0.1.0", "0.1.1-rc.1", func(d Dialect) bool { return d.VersionedCredentials }},
		{"0.1.5", "0.1.6-alpha.1", func(d Dialect) bool { return !d.PluginFailureIsFatal }},
		{"0.1.5-rc.2", "0.1.6-alpha.1", func(d Dialect) bool { return !d.DuplicateIDIsFatal }},
		{"0.1.6-alpha.1", "0.1.6-alpha.2", func(d Dialect) bool { return !d.KeepsFallbackLinks }},
		{"0.1.6", "0.1.7-alpha.1", func(d Dialect) bool { return !d.BundleFailureIsFatal }},
		{"0.1.6", "0.1.7-alpha.1", func(d Dialect) bool { return !d.ReadsSettingsFile }},
		{"0.2.1", "0.2.2-rc.1", func(d Dialect) bool { return Excludes(d.NodeAdvised, "22.19.0") && d.NodeAdvised != "" }},
	} {
		if c.changed(DialectOf(c.last)) || !c.changed(DialectOf(c.first)) || !c.changed(DialectOf("9.0.0")) {
			t.Errorf("the change between %s and %s is misplaced", c.last, c.first)
		}
	}
}

func TestUnknownVersionsGetTheNearestDialect(t *testing.T) {
	for version, known := range map[string]bool{
		TestedVersion: true, "0.1.0-rc.10": true, newestKnownVersion: true, "0.1.0-rc.5": false, "9.0.0": false, "": false, "main": false,
	} {
		if d := DialectOf(version); d.Known != known || d.Node == "" || d.Templates["web"] == nil {
			t.Errorf("%q: %+v", version, d)
		}
	}
}

func TestDialectNamesRowsThatTheHarnessShips(t *testing.T) {
	setup, _, _ := realSetup(t)
	p := setup.Load("web")
	if setup.Install.Version != TestedVersion || len(p.Stores()) != len(p.Dialect().Stores) {
		t.Errorf("version %s opens %v", setup.Install.Version, p.Stores())
	}
	for id := range p.Dialect().Essentials {
		if !p.Uses(id) {
			t.Errorf("the web profile has no row %s", id)
		}
	}
}

func TestExcludes(t *testing.T) {
	for _, c := range []struct {
		npmRange, version string
		want              bool
	}{
		{"^22.19.0 || >=24.0.0", "23.11.0", true}, {"^22.19.0 || >=24.0.0", "24.0.0", false},
		{"^0.1.0-rc.6", "0.1.0-rc.8", false}, {"^0.1.0-rc.6", "0.1.1-rc.2", true},
		{"workspace:*", "1.0.0", false}, {"^1.0.0", "", false},
	} {
		if Excludes(c.npmRange, c.version) != c.want {
			t.Errorf("Excludes(%q, %q) is not %v", c.npmRange, c.version, c.want)
		}
	}
}
