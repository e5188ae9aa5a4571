package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/recover"
)

func (a *app) launchCommand() *cobra.Command {
	var autoRecover bool
	cmd := &cobra.Command{
		Use: "launch [flags] [-- Harness arguments]", Short: "Run the Harness, and diagnose it if it fails to start",
		RunE: a.handle(func(cmd *cobra.Command, setup harness.Setup, args []string) (any, bool, error) {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return nil, false, errors.New("put the Harness's own arguments after --")
			}
			arguments := boot.ParseArguments(append([]string{"--profile", a.profileOrDefault()}, args...))
			if err := harness.CheckProfileName(arguments.Profile); err != nil {
				return nil, false, err
			}
			options := doctor.LaunchOptions{Boot: a.bootOptions(cmd), Stdout: os.Stdout, Show: func(result any) {
				a.console.Clear()
				a.console.Text(result)
			}}
			if a.json {
				options.Stdout = os.Stderr
			}
			if autoRecover {
				options.Recover = &recover.Options{Yes: true, Online: a.online, AllowUntested: a.allowUntested}
			}
			launched, err := doctor.Launch(cmd.Context(), setup, arguments, options)
			if err == nil {
				a.status = launched.ExitCode
			}
			return launched, false, err
		}),
	}
	cmd.Flags().BoolVar(&autoRecover, "auto-recover", false, "if the boot fails, repair as recover --yes does, and start again")
	a.onlineFlag(cmd)
	a.untestedFlag(cmd)
	a.timeoutFlag(cmd, "boot-timeout")
	return cmd
}
