package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"dsh-doctor/internal/lab"
)

// weighFlag makes this program run the rest of its arguments as a command.
const weighFlag = "--weigh"

type cost struct {
	sample
	megabytes float64 // peak resident memory
}

// weigh measures a command through a fresh copy of this program, because Linux counts a parent's memory in its child's peak.
func weigh(p *lab.Program, cmd *exec.Cmd) cost {
	self, err := os.Executable()
	if err != nil {
		p.Fatalf("%v", err)
	}
	cmd.Path, cmd.Args = self, append([]string{self, weighFlag, cmd.Path}, cmd.Args[1:]...)
	c := cost{sample: measure(p, cmd, 0)}
	output, peak, _ := strings.Cut(c.stdout, "\x00")
	if _, err := fmt.Sscan(peak, &c.megabytes); err != nil {
		p.Fatalf("%s reported no peak memory: %v", cmd, err)
	}
	c.stdout = output
	return c
}

// runWeighed adds a zero byte and the peak in megabytes to the command's output.
func runWeighed(name string, args []string) {
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Print("\x00", float64(peakBytes(cmd.ProcessState))/1e6)
}
