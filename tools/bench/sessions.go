package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"dsh-doctor/internal/lab"
)

const (
	sessionCount     = 1000
	sessionMegabytes = 500

	firstScanRounds = 3
	firstScanGoal   = 5   // times less CPU than the loader
	repeatScanGoal  = 200 // times faster than the loader
	memoryGoal      = 64  // megabytes
	growthGoal      = 10  // times the CPU for ten times the logs
)

func benchSessions(p *lab.Program) {
	fmt.Printf("healthy logs, in megabytes before compression; the loader runs once, scans are medians of %d and %d runs\n",
		firstScanRounds, scanRounds)
	t := newTable("logs\tMB\tcommand\twall\tCPU\tpeak memory\tgoal")
	row := func(count, megabytes int, command string, c cost, goal string) {
		t.row("%d\t%d\t%s\t%s\t%s\t%.0f MB\t%s", count, megabytes, command, milliseconds(c.wall), milliseconds(c.cpu), c.megabytes, goal)
	}
	memory := func(c cost) string { return fmt.Sprintf("%d MB %s", memoryGoal, verdict(c.megabytes <= memoryGoal)) }
	const first = "scan --json --no-cache"

	home, paths := sessionHome(p, sessionCount, sessionMegabytes)
	loader, fresh, repeated := loadSessions(p, home, paths), firstScan(p, home), repeatScan(p, home)
	row(sessionCount, sessionMegabytes, "the Harness's loader", loader, "")
	saved := ratio(loader.cpu, fresh.cpu)
	row(sessionCount, sessionMegabytes, first, fresh,
		fmt.Sprintf("%.1fx less CPU, %dx %s; %s", saved, firstScanGoal, verdict(saved >= firstScanGoal), memory(fresh)))
	saved = ratio(loader.wall, repeated.wall)
	row(sessionCount, sessionMegabytes, "scan --json, repeated", repeated,
		fmt.Sprintf("%.0fx faster (%.0fx less CPU), %dx %s", saved, ratio(loader.cpu, repeated.cpu), repeatScanGoal, verdict(saved >= repeatScanGoal)))

	home, _ = sessionHome(p, sessionCount/10, sessionMegabytes/10)
	tenth := firstScan(p, home)
	growth := ratio(fresh.cpu, tenth.cpu)
	row(sessionCount/10, sessionMegabytes/10, first, tenth,
		fmt.Sprintf("ten times this costs %.1fx the CPU, %dx %s", growth, growthGoal, verdict(growth <= growthGoal)))

	home, _ = sessionHome(p, 1, sessionMegabytes)
	single := firstScan(p, home)
	row(1, sessionMegabytes, first, single, memory(single))
	t.Flush()
}

// sessionHome holds logs that the Doctor has found and judged sound, which also fills its cache.
func sessionHome(p *lab.Program, count, megabytes int) (*lab.Home, []string) {
	home := p.NewHome()
	home.Dsh("web", "--dump-config")
	paths := home.MakeSessions(1, count, float64(megabytes))
	type entry struct{ Verdict string }
	var list struct{ Sessions []entry }
	err := json.Unmarshal([]byte(measure(p, p.Doctor(home, "sessions", "--json"), 0).stdout), &list)
	if err != nil || len(list.Sessions) != count || slices.ContainsFunc(list.Sessions, func(e entry) bool { return e.Verdict != "sound" }) {
		p.Fatalf("the Doctor did not find %d sound logs: %v %v", count, list, err)
	}
	return home, paths
}

// loadSessions only loads, although a scan also checks what resuming needs.
func loadSessions(p *lab.Program, home *lab.Home, paths []string) cost {
	questions := make([]lab.SessionQuestion, len(paths))
	for i, path := range paths {
		questions[i] = lab.SessionQuestion{Path: path, LoadOnly: true}
	}
	loader := weigh(p, lab.Oracle(home, p.Install(), lab.SessionOracle, questions))
	var answers []lab.SessionAnswer
	err := json.Unmarshal([]byte(loader.stdout), &answers)
	if err != nil || len(answers) != len(paths) || slices.ContainsFunc(answers, func(a lab.SessionAnswer) bool { return a.Error != "" }) {
		p.Fatalf("the Harness did not load every log: %v\n%s", err, loader.stdout)
	}
	return loader
}

func firstScan(p *lab.Program, home *lab.Home) cost {
	var wall, cpu []time.Duration
	var peak float64
	for range firstScanRounds {
		c := weigh(p, p.Doctor(home, "scan", "--json", "--no-cache"))
		wall, cpu, peak = append(wall, c.wall), append(cpu, c.cpu), max(peak, c.megabytes)
	}
	return cost{sample{wall: median(wall), cpu: median(cpu)}, peak}
}

// repeatScan is timed apart from its weighing, which would add a noticeable start-up to it.
func repeatScan(p *lab.Program, home *lab.Home) cost {
	scan := &contender{command: func() *exec.Cmd { return p.Doctor(home, "scan", "--json") }}
	race(p, scan)
	return cost{sample{wall: median(scan.wall), cpu: median(scan.cpu)}, weigh(p, scan.command()).megabytes}
}
