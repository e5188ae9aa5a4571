package boot

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
)

// Watcher hears how a Harness in the foreground is doing, while it runs.
type Watcher struct {
	Stdout io.Writer
	// Settled is called once the Harness is up, with whether every row that it tried is active.
	Settled func(whole bool)
	// Stalled is called if the plugins have not loaded within Timeout.
	Stalled func()
	Timeout time.Duration
}

// Exit is how a Harness in the foreground ended.
type Exit struct {
	Status int
	// Interrupted says that the user stopped it, and Booted that its start had succeeded.
	Interrupted, Booted bool
}

// Foreground runs the real Harness on the user's terminal, until it exits or ctx ends.
func Foreground(ctx context.Context, p *harness.Profile, given Arguments, watcher Watcher) (Exit, error) {
	scratch, err := newScratch()
	if err != nil {
		return Exit{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	probe, err := newProbe(filepath.Join(scratch, "probe"), orders{LastService: p.Dialect().LastService}, nil)
	if err != nil {
		return Exit{}, err
	}
	args := []string{"--profile", p.Name}
	for _, path := range given.Overlays {
		args = append(args, "--patch", path)
	}
	if !given.OnlyPrints() {
		args = append(args, "--patch", probe.overlay())
	}
	cmd := p.Command(nil, append(args, given.App...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, watcher.Stdout, os.Stderr

	exited := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { watcher.follow(probe, exited) })
	status, interrupted, err := proc.Foreground(ctx, cmd)
	close(exited)
	watching.Wait()
	probe.poll()
	// A task may be over before the Harness has settled. A web server may not.
	finishedTask := probe.Ready && len(probe.Unfinished) == 0 && !p.Uses(harness.RowWebServer)
	return Exit{status, interrupted, probe.Settled || finishedTask || given.OnlyPrints()}, err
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
	w.Settled(len(probe.Unfinished) == 0)
}
