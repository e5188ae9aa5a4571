// Command demo breaks a real Harness in a throw-away home, and lets the Doctor repair it.
package main

import (
	"fmt"
	"os"
	"strings"

	"dsh-doctor/internal/lab"
)

type demo struct {
	*lab.Program
	home *lab.Home
}

func main() {
	lab.Main(func(p *lab.Program) {
		d := demo{p, p.NewHome()}

		narrate("A real Harness in a throw-away home, with three plugins and a commented patch.")
		furnish(d.home)
		// --port 0 keeps the demo clear of a Harness that the reader has running.
		d.doctor(0, "checkpoint", "--port", "0")

		narrate("Three things go wrong at once.")
		for _, mishap := range mishaps {
			fmt.Println("  -", mishap.story)
			mishap.happen(d.home)
		}
		d.showFailure()

		narrate("A scan only reads. It finds the two broken files.")
		d.doctor(1, "scan")

		narrate("Recovery mends them, and uses trial boots to find what reading cannot.")
		d.doctor(0, "recover", "--yes", "--port", "0")

		narrate("The proof: the Harness, started without the Doctor.")
		d.showRecovery()
	})
}

func narrate(line string) { fmt.Printf("\n== %s\n", line) }

func echo(command string) { fmt.Printf("\n$ %s\n", command) }

// doctor runs the Doctor on the reader's terminal, and insists on an exit status.
func (d demo) doctor(want int, args ...string) {
	echo("dsh-doctor " + strings.Join(args, " "))
	cmd := d.Doctor(d.home, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	for _, name := range []string{"TERM", "NO_COLOR"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
		d.Fatalf("expected exit status %d, got %v (%v)", want, cmd.ProcessState, err)
	}
}

func (d demo) boot() lab.BootResult {
	echo("dsh web --no-open --port 0")
	return d.home.Boot()
}

func (d demo) showFailure() {
	boot := d.boot()
	if boot.Up {
		d.Fatalf("the Harness started although it was broken")
	}
	for line := range strings.Lines(boot.Output) {
		if strings.Contains(line, "Error: ") {
			fmt.Print(line)
			break
		}
	}
	fmt.Printf("(%d lines of crash dump in all)\n", strings.Count(boot.Output, "\n"))
}

func (d demo) showRecovery() {
	boot := d.boot()
	fmt.Print(boot.Output)
	if !boot.Up {
		d.Fatalf("the Harness is still down")
	}
	for _, plugin := range innocents {
		if boot.Active[plugin.Name] == "" {
			d.Fatalf("%s was lost", plugin.Name)
		}
		fmt.Printf("  running: %-13s %s\n", plugin.Name, boot.Active[plugin.Name])
	}

	echo("cat $DSH_HOME/" + patchFile)
	patch := d.home.Read(patchFile)
	fmt.Print(patch)
	if !strings.Contains(patch, firstPatch+laterEdit) {
		d.Fatalf("the patch lost some of its text")
	}
	narrate("The Harness is up with its three plugins, every comment, and the edit made after the checkpoint.")
}
