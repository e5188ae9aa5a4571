package harness

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func installWith(t *testing.T, version string, markers ...marker) *Install {
	t.Helper()
	scope := filepath.Join(t.TempDir(), ModulesName, Scope)
	files := map[string]string{"dsh/package.json": `{"name":"@deepseek-ai/dsh","version":"` + version + `"}`}
	for _, m := range markers {
		files[m.pkg+"/package.json"] = "{}"
		files[m.pkg+"/"+m.file] = `{"text":"` + m.text + `"}`
	}
	for name, content := range files {
		path := filepath.Join(scope, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return installAt(filepath.Join(scope, "dsh"), FromFlag)
}

func TestEveryRowChangesSomethingAndFollowsItsMarker(t *testing.T) {
	var earlier Dialect
	for i, row := range dialects {
		changed := earlier
		if row.change(&changed); reflect.DeepEqual(changed, earlier) || i > 0 && Older(row.since, dialects[i-1].since) {
			t.Errorf("row %d (%s) changes nothing, or is out of order", i, row.since)
		}
		earlier = changed
		if row.marker == (marker{}) {
			continue
		}
		// A build that calls itself old, and has the marker, gets the change and no other.
		want := DialectOf("0.1.0")
		row.change(&want)
		if got := installWith(t, "0.1.0", row.marker).Dialect; !reflect.DeepEqual(got, want) {
			t.Errorf("the marker %v gave %+v", row.marker, got)
		}
	}
	if got := installWith(t, "0.1.0").Dialect; !reflect.DeepEqual(got, DialectOf("0.1.0")) {
		t.Errorf("no marker gave %+v", got)
	}
}

func TestTheGateCountsPrereleasesAsVersions(t *testing.T) {
	for _, c := range []struct {
		npmRange, version string
		want              bool
	}{
		{"^0.1.0-rc.8", "0.1.7-rc.2", true}, {"^0.1.0-rc.8", "0.2.0-rc.2", false}, {">=0.1.7", "0.1.7-rc.2", false},
		{">=0.1.0-rc.6 <0.2.0 || ^0.1.5-rc.1", "0.1.7-rc.2", true}, {"*", "0.2.3-alpha.2", true}, {">=0.1.5", "0.2.2-rc.5", true},
		{"~0.2.1", "0.2.2-rc.5", true}, {"", "0.2.0", false}, {"latest", "0.2.0", false},
	} {
		if got := admits(c.npmRange, c.version); got != c.want {
			t.Errorf("%q admits %s: %v", c.npmRange, c.version, got)
		}
	}
}
