package lab

import (
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestBootJudgesPlugins(t *testing.T) {
	home := NewHome(t, Harness(t))
	home.Add(Plugin{Name: "@acme/dsh-notes", Version: "1.2.0", Config: "folder: notes\nlimit: 10"})
	got := home.Boot()
	want := map[string]string{"@acme/dsh-notes": `{"version":"1.2.0","config":{"folder":"notes","limit":10}}`}
	if !got.Up || !maps.Equal(got.Active, want) {
		t.Fatalf("a working plugin: %+v", got)
	}

	home.Dsh("plugin", "--profile", "web", "add", home.Source(Plugin{Name: "dsh-boom", Apply: "throw new Error('no fuel')"}))
	got = home.Boot()
	if got.Up || got.Active["dsh-boom"] != "" || !strings.Contains(got.Output, "loader entry boom (dsh-boom): no fuel") {
		t.Fatalf("a plugin that throws: %+v", got)
	}
}

func TestStartRunsUntilCleanup(t *testing.T) {
	in := Harness(t)
	address := &url.URL{Scheme: "http"}
	t.Run("running", func(t *testing.T) {
		address.Host = "127.0.0.1:" + strconv.Itoa(NewHome(t, in).Start())
		if !serves(address) {
			t.Error("the Harness does not answer")
		}
	})
	if serves(address) {
		t.Error("the Harness outlived its test")
	}
}

func TestSnapshotSeesChanges(t *testing.T) {
	home := NewHome(t, Install{})
	home.Append("a/b.yml", "one\n")
	before := home.Snapshot()
	if len(before) != 1 || before["a/b.yml"] == "" || !maps.Equal(before, home.Snapshot()) {
		t.Fatalf("snapshot of one file: %v", before)
	}
	home.Append("a/b.yml", "two\n")
	if home.Read("a/b.yml") != "one\ntwo\n" || maps.Equal(before, home.Snapshot()) {
		t.Error("the appended line was lost or went unseen")
	}
}

func TestInterruptedBuildStartsOver(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tool")
	program := filepath.Join(dir, "program")
	for _, step := range []struct {
		name, recipe string
		failure      error
		builds       bool
	}{
		{"interrupted", "v1", errors.New("killed"), true},
		{"retried", "v1", nil, true},
		{"finished", "v1", nil, false},
		{"new recipe", "v2", nil, true},
	} {
		built := false
		err := buildOnce(dir, step.recipe, program, func() error {
			built = true
			if _, err := os.Stat(program); err == nil {
				t.Errorf("%s: an earlier build was left in place", step.name)
			}
			return errors.Join(writeFile(program, ""), step.failure)
		})
		if built != step.builds || !errors.Is(err, step.failure) {
			t.Errorf("%s: built %v, error %v", step.name, built, err)
		}
	}
}

func TestSupportedNode(t *testing.T) {
	for version, want := range map[string]bool{
		"v20.20.2": false, "v22.18.0": false, "v22.19.0": true, "v23.11.0": false, "v24.0.0": true, "v26.1.0": true, "": false,
	} {
		if supportedNode(version) != want {
			t.Errorf("supportedNode(%q) is not %v", version, want)
		}
	}
}
