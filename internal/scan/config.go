package scan

import (
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// Configs finds what Profiles does, less the session logs, whose cost grows with the user's history.
func Configs(setup harness.Setup, names []string) ([]finding.Finding, []Subject) {
	var all Result
	only := ""
	switch len(names) {
	case 0:
		all.add(checkNoProfiles(setup))
	case 1:
		only = names[0]
	}
	all.checkMachine(setup, only)
	subjects := make([]Subject, len(names))
	for i, name := range names {
		subjects[i] = NewSubject(setup.Load(name))
		all.checkProfile(subjects[i])
	}
	if !setup.Dialect().Known {
		for i, f := range all.Findings {
			all.Findings[i] = doubt(f, setup.Install.Version)
		}
	}
	return finding.Tidy(all.Findings), subjects
}
