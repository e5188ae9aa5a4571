package known

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// TestEntriesAreSound is all that stands between a slip in plugins.yaml and a user.
func TestEntriesAreSound(t *testing.T) {
	if len(plugins()) == 0 {
		t.Fatal("no entries")
	}
	for _, p := range plugins() {
		need := func(holds bool, what string) {
			if !holds {
				t.Errorf("%s: %s", p.Package, what)
			}
		}
		need(p.Name != "" && harness.PackageNameOf(p.Package) == p.Package && p.Package != "", "needs a name and a package")
		for _, name := range append([]string{p.Package, p.Row}, p.FormerNames...) {
			need(strings.Contains(data, name), "a name is written with escapes, so the quick look misses it")
		}
		for _, npmRange := range []string{p.Harness, p.Node} {
			need(npmRange == "" || harness.Excludes(npmRange, "0.0.0-0"), "a range does not parse")
		}
		for _, setting := range p.Settings {
			need(setting.Name != "" && len(setting.From) > 0, "a setting needs a name and a source")
			for _, source := range setting.From {
				kinds := []bool{source.Config != "", source.Env != "", source.File != "" && len(source.Field) > 0, source.Dependency}
				need(len(slices.DeleteFunc(kinds, func(is bool) bool { return !is })) == 1, "a source must be of one kind")
			}
			for _, rule := range setting.Rules {
				for _, pattern := range []string{rule.Matches, rule.Lacks} {
					_, err := regexp.Compile(pattern)
					need(err == nil, "a pattern does not compile")
				}
				need(rule.Matches+rule.Lacks != "" && rule.Problem != "" && rule.Advice != "", "a rule needs a pattern, a problem and advice")
				need(rule.Severity == finding.Warning || rule.Severity == finding.Info, "a rule is a warning or an info")
				need(slices.Contains([]string{"", "win32", "darwin", "linux"}, rule.Platform), "unknown platform")
			}
		}
		if server := p.Server; server != nil {
			need(p.setting(server.URL).Default != "", "the server's url must name a setting with a default")
			need(p.setting(server.Credential).Name == server.Credential, "the server's credential names no setting")
		}
	}
}

func TestFormerly(t *testing.T) {
	for name, want := range map[string]bool{"evo": true, "evo-memory": true, "@tiz36/evo": false, "memory": false, "": false} {
		if got := Formerly(name); (got != nil) != want || want && got.Package != "@tiz36/evo" {
			t.Errorf("Formerly(%q) = %v", name, got)
		}
	}
}
