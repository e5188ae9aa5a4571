package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
)

// Program is the T of the demo and the benchmark.
type Program struct {
	install     Install
	doctor      string
	interrupted context.Context
	cleanups    []func()
}

// Main runs body with the pinned Harness and bin/dsh-doctor, cleans up, and exits: with 1 after Fatalf.
func Main(body func(*Program)) {
	// Signals are only noted, so that the step under way can stop the processes that it started.
	interrupted, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	p := &Program{interrupted: interrupted}
	status := 1
	defer func() {
		for _, cleanup := range slices.Backward(p.cleanups) {
			cleanup()
		}
		if crash := recover(); crash != nil {
			panic(crash)
		}
		os.Exit(status)
	}()
	p.prepare()
	body(p)
	status = 0
}

func (p *Program) prepare() {
	built, err := exec.LookPath(filepath.Join("bin", "dsh-doctor"))
	if err == nil {
		p.doctor, err = filepath.Abs(built)
	}
	if err != nil {
		p.Fatalf("run `make build` first, and run this from the repository's root: %v", err)
	}
	if p.install, err = Ensure(Pinned, os.Stderr); err != nil {
		p.Fatalf("installing the Harness: %v", err)
	}
}

// Install is the pinned Harness.
func (p *Program) Install() Install { return p.install }

// NewHome makes a machine with the pinned Harness.
func (p *Program) NewHome() *Home { return NewHome(p, p.install) }

// Doctor prepares a dsh-doctor command. An interrupted program ends here.
func (p *Program) Doctor(h *Home, args ...string) *exec.Cmd {
	if p.interrupted.Err() != nil {
		p.Fatalf("interrupted")
	}
	return h.Command(p.doctor, args...)
}

func (p *Program) Helper() {}

// Fatalf ends the program. Like a test's, it must be called from the goroutine that runs the body.
func (p *Program) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	runtime.Goexit()
}

func (p *Program) TempDir() string {
	dir, err := os.MkdirTemp("", "dsh-doctor-lab-")
	if err != nil {
		p.Fatalf("lab: %v", err)
	}
	p.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (p *Program) Cleanup(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }
