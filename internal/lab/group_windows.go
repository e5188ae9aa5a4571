package lab

import (
	"os/exec"
	"strconv"
)

func startGroup(cmd *exec.Cmd) error {
	return cmd.Start()
}

func killGroup(cmd *exec.Cmd) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}
