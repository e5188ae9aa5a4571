package main

import (
	"fmt"
	"os"
	"strings"

	"dsh-doctor/internal/lab"
)

const (
	recoverGoal = 4

	patchFile    = "profiles/web/cordis.patch.yml"
	manifestFile = "profiles/web/package.json"
)

type fault struct {
	name         string
	checkpointed bool
	cause        func(*lab.Home)
}

var faults = []fault{
	{"patch syntax", true, func(home *lab.Home) {
		home.Write(patchFile, "- id: plugin-002\n  config:\n\tlimit: 20\n")
	}},
	{"manifest syntax", false, func(home *lab.Home) {
		home.Write(manifestFile, strings.Replace(home.Read(manifestFile), "{", "{,", 1))
	}},
	{"duplicate row", false, func(home *lab.Home) {
		home.Write(patchFile, "- insert:\n    - id: plugin-002\n      name: dsh-plugin-002\n")
	}},
	{"missing bundle", true, func(home *lab.Home) {
		home.Write(manifestFile, strings.Replace(home.Read(manifestFile), `"@deepseek-ai/dsh-web-app"`, `"@deepseek-ai/dsh-web-app", "dsh-absent"`, 1))
	}},
	{"deleted node_modules", true, func(home *lab.Home) {
		_ = os.RemoveAll(home.Path("profiles/web/node_modules")) // the boot that must fail next would show an error
	}},
	{"plugin throws", false, func(home *lab.Home) {
		home.Add(lab.Plugin{Name: "dsh-culprit", Apply: "throw new Error('no fuel')"})
	}},
	{"bad config value", true, func(home *lab.Home) {
		home.Write(patchFile, "- id: plugin-001\n  config:\n    limit: many\n")
	}},
	{"silent exit", false, func(home *lab.Home) {
		home.Add(lab.Plugin{Name: "dsh-culprit", Apply: "process.exit(0)"})
	}},
}

const limitSchema = `import Schema from '@deepseek-ai/schemastery'
export const Config = Schema.object({ limit: Schema.number() })`

func benchRecover(p *lab.Program) {
	fmt.Println("`recover --yes --json`, each fault in a new home with 3 plugins, which must all run afterwards")
	plugins := workingPlugins(3)
	plugins[0].Top = limitSchema
	t := newTable("fault\tcheckpoint\trecover\tbare boot\tin bare boots\tgoal")
	var costs []float64
	for _, f := range faults {
		home := usedHome(p, plugins)
		if f.checkpointed {
			booting(p, home, 0, "checkpoint")
		}
		f.cause(home)
		mustNotBoot(p, home, f.name)
		recovery := booting(p, home, 0, "recover", "--yes", "--json").wall
		// Each fault has its own bare boot, since the machine's load can change between faults.
		bare := mustBoot(p, home, plugins)
		costs = append(costs, ratio(recovery, bare))
		t.row("%s\t%t\t%.2f s\t%.2f s\t%.1f\t", f.name, f.checkpointed, recovery.Seconds(), bare.Seconds(), ratio(recovery, bare))
	}
	t.row("median\t\t\t\t%.1f\t%d %s", median(costs), recoverGoal, verdict(median(costs) <= recoverGoal))
	t.Flush()
}
