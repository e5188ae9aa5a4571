package doctor

import (
	"context"
	"errors"
	"io"
	"slices"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/scan"
)

// LaunchOptions say how to run the Harness.
type LaunchOptions struct {
	// Recover, unless nil, repairs a failed boot, after which the Harness is started once more.
	Recover *recover.Options
	Boot    boot.Options
	// Stdout is the Harness's standard output.
	Stdout io.Writer
	// Show is given each finding list, diagnosis and recovery as soon as there is one.
	Show func(result any)
}

// Launched is how a launch ended.
type Launched struct {
	Profile string `json:"profile"`
	// ExitCode is the Harness's own, except that a failed boot never gives 0.
	ExitCode int              `json:"exitCode"`
	Starts   int              `json:"starts"`
	Boot     *Booted          `json:"boot,omitempty"`
	Recovery *recover.Outcome `json:"recovery,omitempty"`
}

// Launch runs the Harness in the foreground, and steps in only if its boot fails.
func Launch(ctx context.Context, setup harness.Setup, args boot.Arguments, options LaunchOptions) (*Launched, error) {
	if setup.Install == nil {
		return nil, errors.New("no DeepSeek Harness was found; install it, or name it with --dsh")
	}
	if setup.Node.Path == "" {
		return nil, errors.New("no Node.js is on PATH, and the Harness needs it")
	}
	setup.Overlays, options.Boot.Port = args.Overlays, args.Port
	l := &launch{options, setup, args, &Launched{Profile: args.Profile}}
	if err := l.prepare(ctx); err != nil {
		return nil, err
	}
	for {
		failed, err := l.start(ctx)
		if err != nil || !failed {
			return l.result, err
		}
		if l.Recover == nil || l.result.Recovery != nil && l.result.Starts > 1 {
			return l.result, l.diagnose(ctx)
		}
		if err := l.repair(ctx); err != nil || l.result.Recovery.Run.Phase != recover.Recovered || l.result.Recovery.Run.CheckpointID == "" {
			if err == nil && l.result.Recovery.Run.Phase == recover.Failed {
				l.result.ExitCode = max(l.result.ExitCode, 1)
			}
			return l.result, err
		}
	}
}

type launch struct {
	LaunchOptions
	setup  harness.Setup
	args   boot.Arguments
	result *Launched
}

// prepare deals with what the start itself would not show, or would make worse, such as a lost manifest.
func (l *launch) prepare(ctx context.Context) error {
	if journal, _ := checkpoint.ReadJournal(l.setup.Home); journal != nil {
		// If that fails, the Harness is still worth starting, and a failed boot will lead back here.
		if unlock, _, err := recover.Lock(ctx, l.setup); err == nil {
			unlock()
		}
	}
	if l.Recover == nil || l.args.OnlyPrints() {
		return nil
	}
	if slices.ContainsFunc(l.findings(), func(f finding.Finding) bool {
		return f.Severity == finding.Error && !f.StopsBoot() && f.Recoverability != finding.Manual
	}) {
		return l.repair(ctx)
	}
	return nil
}

// findings leaves the session logs unread. A start must not wait for them, and shows by itself whether one stops it.
func (l *launch) findings() []finding.Finding {
	return scan.RunOnConfig(scan.NewSubject(l.setup.Load(l.args.Profile))).Findings
}

func (l *launch) start(ctx context.Context) (bootFailed bool, err error) {
	p := l.setup.Load(l.args.Profile)
	started := checkpoint.Fingerprint(p)
	running, stop := context.WithCancel(context.WithoutCancel(ctx)) // signals reach the Harness itself
	defer stop()
	l.result.Starts++
	exit, err := boot.Foreground(running, p, l.args, boot.Watcher{
		Stdout: l.Stdout, Timeout: l.Boot.Timeout,
		Settled: func(whole bool) { l.settled(ctx, started, whole) },
		Stalled: func() {
			if l.Recover != nil {
				stop()
				return
			}
			l.Show([]finding.Finding{finding.New(finding.BootFailed, finding.Say("The Harness is still starting after %s", l.Boot.Timeout), finding.Say("A plugin may hang.")).
				As(finding.Warning).Try(finding.Say("If it never comes up, press Ctrl-C and run:"), finding.Doctor(p.Name, "recover"))})
		},
	})
	l.result.ExitCode = exit.Status
	return !exit.Interrupted && !exit.Booted, err
}

// settled saves a healthy checkpoint, unless something was left out, a scan sees what the Harness does not, or an overlay may be hiding a fault.
func (l *launch) settled(ctx context.Context, fingerprint string, whole bool) {
	found := slices.DeleteFunc(l.findings(), func(f finding.Finding) bool {
		leftOut := f.Severity == finding.Warning && (f.Code == finding.PluginIncompatible || f.Code.Kind().StopsBoot() && !l.setup.Dialect().BundleFailureIsFatal && f.Package != "")
		return !leftOut && (f.Severity != finding.Error || f.StopsBoot())
	})
	if !whole {
		found = append(found, finding.New(finding.PluginFailed, finding.Say("Profile %q is running without some plugin", l.args.Profile), finding.Say("The Harness's own warning above names it.")).
			As(finding.Warning).Try(finding.Say("Find the cause and repair it:"), finding.Doctor(l.args.Profile, "recover")))
	}
	if len(found) > 0 {
		l.Show(found)
		return
	}
	if len(l.setup.Overlays) > 0 || checkpoint.Fingerprint(l.setup.Load(l.args.Profile)) != fingerprint {
		return
	}
	// A checkpoint is a courtesy here: failing to save one must not disturb the running Harness.
	if unlock, _, err := recover.Lock(ctx, l.setup); err == nil {
		defer unlock()
		_, _ = recover.SaveCheckpoint(l.setup, l.args.Profile, fingerprint)
	}
}

func (l *launch) diagnose(ctx context.Context) (err error) {
	if l.result.Boot, err = examine(ctx, l.setup, l.args.Profile, l.Boot); err != nil {
		return err
	}
	if !l.result.Boot.OK() {
		l.result.ExitCode = max(l.result.ExitCode, 1)
	}
	l.Show(l.result.Boot)
	return nil
}

func (l *launch) repair(ctx context.Context) (err error) {
	options := *l.Recover
	options.Boot = l.Boot
	if l.result.Recovery, err = recover.Recover(ctx, l.setup, l.args.Profile, options); err == nil {
		l.Show(l.result.Recovery)
	}
	return err
}
