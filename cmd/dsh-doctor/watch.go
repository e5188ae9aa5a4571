package main

import (
	"github.com/spf13/cobra"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/report"
)

func (a *app) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "watch", Short: "Scan again at every save, and say at once if an edit will stop the next boot", Args: cobra.NoArgs,
		Long: "Scan again whenever a profile's files or a linked plugin change, and say at once if an edit will stop the next boot.\n\n" +
			"It watches every profile unless you name one, changes nothing and runs no plugin. With --json it prints one event a line.",
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, _ []string) (any, bool, error) {
			err := doctor.Watch(cmd.Context(), setup, doctor.WatchOptions{Profile: a.profile, Dsh: a.dsh, Tell: a.tellWatchEvent})
			if err != nil && a.json { // the usual error takes several lines
				a.status = exitCannotRun
				err = a.stdout.JSONLine(map[string]any{"event": "error", "error": err.Error(), "exitCode": a.status})
			}
			return nil, false, err
		}),
	}
}

func (a *app) tellWatchEvent(setup harness.Setup, event *doctor.WatchEvent) error {
	report.Teach(a.filter, setup) // the save may have brought a secret
	if a.json {
		return a.stdout.JSONLine(event)
	}
	return a.stdout.WatchEvent(event)
}
