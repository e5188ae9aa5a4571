package main

import (
	"fmt"
	"slices"
	"time"

	"dsh-doctor/internal/lab"
)

// pluginName sorts by position, so that pnpm lists the plugins in that order.
func pluginName(position int) string { return fmt.Sprintf("dsh-plugin-%03d", position) }

func workingPlugins(count int) []lab.Plugin {
	plugins := make([]lab.Plugin, count)
	for i := range plugins {
		plugins[i] = lab.Plugin{Name: pluginName(i + 1), Config: "limit: 10"}
	}
	return plugins
}

// usedHome has the plugins installed, and has been started once, as a user's has.
func usedHome(p *lab.Program, plugins []lab.Plugin) *lab.Home {
	home := p.NewHome()
	home.Add(plugins...)
	mustBoot(p, home, plugins)
	return home
}

// mustBoot starts the Harness without the Doctor, and returns the time until its URL line.
func mustBoot(p *lab.Program, home *lab.Home, plugins []lab.Plugin) time.Duration {
	boot := home.Boot()
	if !boot.Up || slices.ContainsFunc(plugins, func(plugin lab.Plugin) bool { return boot.Active[plugin.Name] == "" }) {
		p.Fatalf("the Harness did not come up with all its plugins: %+v", boot)
	}
	return boot.Took
}

func mustNotBoot(p *lab.Program, home *lab.Home, fault string) {
	if home.Boot().Up {
		p.Fatalf("the Harness starts in spite of the fault: %s", fault)
	}
}

// booting runs a Doctor command that boots. Port 0 keeps it clear of any Harness that runs on this machine.
func booting(p *lab.Program, home *lab.Home, want int, args ...string) sample {
	return measure(p, p.Doctor(home, append(args, "--port", "0")...), want)
}
