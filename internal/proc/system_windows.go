package proc

import (
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
)

func alive(pid int32) bool {
	exists, _ := process.PidExists(pid)
	return exists
}

func birth(pid int) int64 {
	millis, _ := (&process.Process{Pid: int32(pid)}).CreateTime()
	return millis
}

func variableName(name string) string { return strings.ToUpper(name) }

// Detach makes cmd outlive the caller's terminal. It gets a hidden console, or each of its children would open a window.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// OwnGroup has nothing to do: on Windows, Node.js keeps its children in a job that ends with it.
func OwnGroup(*exec.Cmd) {}

func endGroup(*exec.Cmd) {}

// reachedChild is always true: a console event goes to every process attached to the console.
func reachedChild(os.Signal) bool { return true }
