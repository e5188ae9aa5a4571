package proc

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// orphanedPipeLimit bounds the wait for output when a descendant outlives the child and holds its pipe.
const orphanedPipeLimit = time.Second

// foregroundGrace outlasts the five seconds that the Harness gives its own shutdown.
const foregroundGrace = 6 * time.Second

// Foreground runs cmd on the caller's terminal and passes on the stop signals that it did not
// get itself: the Harness takes a second Ctrl-C as an order to quit without cleaning up.
// It returns the exit status, 128 plus the signal if one killed it, and whether we saw a stop signal.
// When ctx ends, the child is asked to stop. One that does not, after that or a signal, is killed.
// started, unless nil, is told its process id.
func Foreground(ctx context.Context, cmd *exec.Cmd, started func(pid int)) (status int, interrupted bool, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // Catching it would undo nohup for the child.
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)

	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = orphanedPipeLimit
	}
	if err := cmd.Start(); err != nil {
		return -1, false, err
	}
	if started != nil {
		started(cmd.Process.Pid)
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	cancelled, overdue := ctx.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case <-cancelled:
			cancelled, overdue = nil, time.After(foregroundGrace)
			_ = cmd.Process.Signal(syscall.SIGTERM) // Windows has no such signal: there the caller must ask in its own way.
		case <-overdue:
			_ = cmd.Process.Kill()
		case sig := <-signals:
			if interrupted = true; overdue == nil {
				overdue = time.After(foregroundGrace) // a frozen event loop runs no signal handler
			}
			if !reachedChild(sig) {
				_ = cmd.Process.Signal(sig) // Fails only if the child has just exited.
			}
		case err := <-exited:
			// Stop flushes a Ctrl-C that ended the child before it reached our channel.
			signal.Stop(signals)
			endGroup(cmd)
			interrupted = interrupted || len(signals) > 0
			if cmd.ProcessState == nil {
				return -1, interrupted, err
			}
			return exitStatus(cmd.ProcessState), interrupted, nil
		}
	}
}

// WasStopped reports whether an exit status comes from Ctrl-C, a closed terminal or a request to terminate.
func WasStopped(status int) bool {
	const windowsCtrlC = 0xC000013A
	return uint32(status) == windowsCtrlC || slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}, syscall.Signal(status-128))
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
