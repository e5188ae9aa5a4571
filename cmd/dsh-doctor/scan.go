package main

import (
	"slices"

	"github.com/spf13/cobra"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/report"
	"dsh-doctor/internal/scan"
)

var scanFormats = []string{"text", "json", "sarif", "github"}

func (a *app) scanCommand() *cobra.Command {
	var all bool
	var format string
	var ignore []string
	cmd := &cobra.Command{
		Use: "scan [path]", Short: "Check the Harness by reading: changes nothing and runs no plugin", Args: cobra.MaximumNArgs(1),
		Long: "Check the Harness by reading: changes nothing and runs no plugin.\n\n" +
			"With a path, check a home or a profile folder that is kept in a repository. That needs no Harness.",
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, args []string) (any, bool, error) {
			if err := a.checkFormat(cmd, format); err != nil {
				return nil, false, err
			}
			accepted, err := scan.ParseCodes(ignore)
			if err != nil {
				return nil, false, lang.Errorf("--ignore: %w", err)
			}
			if all {
				a.profile = ""
			}
			if cwd := setup.Project; len(args) > 0 {
				if setup, err = setup.OpenCheckout(args[0], a.profile); err != nil {
					return nil, false, err
				}
				report.TeachCheckout(a.filter, cwd, setup)
			}
			scanned, err := doctor.Scan(cmd.Context(), setup, a.profile, a.bootOptions(cmd).Port, a.online)
			if err != nil {
				return nil, false, err
			}
			scanned.Ignore(accepted)
			failed := a.fails(scanned.Issues)
			switch a.console.Clear(); format {
			case "sarif":
				return nil, failed, a.stdout.SARIF(scanned)
			case "github":
				a.stdout.GitHub(scanned)
				return nil, failed, nil
			}
			return scanned, failed, nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all-profiles", false, "scan every profile, which is the default without --profile")
	cmd.Flags().BoolVar(&a.online, "online", false, "also run the checks that use the network")
	cmd.Flags().StringVar(&format, "format", "text", "text, json, sarif, or github for annotations in GitHub Actions")
	cmd.Flags().StringArrayVar(&ignore, "ignore", nil, "accept the warnings with this `CODE`; repeat it, or use commas")
	// Both flags exist, so neither call fails.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(scanFormats, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("ignore", complete(findingCodes))
	a.portFlag(cmd)
	a.strictFlag(cmd)
	return cmd
}

func (a *app) checkFormat(cmd *cobra.Command, format string) error {
	switch {
	case !slices.Contains(scanFormats, format):
		return lang.Errorf("--format must be text, json, sarif or github, not %q", format)
	case a.json && cmd.Flags().Changed("format") && format != "json":
		return lang.Errorf("give either --json or --format %s", format)
	}
	a.json = a.json || format == "json"
	return nil
}

func findingCodes(harness.Home) (codes []string) {
	for _, kind := range finding.Catalogue {
		codes = append(codes, string(kind.Code))
	}
	return codes
}
