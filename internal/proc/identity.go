package proc

import (
	"os"
	"syscall"
	"time"
)

// Identity tells a process from a later one that was given the same id.
type Identity struct {
	Pid int `json:"pid"`
	// Born is in the system's own unit, and Boot names the start of the machine where that unit counts from it.
	Born int64  `json:"born"`
	Boot string `json:"boot,omitempty"`
}

// Identify describes a running process. It is zero if there is none with that id.
func Identify(pid int) Identity {
	if !Alive(pid) {
		return Identity{}
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux counts from the boot
	return Identity{pid, birth(pid), string(boot)}
}

// Alive reports whether this very process is still running.
func (id Identity) Alive() bool { return id.Born != 0 && Identify(id.Pid) == id }

// Gone waits up to limit for the process to end, and reports whether it has.
func (id Identity) Gone(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); id.Alive(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// End asks the process to exit, kills it if it does not, and reports whether it is gone.
func (id Identity) End() bool {
	// The handle is taken before the check, so that the id cannot pass to a stranger in between.
	process, err := os.FindProcess(id.Pid)
	if err != nil || !id.Alive() {
		return !id.Alive()
	}
	defer func() { _ = process.Release() }()
	if process.Signal(syscall.SIGTERM) != nil || !id.Gone(foregroundGrace) {
		_ = process.Kill() // Gone shows whether it worked.
	}
	return id.Gone(endLimit)
}
