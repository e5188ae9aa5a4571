package redact

import (
	"strings"
	"testing"
)

func TestNamedValuesAndProjectFolders(t *testing.T) {
	for _, text := range []string{"headers: [{name: X-Api-Key, value: open-sesame}]", "- name: PASSWORD\n  value: 'open-sesame'", "AK: open-sesame1"} {
		if got := strings.Join(Lines(text), "\n"); strings.Contains(got, "sesame") {
			t.Errorf("%q", got)
		}
	}
	if got := Lines("{name: theme, value: dark}")[0]; strings.Contains(got, Mask) {
		t.Errorf("%q", got)
	}
	f := New()
	f.HidePaths()
	if got := f.String(`sessions/--home-ann-x--/s1 sessions\--C-Users-ann--\s2 --strict a/--b`); got != `sessions/*/s1 sessions\*\s2 --strict a/--b` {
		t.Errorf("%q", got)
	}
}
