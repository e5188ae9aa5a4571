//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

func alive(pid int32) bool {
	_, live := lookUp(int(pid))
	return live
}

func birth(pid int) int64 {
	e, _ := lookUp(pid)
	return e.born
}

func variableName(name string) string { return name }

// Detach makes cmd outlive the caller's terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// OwnGroup has Foreground end what cmd leaves behind. It is for a program without a terminal, whose signals it would not get.
func OwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// endGroup spares what has detached itself on purpose, such as the user's browser.
func endGroup(cmd *exec.Cmd) {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setpgid {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Fails if nothing was left.
	}
}

// reachedChild reports whether sig is taken for a key press,
// which a terminal delivers to its whole foreground group.
func reachedChild(sig os.Signal) bool {
	if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
