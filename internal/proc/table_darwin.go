package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func rootAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

func processTable() []entry {
	var table []entry
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if e, live := entryOf(&all[i]); live {
			table = append(table, e)
		}
	}
	return table
}

// lookUp also describes a zombie, though not as live.
func lookUp(pid int) (e entry, live bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return e, false
	}
	return entryOf(info)
}

func entryOf(info *unix.KinfoProc) (e entry, live bool) {
	const zombie = 5
	return entry{
		pid:    int(info.Proc.P_pid),
		parent: int(info.Eproc.Ppid),
		group:  int(info.Eproc.Pgid),
		born:   info.Proc.P_starttime.Nano(),
	}, info.Proc.P_pid != 0 && info.Proc.P_stat != zombie
}

// environment comes with the arguments in front, which does no harm to a search for the marker.
func environment(pid int) ([]byte, error) {
	return unix.SysctlRaw("kern.procargs2", pid)
}
