package boot

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
)

// launchVariable names the scratch folder of the launch that a Harness runs under. A file in it has that Harness's pid for its name.
const (
	launchVariable = "DOCTOR_LAUNCH"
	restartName    = "restart"
)

// AskForRestart tells the launch that runs this Harness to start it again once it exits. It is false if there is none.
func AskForRestart(pid int) bool {
	scratch := os.Getenv(launchVariable)
	return scratch != "" && harness.Exists(filepath.Join(scratch, strconv.Itoa(pid))) && os.WriteFile(filepath.Join(scratch, restartName), nil, 0o600) == nil
}

// Watcher hears how a Harness in the foreground is doing, while it runs.
type Watcher struct {
	Stdout, Stderr io.Writer
	// Detached says that there is no terminal, so that the Harness's children can be ended with it.
	Detached bool
	// Started is told the Harness's process id.
	Started func(pid int)
	// Settled is called once the Harness is up, with its address if it has one, and whether every row that it tried is active.
	Settled func(url string, whole bool)
	// Stalled is called if the plugins have not loaded within Timeout.
	Stalled func()
	Timeout time.Duration
}

// Exit is how a Harness in the foreground ended.
type Exit struct {
	Status int
	// Interrupted says that the user stopped it, and Booted that its start had succeeded.
	Interrupted, Booted bool
	// Restart says that it exited in order to be started again.
	Restart bool
	// Port is where it served, or 0.
	Port int

	thrown, exitStack string
}

// Foreground runs the real Harness on the user's terminal, until it exits or ctx ends.
func Foreground(ctx context.Context, p *harness.Profile, given Arguments, watcher Watcher) (Exit, error) {
	scratch, err := newScratch(p.Home)
	if err != nil {
		return Exit{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// Windows has no SIGTERM, and a killed Harness loses what it has not yet written to its sessions.
	stopFile := ""
	if runtime.GOOS == "windows" {
		stopFile = filepath.Join(scratch, "stop")
		defer context.AfterFunc(ctx, func() { _ = os.WriteFile(stopFile, nil, 0o600) })() // if it fails, the kill follows
	}
	probe, err := newProbe(filepath.Join(scratch, "probe"), orders{LastService: p.Dialect().LastService, StopFile: stopFile}, nil)
	if err != nil {
		return Exit{}, err
	}
	if !given.OnlyPrints() {
		given.Overlays = append(slices.Clip(given.Overlays), probe.overlay())
	}
	cmd := p.Command(nil, append([]string{"--profile", p.Name}, given.Line()...)...)
	cmd.Env = append(cmd.Env, launchVariable+"="+scratch)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, watcher.Stdout, watcher.Stderr
	if watcher.Detached {
		proc.OwnGroup(cmd)
	}

	exited := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { watcher.follow(probe, exited) })
	status, interrupted, err := proc.Foreground(ctx, cmd, func(pid int) {
		_ = os.WriteFile(filepath.Join(scratch, strconv.Itoa(pid)), nil, 0o600) // without it, a restart goes to the background
		watcher.Started(pid)
	})
	close(exited)
	watching.Wait()
	probe.poll()
	// A task may be over before the Harness has settled. A web server may not.
	finishedTask := probe.Ready && len(probe.Unfinished) == 0 && !p.Uses(harness.RowWebServer)
	return Exit{
		Status: status, Interrupted: interrupted || proc.WasStopped(status), Booted: probe.Settled || finishedTask || given.OnlyPrints(),
		Restart: harness.Exists(filepath.Join(scratch, restartName)), Port: probe.Port, thrown: probe.Thrown, exitStack: probe.ExitStack,
	}, err
}

func (w Watcher) follow(probe *probe, exited <-chan struct{}) {
	stalled := time.After(w.Timeout)
	for !probe.Settled {
		select {
		case <-exited:
			return
		case <-stalled:
			w.Stalled()
		case <-time.After(10 * pollInterval):
			probe.poll()
		}
	}
	url := ""
	if probe.Port != 0 {
		url = fmt.Sprintf("%s://127.0.0.1:%d", map[bool]string{false: "http", true: "https"}[probe.TLS], probe.Port)
	}
	w.Settled(url, len(probe.Unfinished) == 0)
}
