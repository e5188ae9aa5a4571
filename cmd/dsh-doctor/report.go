package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use: "report", Short: "Write a redacted summary to paste into a bug report; uploads nothing", Args: cobra.NoArgs,
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, _ []string) (any, bool, error) {
			report.Anonymize(a.filter)
			if a.includePaths {
				a.console.Note(finding.Say("A report is for sharing, so it hides paths even with --include-paths. To see them, run: dsh-doctor scan --include-paths"))
			}
			summary, err := doctor.Summarize(cmd.Context(), setup, a.profile, a.bootOptions(cmd).Port)
			switch a.console.Clear(); {
			case err != nil:
				return nil, false, err
			case output != "" && output != "-":
				return a.saveReport(setup, summary, output)
			case a.json:
				return summary, false, nil
			}
			a.stdout.Markdown(summary)
			return nil, false, nil
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE`, as JSON if it ends in .json")
	a.portFlag(cmd)
	return cmd
}

func (a *app) saveReport(setup harness.Setup, summary *doctor.Summary, name string) (any, bool, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, false, err
	}
	if _, inHome := harness.Within(harness.RealPath(string(setup.Home)), harness.RealPath(path)); inHome && harness.Exists(path) {
		return nil, false, lang.Error("--output would replace a file in the Harness's home; choose another name")
	}
	var content bytes.Buffer
	if printer := report.NewPrinter(&content, a.filter); !a.json && !strings.EqualFold(filepath.Ext(path), ".json") {
		printer.Markdown(summary)
	} else if err := printer.JSON(summary); err != nil {
		return nil, false, err
	}
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		return nil, false, lang.Errorf("--output: %w", err)
	}
	if a.json {
		return map[string]string{"output": name}, false, nil
	}
	a.console.Note(finding.Say("The report is in %s. Read it before you share it.", name))
	return nil, false, nil
}
