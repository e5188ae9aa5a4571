package proc

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

func alive(pid int32) bool {
	exists, _ := process.PidExists(pid)
	return exists
}

// reachedChild is always true: a console event goes to every process attached to the console.
func reachedChild(os.Signal) bool { return true }
