package lang

import (
	"slices"
	"testing"
)

func TestWithoutALocaleTheDisplayLanguageDecides(t *testing.T) {
	for _, name := range []string{"DSH_DOCTOR_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"} {
		t.Setenv(name, "")
	}
	if system := systemLanguages(); len(system) == 0 || !slices.Contains(preferred(), system[0]) {
		t.Errorf("Windows prefers %q, and the Doctor %q", system, preferred())
	}
}
