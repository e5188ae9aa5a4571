package doctor

import (
	"context"
	"errors"
	"slices"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
)

// waysIn offers what is left when the Harness does not start: safe mode, and the Doctor's page.
// It is empty where the cause would stop safe mode too.
func (l *launch) waysIn(issues []finding.Finding) Notice {
	if slices.ContainsFunc(errorsIn(issues), func(f finding.Finding) bool {
		return slices.Contains([]finding.Code{finding.ProfileMissing, finding.PortInUse, finding.PortExcluded, finding.NodeVersionUnsupported, finding.InstallationBroken}, f.Code)
	}) {
		return nil
	}
	return Notice{
		{Why: finding.Say("To reach your sessions meanwhile, start it without your plugins and patches:"), Command: finding.Doctor(l.args.Profile, "launch", "--safe-mode")},
		{Why: finding.Say("To see the faults and the checkpoints in your browser:"), Command: finding.Doctor(l.args.Profile, "ui")},
	}
}

func errorsIn(issues []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(issues), func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// safely runs the Harness in safe mode. While that fails to start, more of the user's data is left out.
func (l *launch) safely(ctx context.Context) (err error) {
	s := l.subject()
	if !harness.Exists(s.Dir) && s.Template() == nil {
		return lang.Errorf("there is no profile %q", s.Name)
	}
	if pid, running := boot.Writer(s.Home); running {
		return lang.Errorf("a Harness is running on this home (pid %d), and two would overwrite each other's workspaces; stop that one first", pid)
	}
	mode := boot.NewSafeMode(s)
	defer func() { err = errors.Join(err, mode.Clear()) }()
	l.result.SafeMode = true
	for {
		p, err := mode.Build()
		if err != nil {
			return lang.Errorf("cannot prepare safe mode: %w", err)
		}
		static, err := scan.Run(ctx, scan.NewSubject(p))
		if err != nil {
			return err
		}
		if mode.Avoid(static.Findings) {
			continue
		}
		args := mode.Arguments(l.args)
		l.Show(safeModeNotice(mode, p.Name))
		ended, err := l.run(ctx, p, args, nil)
		if err != nil || ended.Interrupted || ended.Booted {
			return err
		}
		options := l.Boot
		options.Port = args.Port
		if l.result.Boot, err = examine(ctx, p.Setup, p.Name, options); err != nil {
			return err
		}
		// A trial that comes up clears the data: the port or the arguments are at fault.
		if booted := l.result.Boot; booted.Proved || !mode.Avoid(booted.Issues) && !mode.StripBare() {
			l.result.ExitCode = max(l.result.ExitCode, 1)
			l.Show(errorsIn(booted.Issues))
			return nil
		}
	}
}

func safeModeNotice(mode *boot.SafeMode, profile string) Notice {
	notice := Notice{{Why: finding.Say("Safe mode: only the Harness's own bundles run. Your plugins and patches are left out, and their files stay as they are.")}}
	if mode.Bare {
		notice = append(notice, finding.Step{Why: finding.Say("Your model route and your limits on the agent are left out too, so the Harness's defaults apply.")})
	} else if mode.Guessed != nil {
		notice = append(notice, finding.Step{Why: finding.Say("%s can be read only in part. If it moves your sessions, routes the model or limits the agent, that may not apply now.", finding.List(mode.Guessed))})
	}
	if len(mode.LeftOut) > 0 {
		notice = append(notice, finding.Step{Why: finding.Say("Also left out, to be safe: %s.", finding.List(mode.LeftOut))})
	}
	if mode.Lacks(harness.SettingsPlace) || mode.Lacks(harness.CredentialsPlace) {
		notice = append(notice, finding.Step{Why: finding.Say("Settings or keys that you enter in its place last only for this run.")})
	}
	if mode.Lacks(harness.SessionsPlace) {
		notice = append(notice, finding.Step{Why: finding.Say("New conversations are kept apart, in %s.", mode.Home().Path(harness.SessionsPlace.Default))})
	}
	return append(notice, finding.Step{Why: finding.Say("To repair the profile, stop safe mode and run:"), Command: finding.Doctor(profile, "recover")})
}
