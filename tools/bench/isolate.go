package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"dsh-doctor/internal/lab"
)

const suspectCount = 32

// crashWithAccomplices is in every plugin, so that reading them gives nothing away. The last of
// the culprits to load kills the process a moment later, which leaves no message, stack or unfinished row.
const crashWithAccomplices = `const culprits = process.env.BENCH_CULPRITS.split(' ')
  const loaded = (globalThis.benchLoaded ??= new Set()).add(%q)
  if (culprits.every(name => loaded.has(name))) setTimeout(() => process.kill(process.pid, 'SIGKILL'), 50)`

var crashes = []struct {
	positions []int
	goal      int
}{
	{[]int{1}, 8},
	{[]int{14}, 8},
	{[]int{32}, 8},
	{[]int{7, 26}, 16},
}

func benchIsolate(p *lab.Program) {
	fmt.Printf("`boot --isolate --json` on %d plugins, with no checkpoint and a crash that names nobody\n", suspectCount)
	plugins := workingPlugins(suspectCount)
	for i := range plugins {
		plugins[i].Apply = fmt.Sprintf(crashWithAccomplices, plugins[i].Name)
	}
	home := p.NewHome()
	home.Add(plugins...)

	t := newTable("culprits named\twall\tboots\tgoal")
	for _, crash := range crashes {
		var culprits []string
		for _, position := range crash.positions {
			culprits = append(culprits, pluginName(position))
		}
		home.Setenv("BENCH_CULPRITS", strings.Join(culprits, " "))
		mustNotBoot(p, home, "a crash by "+strings.Join(culprits, " with "))
		run := booting(p, home, 1, "boot", "--isolate", "--json")
		blamed, boots, err := readIsolation(run.stdout)
		if err != nil || !slices.Equal(blamed, culprits) {
			p.Fatalf("expected %v to be blamed, got %v (%v)\n%s", culprits, blamed, err, run.stdout)
		}
		t.row("%s\t%.1f s\t%d\t%d %s", strings.Join(blamed, " with "), run.wall.Seconds(), boots, crash.goal, verdict(boots <= crash.goal))
	}
	t.Flush()
}

// readIsolation returns the sorted names in a verdict's errors, and the boots that it took.
func readIsolation(output string) (blamed []string, boots int, err error) {
	var result struct {
		Boots  int
		Issues []struct {
			Severity, Package string
			Names             []string
		}
	}
	err = json.Unmarshal([]byte(output), &result)
	for _, issue := range result.Issues {
		if issue.Severity == "error" {
			blamed = append(append(blamed, issue.Package), issue.Names...)
		}
	}
	slices.Sort(blamed)
	return slices.Compact(blamed), result.Boots, err
}
