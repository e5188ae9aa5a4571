// Package proc starts processes so that none outlives its use, and looks up those of others.
package proc

import (
	"os/exec"
	"runtime"
	"time"
)

// endLimit bounds each wait for what may never end: a process stuck in the kernel,
// or a pipe held by one that escaped.
const endLimit = 3 * time.Second

// Tree is a process that we started, with all its descendants. They end when the root does.
type Tree struct {
	family   *family
	pid      int
	exitCode int
	done     chan struct{} // the root has exited
	ended    chan struct{} // so have the others, and the output is copied
}

// Start runs cmd as the root of a tree. The caller must not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Tree, error) {
	cmd.WaitDelay = endLimit
	t := &Tree{done: make(chan struct{}), ended: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so hold on to it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		if t.family, err = startFamily(cmd); err != nil {
			started <- err
			return
		}
		t.pid = cmd.Process.Pid
		close(started)
		t.supervise(cmd)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tree) supervise(cmd *exec.Cmd) {
	t.exitCode = -1
	// Unlike cmd.Wait, this does not wait for pipes that descendants hold.
	if state, err := cmd.Process.Wait(); err == nil {
		t.exitCode = exitStatus(state)
	}
	close(t.done)
	t.family.sweep()
	_ = cmd.Wait() // Only finishes copying the output; its error is that we waited already.
	close(t.ended)
}

// Pid is the process id of the root.
func (t *Tree) Pid() int { return t.pid }

// Done is closed once the root has exited. Output may still be on its way until Stop returns.
func (t *Tree) Done() <-chan struct{} { return t.done }

// ExitCode is the root's exit status, 128 plus the signal if one killed it, or -1 while it runs.
func (t *Tree) ExitCode() int {
	select {
	case <-t.done:
		return t.exitCode
	default:
		return -1
	}
}

// Stop asks the root to exit, waits up to grace, and kills all that is left.
// When it returns, the output has been copied. It may be called any number of times.
func (t *Tree) Stop(grace time.Duration) {
	t.family.terminate()
	select {
	case <-t.done:
	case <-time.After(grace):
		_ = t.family.root.Kill() // Fails only if the root has just exited.
	}
	select {
	case <-t.ended:
	case <-time.After(3 * endLimit): // The root, the sweep and the copying.
	}
}
