package main

import (
	"github.com/spf13/cobra"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/harness"
)

func (a *app) scanCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "scan", Short: "Check the Harness by reading: changes nothing and runs no plugin", Args: cobra.NoArgs,
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, _ []string) (any, bool, error) {
			if all {
				a.profile = ""
			}
			report, err := doctor.Scan(cmd.Context(), setup, a.profile, a.bootOptions(cmd).Port, a.online)
			return report, err == nil && a.fails(report.Issues), err
		}),
	}
	cmd.Flags().BoolVar(&all, "all-profiles", false, "scan every profile, which is the default without --profile")
	cmd.Flags().BoolVar(&a.online, "online", false, "also run the checks that use the network")
	a.portFlag(cmd)
	a.strictFlag(cmd)
	return cmd
}
