package yamlfile

import (
	"bytes"
	"encoding/json"
	"flag"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

var differentialFiles = flag.Int("yaml.files", 800, "files per dialect to compare with the Harness's parsers")

type verdict struct {
	Value any
	Error string
}

func askHarness(t *testing.T, dialect string, files [][]byte) []verdict {
	t.Helper()
	harness := lab.Harness(t)
	input, err := json.Marshal(files)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(harness.Node, "../../testdata/oracles/yaml.mjs", harness.Modules, dialect)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []verdict
	if err := json.Unmarshal(output, &verdicts); err != nil || len(verdicts) != len(files) {
		t.Fatalf("%d verdicts for %d files: %v", len(verdicts), len(files), err)
	}
	return verdicts
}

func TestParseAgreesWithTheHarness(t *testing.T) {
	for name, d := range map[string]Dialect{"patch": Patch, "settings": Settings} {
		t.Run(name, func(t *testing.T) {
			var files [][]byte
			for seed := range *differentialFiles {
				g := newGenerator(int64(seed), d)
				text := g.file()
				for range seed % 3 {
					text = g.damage(text)
				}
				// What yaml 2 makes of a damaged "? " key is not copied.
				if d == Patch || seed%3 == 0 || !strings.Contains(text, "? ") {
					files = append(files, []byte(text))
				}
			}
			accepted := 0
			for i, want := range askHarness(t, name, files) {
				doc, err := Parse(files[i], d)
				switch {
				case err != nil && want.Error == "":
					t.Errorf("false alarm (%v): %q", err, files[i])
				case err == nil && want.Error != "":
					t.Errorf("missed (%s): %q", want.Error, files[i])
				case err == nil && !reflect.DeepEqual(doc.Root.Value(), want.Value):
					t.Errorf("other value: %q\n got %q\nwant %q", files[i], doc.Root.Value(), want.Value)
				case err == nil:
					accepted++
				}
			}
			t.Logf("both accept %d of %d files", accepted, len(files))
		})
	}
}
