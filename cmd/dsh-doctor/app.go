package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/redact"
	"dsh-doctor/internal/report"
)

const defaultProfile = "web"

// app holds the flags that commands share, the streams, and the exit status.
type app struct {
	json, includePaths, noCache bool
	dsh, profile                string
	language                    languageFlag

	strict, online, yes, dryRun, allowUntested bool
	port, timeoutMs                            int

	filter  *redact.Filter
	stdout  *report.Printer
	console *report.Console
	status  int
}

// handler does a command's work, and returns its result and whether that counts as a failure.
// One that prints for itself returns no result.
type handler func(cmd *cobra.Command, setup harness.Setup, args []string) (result any, failed bool, err error)

// handle finds the Harness, runs the handler and prints its result.
func (a *app) handle(work handler) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.checkFlags(cmd); err != nil {
			return err
		}
		setup, err := harness.Discover(a.dsh)
		if err != nil {
			return err
		}
		setup.Tell = func(text finding.Text) {
			a.console.Clear()
			a.console.Note(text)
		}
		if setup.ReadProgress = a.console.Reading(); a.noCache {
			setup.CacheDir = ""
		}
		if report.Teach(a.filter, setup); !a.includePaths {
			a.filter.HidePaths()
		}
		result, failed, err := work(cmd, setup, args)
		a.console.Clear()
		if failed {
			a.status = exitUnhealthy // it stands even if nobody reads the output
		}
		if err != nil {
			return err
		}
		if a.json && result != nil {
			return a.stdout.JSON(result)
		}
		a.stdout.Text(result)
		return a.stdout.Err()
	}
}

func (a *app) checkFlags(cmd *cobra.Command) error {
	switch flags := cmd.Flags(); {
	case flags.Changed("port") && (a.port < 0 || a.port > 65535):
		return lang.Errorf("--port must be between 0 and 65535, not %d", a.port)
	case (flags.Changed("timeout") || flags.Changed("boot-timeout")) && (a.timeoutMs < 1 || a.timeoutMs > int(24*time.Hour/time.Millisecond)):
		return lang.Errorf("the timeout must be between 1 millisecond and a day, not %d", a.timeoutMs)
	case flags.Changed("profile"):
		return harness.CheckProfileName(a.profile)
	}
	return nil
}

func (a *app) profileOrDefault() string {
	if a.profile == "" {
		return defaultProfile
	}
	return a.profile
}

func (a *app) timeoutFlag(cmd *cobra.Command, name string) {
	cmd.Flags().IntVar(&a.timeoutMs, name, int(boot.DefaultTimeout.Milliseconds()), "milliseconds that the plugins may take to start")
}

func (a *app) portFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&a.port, "port", harness.DefaultPort, "the port on which you run the Harness; 0 for any")
}

func (a *app) bootFlags(cmd *cobra.Command, timeoutName string) {
	a.portFlag(cmd)
	a.timeoutFlag(cmd, timeoutName)
}

func (a *app) strictFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.strict, "strict", false, "exit 1 on warnings too")
}

func (a *app) onlineFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.online, "online", false, "let pnpm download what its store lacks")
}

func (a *app) untestedFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.allowUntested, "allow-untested", false, "repair a Harness of an unknown version, where a trial boot proves the repair")
}

func (a *app) repairFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "make the changes that need confirmation without asking")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show the changes, and make none")
	a.onlineFlag(cmd)
	a.untestedFlag(cmd)
	a.bootFlags(cmd, "boot-timeout")
}

func (a *app) bootOptions(cmd *cobra.Command) boot.Options {
	options := boot.Options{Port: boot.NoPort, Timeout: time.Duration(a.timeoutMs) * time.Millisecond, Progress: a.console.Progress}
	if cmd.Flags().Changed("port") {
		options.Port = a.port
	}
	return options
}

func (a *app) repairOptions(cmd *cobra.Command) recover.Options {
	options := recover.Options{Boot: a.bootOptions(cmd), Yes: a.yes, DryRun: a.dryRun, Online: a.online, AllowUntested: a.allowUntested}
	if a.mayAsk() {
		options.Ask = a.console.Asker(cmd.Context(), os.Stdin)
	}
	return options
}

func (a *app) mayAsk() bool {
	return !a.json && a.console.IsTerminal() && term.IsTerminal(int(os.Stdin.Fd()))
}

func (a *app) repaired(out *recover.Outcome, err error) (any, bool, error) {
	if err != nil {
		return nil, false, err
	}
	return out, !out.Run.Error.IsZero() || a.fails(out.Report.Issues), nil
}

func (a *app) fails(found []finding.Finding) bool { return finding.Count(found).Fails(a.strict) }
