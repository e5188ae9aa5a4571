package clientjs

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestTheRealLoaderAgrees(t *testing.T) {
	harness := lab.Harness(t)
	var sources []string
	for _, s := range scripts {
		sources = append(sources, s.source())
	}
	input, _ := json.Marshal(sources)
	loader := filepath.Join(harness.Modules, "@deepseek-ai/dsh-client-modules/lib/client.js")
	cmd := exec.Command(harness.Node, append([]string{"testdata/page.mjs", loader}, PlatformModules()...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var failures []string
	if err := json.Unmarshal(output, &failures); err != nil {
		t.Fatal(err)
	}
	for i, s := range scripts {
		want := map[Kind]string{
			Syntax:         "SyntaxError",
			ModuleSyntax:   "SyntaxError",
			NeverRegisters: "without registering",
			WrongID:        "without registering",
			NodeGlobal:     s.name + " is not defined",
			UnknownRequire: `require("` + s.name + `") missed the module table`,
		}[s.kind]
		if (failures[i] == "") != (s.kind == works) || !strings.Contains(failures[i], want) {
			t.Errorf("%s\nthe loader says %q", s.marked, failures[i])
		}
	}
}

// shipped reads the files of the Harness's own packages that match a pattern.
func shipped(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(lab.Harness(t).Modules, "@deepseek-ai", pattern))
	files := map[string][]byte{}
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = src
	}
	return files
}

func TestTheHarnessOwnBundles(t *testing.T) {
	bundles := map[string]*Script{}
	for path, src := range shipped(t, "*/lib/client.js") {
		bundles["@deepseek-ai/"+filepath.Base(filepath.Dir(filepath.Dir(path)))] = Parse(src)
	}
	if len(bundles) < 42 {
		t.Fatalf("only %d bundles", len(bundles))
	}
	available := func(name string) bool { return bundles[name] != nil || withPeer(name) }
	for id, script := range bundles {
		if got := script.Faults(id, available); got != nil {
			t.Errorf("%s: %+v", id, got)
		}
		if got := script.Faults("other", available); len(got) != 1 || got[0].Kind != WrongID || got[0].Name != id {
			t.Errorf("%s under another name: %+v", id, got)
		}
	}
	const sidebar = "@deepseek-ai/dsh-client-ui-sidebar"
	got := bundles[sidebar].Faults(sidebar, func(name string) bool { return name != "react" && available(name) })
	if len(got) != 1 || got[0].Kind != UnknownRequire || got[0].Name != "react" {
		t.Errorf("without react: %+v", got)
	}
}

func TestPlatformModulesAreThoseOfThePage(t *testing.T) {
	seed := regexp.MustCompile(`\{(react:\w+,"react/jsx-runtime":[^}]*)\}`)
	var names []string
	for _, src := range shipped(t, "dsh-web-frontend/dist/assets/index-*.js") {
		if match := seed.FindSubmatch(src); match != nil {
			for entry := range strings.SplitSeq(string(match[1]), ",") {
				name, _, _ := strings.Cut(entry, ":")
				names = append(names, strings.Trim(name, `"`))
			}
		}
	}
	if !slices.Equal(names, PlatformModules()) {
		t.Errorf("the page has %q", names)
	}
}
