package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

type environment struct {
	Home   string `json:"home"`
	Dotenv string `json:"dotenv"`
	Error  string `json:"error,omitempty"`
}

func TestHomeEqualsTheHarness(t *testing.T) {
	_, machine, in := realSetup(t)
	var asked []environment
	for _, value := range []string{"", " \t", "~", "~/", "~/a/../b/", `~\c`, "~other", "a/b", " a ", ".", "../x", "/srv//dsh/", "/家/目录"} {
		asked = append(asked, environment{Home: value})
	}
	for i, want := range lab.Ask[environment](machine, in, "environment.mjs", asked) {
		if got := HomeFrom(asked[i].Home, machine.User, machine.Project); string(got) != want.Home {
			t.Errorf("DSH_HOME=%q gives %s; the Harness: %+v", asked[i].Home, got, want)
		}
	}
}

func TestReservedNamesEqualTheHarness(t *testing.T) {
	_, machine, in := realSetup(t)
	// Every upper-case literal in the Harness's source is a candidate, so a name that we lack is tried too.
	source, err := os.ReadFile(filepath.Join(in.Modules, Scope, "dsh-app-boot/lib/index.js"))
	must(t, err)
	names := append(strings.Fields(reservedNames), "DEEPSEEK_API_KEY", "NODE_ENV", "DSH", "PATH HOME")
	for _, literal := range regexp.MustCompile(`"([A-Z_][A-Z\d_]+)"`).FindAllSubmatch(source, -1) {
		name := string(literal[1])
		names = append(names, name, strings.ToLower(name), name+"X", "X"+name)
	}
	var asked []environment
	for _, name := range names {
		asked = append(asked, environment{Dotenv: name + "=1\n"})
	}
	for i, want := range lab.Ask[environment](machine, in, "environment.mjs", asked) {
		if got := IsReservedName(names[i]); got != (want.Error != "") {
			t.Errorf("%s: reserved = %v; the Harness: %s", names[i], got, want.Error)
		}
	}
}

func TestProfilesAreFoldersWithProfileFiles(t *testing.T) {
	home := Home(t.TempDir())
	for _, file := range []string{"web/package.json", "工作/cordis.yml", "old/cordis.patch.yml", "node_modules/package.json", "notes/todo.txt", "stray.txt"} {
		write(t, home.Path("profiles", file), "")
	}
	if got := home.Profiles(); !slices.Equal(got, []string{"web", "工作"}) {
		t.Errorf("profiles: %v", got)
	}
	for _, name := range []string{"", ".", "..", "node_modules", "a/b", `a\b`, "a\x00"} {
		if CheckProfileName(name) == nil {
			t.Errorf("%q passes as a profile name", name)
		}
	}
}
