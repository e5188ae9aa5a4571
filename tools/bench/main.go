// Command bench measures the Doctor against a real Harness. Its arguments name the sections
// to run; with none it runs all. A missed goal is printed, and only a wrong result fails the run.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"dsh-doctor/internal/lab"
)

type section struct {
	name string
	run  func(*lab.Program)
}

var sections = []section{
	{"scan", benchScan},
	{"recover", benchRecover},
	{"isolate", benchIsolate},
	{"sessions", benchSessions},
	{"launch", benchLaunch},
	{"watch", benchWatch},
	{"npm", benchNpm},
	{"commands", benchCommands},
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == weighFlag {
		runWeighed(os.Args[2], os.Args[3:])
		return
	}
	chosen, err := choose(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	lab.Main(func(p *lab.Program) {
		fmt.Println(describeMachine(p))
		for _, s := range chosen {
			fmt.Printf("\n%s: ", s.name)
			s.run(p)
		}
	})
}

func choose(names []string) (chosen []section, err error) {
	if len(names) == 0 {
		return sections, nil
	}
	var known []string
	for _, s := range sections {
		known = append(known, s.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no section %q; choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}
