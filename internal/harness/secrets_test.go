package harness_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
)

func TestSecretsAreLearnedFromOverlaysAndMovedFiles(t *testing.T) {
	dir := t.TempDir()
	setup := harness.Setup{Home: harness.Home(dir), Project: dir, Overlays: []string{filepath.Join(dir, "extra.yml")}}
	for name, text := range map[string]string{
		"extra.yml":                     "- id: a\n  config:\n    password: over7lay9pass\n",
		"vault.yaml":                    "ANY_NAME: mo7ved9value\n",
		"profiles/own/package.json":     "{}",
		"profiles/own/cordis.patch.yml": "- insert:\n  - id: credentials\n    name: x\n    config:\n      path: vault.yaml\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatalf("cannot write %s", name)
		}
	}
	const said = "saw over7lay9pass and mo7ved9value"
	filter := redact.New()
	if filter.String(said) != said {
		t.Fatal("these are masked by their shape, so the test shows nothing")
	}
	if setup.TeachSecrets(filter); strings.Count(filter.String(said), redact.Mask) != 2 {
		t.Errorf("got %q", filter.String(said))
	}
}
