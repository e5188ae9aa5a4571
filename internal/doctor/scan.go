// Package doctor is the commands, free of flags and output: each joins scans, boots, checkpoints and repairs.
package doctor

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// Scan checks one profile, or all when profile is empty, and asks a Harness that is running on one how it is.
// Only online lets it leave this machine.
func Scan(ctx context.Context, setup harness.Setup, profile string, port int, online bool) (*scan.Report, error) {
	names := []string{profile}
	if setup.Checkout != nil {
		names = setup.Checkout.Profiles
	} else if profile == "" {
		names = setup.Home.Profiles()
	}
	report, subjects, err := scan.Profiles(ctx, setup, names)
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if listens := s.Port(port); listens != 0 && setup.Checkout == nil {
			var own, others []finding.Finding
			for _, f := range report.Issues {
				if f.Profile == "" || f.Profile == s.Name {
					own = append(own, f)
				} else {
					others = append(others, f)
				}
			}
			report.Issues = others
			report.Add(boot.Inspect(ctx, s, listens, own)...)
		}
	}
	if report.Environment.Online = online; online {
		report.Add(latestVersion(ctx, setup))
		for _, s := range subjects {
			report.Add(pluginServers(ctx, s)...)
		}
	}
	return report, nil
}

// latestVersion asks npm, so that the user's mirror and proxy apply.
func latestVersion(ctx context.Context, setup harness.Setup) finding.Finding {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "npm", "view", harness.CLIPackage, "version", "--fetch-retries=0")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	latest := strings.TrimSpace(string(out))
	switch {
	case err != nil || !harness.IsVersion(latest):
		return finding.New(finding.OnlineCheckFailed, finding.Say("The newest Harness version could not be looked up"), finding.Say("npm view did not answer."))
	case setup.Install != nil && !harness.Older(setup.Install.Version, latest):
		return finding.New(finding.OnlineVersion, finding.Say("No newer Harness is published"), finding.Say("npm's latest is %s.", latest)).Quoting(latest)
	}
	return finding.New(finding.OnlineVersion, finding.Say("Harness %s is available", latest), finding.Say("Make a checkpoint before you upgrade.")).Quoting(latest)
}
