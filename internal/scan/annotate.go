package scan

import (
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// Annotate adds to each finding its profile, what changed since that last worked, and the command that repairs it.
func (s Subject) Annotate(found []finding.Finding) []finding.Finding {
	for i, f := range found {
		// A fault in a file that all profiles share is reported once, for none of them.
		if _, own := harness.Within(s.Dir, f.File); own || f.File == "" || f.Row != "" || f.Package != "" {
			f.Profile = s.Name
		}
		if f.Severity != finding.Info {
			f.Changed = s.describeChange(f)
		}
		found[i] = s.offerSteps(f, s.Name)
	}
	return found
}

// offerSteps gives a checkout no commands, since those would act on this computer's home.
func (s Subject) offerSteps(f finding.Finding, profile string) finding.Finding {
	if s.Checkout == nil {
		return offerRecovery(f, profile)
	}
	f.Next = slices.DeleteFunc(slices.Clone(f.Next), func(step finding.Step) bool { return step.Command != "" })
	return f
}

func offerRecovery(f finding.Finding, profile string) finding.Finding {
	step := finding.Step{Command: finding.Doctor(profile, "recover")}
	switch f.Recoverability {
	case finding.Automatic:
		step.Why = finding.Say("Repair it (your current files are saved first):")
	case finding.Confirmation:
		step.Why = finding.Say("Repair it (shows the change and asks first):")
	default:
		return f
	}
	f.Next = append([]finding.Step{step}, f.Next...)
	return f
}

func (s Subject) describeChange(f finding.Finding) finding.Text {
	baseline := s.Baseline()
	if baseline == nil {
		return finding.Text{}
	}
	change, changed := baseline.Plugin(s.Profile, f.Package)
	switch {
	case changed && change.Then == "":
		return finding.Say("%s was added after healthy checkpoint %s.", f.Package, baseline.ShortID())
	case changed && change.Now == "":
		return finding.Say("%s was removed after healthy checkpoint %s.", f.Package, baseline.ShortID())
	case changed && change.Now != "listed":
		return finding.Say("%s went from %s to %s after healthy checkpoint %s.", f.Package, change.Then, change.Now, baseline.ShortID())
	}
	files := baseline.Files(s.Profile)
	switch {
	case slices.ContainsFunc(files, func(c checkpoint.FileChange) bool { return c.Path == f.File }) && len(files) == 1:
		return finding.Say("This is the only file that changed since healthy checkpoint %s.", baseline.ShortID())
	case slices.ContainsFunc(files, func(c checkpoint.FileChange) bool { return c.Path == f.File }):
		return finding.Say("This file changed since healthy checkpoint %s.", baseline.ShortID())
	case s.Install != nil && baseline.DshVersion != "" && baseline.DshVersion != s.Install.Version:
		return finding.Say("The Harness went from %s to %s after healthy checkpoint %s.", baseline.DshVersion, s.Install.Version, baseline.ShortID())
	}
	return finding.Text{}
}
