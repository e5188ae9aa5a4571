package recover

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/proc"
)

const installTimeout = 10 * time.Minute

// installError means that pnpm could not do it, which rules one repair out and leaves the others.
type installError struct{ reason string }

func (e installError) Error() string { return e.reason }

// install brings node_modules in line with the manifest. It runs pnpm itself, since `dsh plugin` would also rewrite the bundle list.
func install(ctx context.Context, dir string, online bool) error {
	network := "--offline"
	if online {
		network = "--prefer-offline"
	}
	cmd := exec.Command("pnpm", "install", network, "--no-frozen-lockfile", "--reporter=append-only",
		"--config.confirm-modules-purge=false", "--config.optimistic-repeat-install=false", "--config.strict-dep-builds=false", "--config.update-notifier=false")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NO_COLOR=1")
	var output proc.Tail
	cmd.Stdout, cmd.Stderr = &output, &output
	child, err := proc.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return installError{"pnpm is not on PATH"}
	} else if err != nil {
		return installError{"pnpm could not be started: " + err.Error()}
	}
	select {
	case <-child.Done():
	case <-ctx.Done():
	case <-time.After(installTimeout):
	}
	status := child.ExitCode()
	child.Stop(time.Second)
	if ctx.Err() != nil || status == 0 {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	reason := lines[len(lines)-1]
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "ERR") || strings.Contains(line, "ENOENT") }); i >= 0 {
		reason = lines[i]
	}
	if reason = "pnpm failed: " + strings.TrimSpace(reason); !online && strings.Contains(reason, "OFFLINE") {
		reason += " (--online allows downloads)"
	}
	return installError{reason}
}
