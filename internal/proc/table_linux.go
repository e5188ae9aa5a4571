package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func rootAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func processTable() []entry {
	var table []entry
	names, _ := os.ReadDir("/proc")
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if e, live := lookUp(pid); live {
				table = append(table, e)
			}
		}
	}
	return table
}

// lookUp also describes a zombie, though not as live.
func lookUp(pid int) (e entry, live bool) {
	// Fields of /proc/PID/stat, counted from after the name, which may hold any character.
	const state, parent, group, flags, threads, born = 0, 1, 2, 6, 17, 19
	const kernelThread = 0x200000
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= born {
		return e, false
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(fields[field], 10, 64)
		return n
	}
	// The main thread turns zombie while the others may still hold files and ports.
	dead := (fields[state] == "Z" || fields[state] == "X") && number(threads) <= 1
	e = entry{pid: pid, parent: int(number(parent)), group: int(number(group)), born: number(born)}
	return e, !dead && number(flags)&kernelThread == 0
}

func environment(pid int) ([]byte, error) {
	return os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
}
