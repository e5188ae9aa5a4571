package main

import (
	"os/exec"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/lab"
)

type sample struct {
	wall, cpu time.Duration
	stdout    string
}

// measure runs a command, which must exit with the wanted status.
func measure(p *lab.Program, cmd *exec.Cmd, want int) sample {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState.ExitCode() != want {
		p.Fatalf("%s: expected exit status %d, got %v (%v)\n%s%s", cmd, want, cmd.ProcessState, err, &stdout, &stderr)
	}
	return sample{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), stdout.String()}
}

func median[N time.Duration | float64](values []N) N {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
