//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// entry is one live process in the system's table.
type entry struct {
	pid, parent, group int
	born               int64 // in the system's own unit; tells a process from a later one with its id
}

// family tracks the descendants of a root by group, by parentage and by an inherited marker.
type family struct {
	root   *os.Process
	group  int
	born   int64
	marker []byte

	mu    sync.Mutex
	known map[int]int64 // birth by pid; nil once swept
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	// The random part is in the name, so that nested trees keep each other's markers, and in
	// hex, so that it never spells a word for which the Harness withholds a variable.
	marker := fmt.Sprintf("DOCTOR_TREE_%X%X%s", rand.Uint64(), rand.Uint64(), startedBy(os.Getpid()))
	cmd.Env = append(cmd.Environ(), marker)
	cmd.SysProcAttr = rootAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	root, _ := lookUp(cmd.Process.Pid)
	return &family{root: cmd.Process, group: cmd.Process.Pid, born: root.born, marker: []byte(marker), known: map[int]int64{}}, nil
}

// startedBy ends the marker of every tree of one Doctor.
func startedBy(doctor int) string { return fmt.Sprintf("=of-dsh-doctor-%d.", doctor) }

// EndOrphans kills what is left of the trees of a Doctor that was itself killed.
func EndOrphans(doctor int) {
	if !Alive(doctor) {
		(&family{group: -1, marker: []byte(startedBy(doctor)), known: map[int]int64{}}).sweep()
	}
}

// terminate signals the root alone: a launcher passes the signal on, and the Harness takes
// a second one as an order to quit without cleaning up.
func (f *family) terminate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known != nil {
		// Parentage is lost when the root exits, and it is the only trace of a child
		// that has left both the group and the environment behind.
		f.census()
		_ = f.root.Signal(syscall.SIGTERM) // Fails only if the root has just exited.
	}
}

// sweep kills the descendants. It runs as soon as the root has exited,
// before the id of its group could pass to a stranger.
func (f *family) sweep() {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A process that forks and exits can slip through one census,
	// and one in the middle of an exec shows no environment for a while.
	const quietRounds, quietRoundsIfUnsure = 2, 25
	deadline := time.Now().Add(endLimit)
	for quiet := 0; time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		members, unsure := f.census()
		quiet++
		for _, pid := range members {
			_ = syscall.Kill(pid, syscall.SIGKILL) // The next census shows whether it worked.
			quiet = 0
		}
		if quiet >= quietRoundsIfUnsure || quiet >= quietRounds && !unsure {
			break
		}
	}
	f.known = nil
}

// census lists the live members and remembers them. It is unsure if a young process showed no environment.
func (f *family) census() (members []int, unsure bool) {
	children := map[int][]entry{}
	var found []entry
	self := os.Getpid()
	for _, e := range processTable() {
		if e.born < f.born || e.pid == self {
			continue
		}
		born, seen := f.known[e.pid]
		ours := e.group == f.group || seen && born == e.born
		if !ours {
			env, err := environment(e.pid)
			unsure = unsure || err == nil && len(env) == 0
			ours = bytes.Contains(env, f.marker)
		}
		if ours {
			found = append(found, e)
		} else {
			children[e.parent] = append(children[e.parent], e)
		}
	}
	for i := 0; i < len(found); i++ {
		e := found[i]
		f.known[e.pid] = e.born
		members = append(members, e.pid)
		found = append(found, children[e.pid]...)
	}
	return members, unsure
}
