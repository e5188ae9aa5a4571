package main

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"

	"dsh-doctor/internal/lab"
)

func describeMachine(p *lab.Program) string {
	model := "unknown CPU"
	if cpus, _ := cpu.Info(); len(cpus) > 0 {
		model = cpus[0].ModelName
	}
	home := p.NewHome()
	node := measure(p, home.Command("node", "--version"), 0).stdout
	return fmt.Sprintf("%s, %d cores, %s/%s, Node %s, Harness %s", model, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH,
		strings.TrimSpace(node), strings.TrimSpace(home.Dsh("--version")))
}
