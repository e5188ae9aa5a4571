package main

import (
	"github.com/spf13/cobra"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

func (a *app) tryCommand() *cobra.Command {
	var clean bool
	cmd := &cobra.Command{
		Use: "try [package, tarball or folder]", Short: "Try a plugin or another Harness on a throw-away copy of the profile",
		Long: "Install a plugin into a throw-away copy of the profile, scan and boot that, and report what would break.\n" +
			"Your home is not changed. This runs the plugin's code with your account's rights: it is no sandbox.",
		Example: "  dsh-doctor try some-plugin@2        before you install or upgrade a plugin\n" +
			"  dsh-doctor try --dsh ./new-harness  before you upgrade the Harness\n" +
			"  dsh-doctor try --clean --strict     before you publish the plugin in this folder",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 0 && !clean && a.dsh == "" {
				return lang.Error("try takes one package, tarball or folder; or --dsh with another installation; or --clean for the plugin in this folder")
			}
			return nil
		},
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, args []string) (_ any, _ bool, err error) {
			var candidate *doctor.Candidate
			if len(args) > 0 || clean {
				if candidate, err = doctor.ReadCandidate(append(args, ".")[0], setup.Project); err != nil {
					return nil, false, err
				}
			}
			a.console.RunsCode(candidate)
			tried, err := doctor.Try(cmd.Context(), setup, a.profileOrDefault(), candidate, clean, a.bootOptions(cmd))
			if err != nil {
				return nil, false, err
			}
			a.filter.Learn(tried.Secrets...)
			return tried, tried.Verdict != boot.Works || a.fails(tried.Issues), nil
		}),
	}
	cmd.Flags().BoolVar(&clean, "clean", false, "use a stock profile, and check the package as it would be published")
	a.timeoutFlag(cmd, "timeout")
	a.strictFlag(cmd)
	return cmd
}
