package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/lab"
)

const (
	commandRounds   = 5
	pluginsInOthers = 10
	logMegabytes    = 0.05
)

type homeSize struct {
	name                    string
	plugins, profiles, logs int
}

var homeSizes = []homeSize{{"stock", 0, 1, 0}, {"heavy", 100, 10, 1000}, {"ten times", 1000, 100, 10000}}

// sizedHome has its plugins in the web profile, and a few of them in each of the others.
func sizedHome(p *lab.Program, size homeSize) *lab.Home {
	plugins, home := workingPlugins(size.plugins), p.NewHome()
	home.Setenv("DEEPSEEK_API_KEY", "sk-bench")
	if size.plugins > 0 {
		home.Add(plugins...)
		home.MakeSessions(1, size.logs, float64(size.logs)*logMegabytes)
	}
	for i := 1; i < size.profiles; i++ {
		dir, bundles, dependencies := fmt.Sprint("profiles/team-", i), []string{"@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"}, map[string]string{}
		for _, plugin := range plugins[i*pluginsInOthers:][:pluginsInOthers] {
			bundles, dependencies[plugin.Name] = append(bundles, plugin.Name), "1.0.0"
			if err := os.CopyFS(home.Path(dir+"/node_modules/"+plugin.Name), os.DirFS(filepath.Join(home.Profile, "node_modules", plugin.Name))); err != nil {
				p.Fatalf("%v", err)
			}
		}
		manifest, _ := json.Marshal(map[string]any{"dependencies": dependencies, "dsh": map[string]any{"profile": map[string]any{"bundles": bundles}}})
		home.Write(dir+"/package.json", string(manifest))
	}
	mustBoot(p, home, plugins)
	return home
}

// timed is a command line, in which CHECKPOINT and PLUGIN stand for things in the home.
type timed struct {
	line string
	// boots marks a command that takes seconds, and so is run once in each of two ways.
	boots bool
}

var timedCommands = []timed{
	{line: "scan --profile web"}, {line: "scan"}, {line: "scan --format sarif"}, {line: "sessions"}, {line: "explain webserver"},
	{line: "report"}, {line: "checkpoint list"}, {line: "checkpoint diff"}, {line: "rollback CHECKPOINT"}, {line: "stop"},
	{line: "boot --port 0", boots: true}, {line: "checkpoint --port 0", boots: true}, {line: "recover --port 0", boots: true},
	{line: "try PLUGIN", boots: true}, {line: "restart -- --port 0 --no-open", boots: true}, {line: "status"},
}

func benchCommands(p *lab.Program) {
	fmt.Printf("healthy homes with warm caches; medians of %d runs, or one run of a command that boots\n", commandRounds)
	release, err := lab.Pack(p.TempDir())
	if err != nil {
		p.Fatalf("packing: %v", err)
	}
	t := newTable("home\tcommand\ttext\tJSON\ttext, npm\tJSON, npm\tgrowth")
	smaller := map[string]time.Duration{}
	for _, size := range homeSizes {
		home := sizedHome(p, size)
		launcher := installLauncher(p, home, release)
		var saved struct{ ID string }
		if err := json.Unmarshal([]byte(booting(p, home, 0, "checkpoint", "--json").stdout), &saved); err != nil {
			p.Fatalf("%v", err)
		}
		fill := strings.NewReplacer("CHECKPOINT", saved.ID, "PLUGIN", home.Pack(lab.Plugin{Name: "dsh-candidate"}))
		t.row("%s\tdsh web --dump-config\t%s\t\t\t\t", size.name, milliseconds(medianOf(p, 3, func() *exec.Cmd { return home.Command("dsh", "web", "--dump-config") })))
		t.row("%s\tdsh web, until its URL\t%s\t\t\t\t", size.name, milliseconds(home.Boot().Took))
		p.Cleanup(func() { _ = home.Command(launcher, "stop").Run() })
		for _, command := range timedCommands {
			args := strings.Fields(fill.Replace(command.line))
			asJSON := slices.Insert(slices.Clone(args), 1, "--json")
			ways := []func() *exec.Cmd{
				func() *exec.Cmd { return p.Doctor(home, args...) }, func() *exec.Cmd { return p.Doctor(home, asJSON...) },
				func() *exec.Cmd { return home.Command(launcher, args...) }, func() *exec.Cmd { return home.Command(launcher, asJSON...) },
			}
			cells, growth := make([]any, len(ways)), ""
			for i, way := range ways {
				rounds := commandRounds
				if command.boots {
					rounds = 1
				}
				if cells[i] = ""; command.boots && (i == 1 || i == 2) || i%2 == 1 && slices.Contains(args, "--format") {
					continue
				}
				took := medianOf(p, rounds, way)
				if cells[i] = milliseconds(took); i == 0 && size.name == "ten times" {
					factor := ratio(took, smaller[command.line])
					growth = fmt.Sprintf("%.1fx, %dx %s", factor, growthGoal, verdict(factor <= growthGoal))
				} else if i == 0 {
					smaller[command.line] = took
				}
			}
			t.row("%s\t%s\t%s\t%s\t%s\t%s\t%s", slices.Concat([]any{size.name, command.line}, cells, []any{growth})...)
		}
		measure(p, p.Doctor(home, "stop"), 0)
	}
	t.Flush()
}

func medianOf(p *lab.Program, rounds int, command func() *exec.Cmd) time.Duration {
	var walls []time.Duration
	for range rounds {
		walls = append(walls, measure(p, command(), 0).wall)
	}
	return median(walls)
}
