package recover

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/proc"
	"dsh-doctor/internal/scan"
)

const installTimeout = 10 * time.Minute

// installError means that pnpm could not do it, which rules one repair out and leaves the others.
type installError struct{ reason string }

func (e installError) Error() string { return e.reason }

// install brings node_modules in line with the manifest.
func install(ctx context.Context, s scan.Subject, online bool) error {
	// pnpm refuses to do anything while one installed package has lost the tarball that it came from.
	if slices.ContainsFunc(s.Manifest.DependencyNames(), func(name string) bool {
		return s.Local(name) != nil && s.SourcePath(name) != "" && !harness.Exists(s.SourcePath(name))
	}) {
		return installMissing(ctx, s, online)
	}
	return pnpmInstall(ctx, s.Dir, online)
}

func installDir(home harness.Home) string { return home.DoctorDir("install") }

// installMissing installs only the absent dependencies, in a folder on the same volume as pnpm's store expects, and moves them in.
func installMissing(ctx context.Context, s scan.Subject, online bool) error {
	dir, wanted := installDir(s.Home), map[string]string{}
	for name, spec := range s.Manifest.Dependencies {
		if scheme, _, _ := strings.Cut(spec, ":"); s.Local(name) == nil && s.SourcePath(name) != "" {
			wanted[name] = scheme + ":" + filepath.ToSlash(s.SourcePath(name))
		} else if s.Local(name) == nil {
			wanted[name] = spec
		}
	}
	defer func() { _ = os.RemoveAll(dir) }()
	err := errors.Join(os.RemoveAll(dir), checkpoint.WriteJSON(filepath.Join(dir, harness.ManifestName), map[string]any{"private": true, "dependencies": wanted}))
	for _, name := range []string{harness.LockfileName, harness.WorkspaceName, ".npmrc"} {
		if file := s.Read(s.Path(name)); file.Err == nil {
			err = errors.Join(err, disk.Write(filepath.Join(dir, name), file.Data, 0o600))
		}
	}
	if err != nil {
		return err
	}
	if err := pnpmInstall(ctx, dir, online); err != nil {
		return err
	}
	for _, entry := range s.ListModules(filepath.Join(dir, harness.ModulesName)) {
		if target := filepath.Join(s.Modules(), entry.Name); !harness.Exists(target) {
			err = errors.Join(err, failpoint.At("install.move"), os.RemoveAll(target), os.MkdirAll(filepath.Dir(target), 0o755), os.Rename(entry.Path, target))
		}
	}
	return err
}

// pnpmInstall runs pnpm itself, since `dsh plugin` would also rewrite the bundle list.
func pnpmInstall(ctx context.Context, dir string, online bool) error {
	network := "--offline"
	if online {
		network = "--prefer-offline"
	}
	cmd := exec.Command("pnpm", "install", network, "--no-frozen-lockfile", "--reporter=append-only",
		"--config.confirm-modules-purge=false", "--config.optimistic-repeat-install=false", "--config.strict-dep-builds=false", "--config.update-notifier=false")
	cmd.Dir = dir
	err := RunPnpm(ctx, cmd)
	if err != nil && !online && strings.Contains(err.Error(), "OFFLINE") {
		return installError{lang.Sprintf("%v (--online allows downloads)", err)}
	}
	return err
}

// ErrRejected means that the Harness undid an installation, as the package does not fit it.
var ErrRejected = lang.Error("the Harness rejects it")

// RunPnpm runs pnpm, or a dsh command that hands over to it, and words a failure in one line.
func RunPnpm(ctx context.Context, cmd *exec.Cmd) error {
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1")
	var output proc.Tail
	cmd.Stdout, cmd.Stderr = &output, &output
	child, err := proc.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return installError{lang.Word("pnpm is not on PATH")}
	} else if err != nil {
		return installError{lang.Sprintf("pnpm could not be started: %v", err)}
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
	if _, why, rejected := strings.Cut(output.String(), "dsh: installation rejected: "); rejected {
		why, _, _ = strings.Cut(why, "\n")
		return lang.Errorf("%w: %s", ErrRejected, why)
	}
	// The last words of dsh only repeat that pnpm failed.
	said, _, _ := strings.Cut(output.String(), "dsh: pnpm failed")
	lines := strings.Split(strings.TrimSpace(said), "\n")
	reason := lines[len(lines)-1]
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "ERR") || strings.Contains(line, "ENOENT") }); i >= 0 {
		reason = lines[i]
	}
	return installError{lang.Sprintf("pnpm failed: %s", strings.TrimSpace(reason))}
}
