package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"dsh-doctor/internal/lab"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a file and its folders, and returns its path.
func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
	return filepath.Clean(path)
}

func link(t *testing.T, target, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.Symlink(target, path))
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func manifestOf(bundles ...string) string {
	return `{"dsh":{"profile":{"bundles":` + asJSON(bundles) + `}}}`
}

// realSetup is an empty home under the real Harness.
func realSetup(t *testing.T) (Setup, *lab.Home, lab.Install) {
	t.Helper()
	in := lab.Harness(t)
	machine := lab.NewHome(t, in)
	t.Setenv("NODE_PATH", "")
	install, err := findInstall(Home(machine.Dir), filepath.Join(in.Bin, "dsh"))
	must(t, err)
	return Setup{Home: Home(machine.Dir), Project: machine.Project, Install: install}, machine, in
}
