package proc

import (
	"math"
	"os"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// Process describes a running process. What the system withholds is left empty.
type Process struct {
	Pid     int
	Name    string
	Args    []string
	Env     map[string]string // nil if unreadable; on Windows, the names are in upper case
	Cwd     string
	Started time.Time
}

// Listener finds who listens on a TCP port. It is slow, so ask only about a port found taken.
// Another user's process usually stays unknown.
func Listener(port int) (Process, bool) {
	sockets, _ := net.Connections("tcp") // the quicker ConnectionsWithoutUids works only on Linux
	for _, socket := range sockets {
		if socket.Status == "LISTEN" && int(socket.Laddr.Port) == port && socket.Pid > 0 {
			return describe(&process.Process{Pid: socket.Pid}), true
		}
	}
	return Process{}, false
}

// PortOf is the first TCP port on which a process listens, or 0.
func PortOf(pid int) int {
	sockets, _ := net.ConnectionsPidWithoutUids("tcp", int32(pid))
	for _, socket := range sockets {
		if socket.Status == "LISTEN" {
			return int(socket.Laddr.Port)
		}
	}
	return 0
}

// Find lists the live processes, other than ours, whose command line matches.
func Find(match func(args []string) bool) []Process {
	var found []Process
	self := os.Getpid()
	pids, _ := process.Pids()
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		if args, _ := p.CmdlineSlice(); len(args) > 0 && int(pid) != self && match(args) {
			found = append(found, describe(p))
		}
	}
	return found
}

// Alive reports whether a process with this id is running. A zombie is not.
func Alive(pid int) bool {
	return pid > 0 && pid <= math.MaxInt32 && alive(int32(pid))
}

// Describe looks a process up by its id.
func Describe(pid int) Process { return describe(&process.Process{Pid: int32(pid)}) }

func describe(p *process.Process) Process {
	described := Process{Pid: int(p.Pid)}
	described.Name, _ = p.Name()
	described.Args, _ = p.CmdlineSlice()
	described.Cwd, _ = p.Cwd()
	if millis, err := p.CreateTime(); err == nil {
		described.Started = time.UnixMilli(millis)
	}
	if pairs, err := p.Environ(); err == nil {
		described.Env = make(map[string]string, len(pairs))
		for _, pair := range pairs {
			if name, value, _ := strings.Cut(pair, "="); name != "" {
				described.Env[variableName(name)] = value
			}
		}
	}
	return described
}
