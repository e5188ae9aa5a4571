package scan

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
)

// handmade is a web profile on the real Harness, with packages written straight into its node_modules.
type handmade struct {
	*lab.Home
	t            *testing.T
	setup        harness.Setup
	dependencies map[string]string
	bundles      []string
}

// newHandmade moves HOME, and the lab's cache with it, so a test may call it only once.
func newHandmade(t *testing.T) *handmade {
	install := lab.Harness(t)
	h := &handmade{Home: lab.NewHome(t, install), t: t, dependencies: map[string]string{}, bundles: []string{harness.BaseBundle, harness.WebBundle}}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "POWERCONTEXT_") || strings.HasPrefix(name, "OPENVIKING_") {
			t.Setenv(name, "") // so that cleanup brings it back
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", h.User)
	t.Setenv("USERPROFILE", h.User)
	t.Setenv("DSH_HOME", h.Dir)
	setup, err := harness.Discover(filepath.Join(install.Modules, harness.CLIPackage))
	if err != nil {
		t.Fatal(err)
	}
	setup.Project, setup.Node = h.Project, &harness.Node{Version: func() string { return "24.16.0" }}
	h.setup = setup
	return h
}

// depend installs the package pkg under name. fields are more members of its package.json, each after a comma.
func (h *handmade) depend(name, pkg, fields string) {
	h.dependencies[name] = "1.0.0"
	h.Write("profiles/web/node_modules/"+name+"/package.json", fmt.Sprintf(`{"name":%q,"version":"1.0.0"%s}`, pkg, fields))
	h.Write("profiles/web/node_modules/"+name+"/index.js", "")
}

const bundleField = `,"dsh":{"bundle":{"patch":"cordis.patch.yml"}}`

func (h *handmade) mount(name, pkg, row, fields string) {
	h.depend(name, pkg, bundleField+fields)
	h.Write("profiles/web/node_modules/"+name+"/cordis.patch.yml", fmt.Sprintf("- insert: [{id: %s, name: %q}]\n", row, pkg))
	h.bundles = append(h.bundles, name)
}

func (h *handmade) subject() Subject {
	h.t.Helper()
	manifest, _ := json.Marshal(map[string]any{"dependencies": h.dependencies, "dsh": map[string]any{"profile": map[string]any{"bundles": h.bundles}}})
	h.Write("profiles/web/package.json", string(manifest))
	s := NewSubject(h.setup.Load("web"))
	if !composed(s).IsZero() {
		h.t.Fatal("the profile does not compose")
	}
	return s
}

// expect compares findings, each written as its severity, its code, and its names or else its package.
func (h *handmade) expect(found findings, want ...string) {
	h.t.Helper()
	var got []string
	for _, f := range found {
		about := f.Package
		if f.Names != nil {
			about = strings.Join(f.Names, " ")
		}
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", about)))
	}
	if !slices.Equal(got, want) {
		h.t.Fatalf("found %q, want %q", got, want)
	}
}

func TestAStockProfileIsQuietOnWindowsToo(t *testing.T) {
	h := newHandmade(t)
	s := h.subject()
	h.expect(checkKnownPlugins(s, "win32"))
	h.expect(checkOtherNames(s))
	h.expect(checkInactiveDependencies(s))
	h.expect(checkWindows(s, "win32", "amd64"))
}
