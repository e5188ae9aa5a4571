package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"dsh-doctor/internal/lab"
)

const (
	watchRounds = 20
	watchGoal   = 200 * time.Millisecond
	watchIdle   = 5 * time.Second
)

var saves = []struct {
	name string
	save func(path string, text []byte) error
}{
	{"in place", func(path string, text []byte) error { return os.WriteFile(path, text, 0o600) }},
	{"by rename", func(path string, text []byte) error {
		if err := os.WriteFile(path+".tmp", text, 0o600); err != nil {
			return err
		}
		return os.Rename(path+".tmp", path)
	}},
}

func benchWatch(p *lab.Program) {
	fmt.Printf("from a save to its verdict; %d saves that break and mend the patch in turn\n", watchRounds)
	t := newTable("plugins\tmeasure\tmedian\tslowest\tgoal")
	for _, count := range []int{3, 100} {
		timeWatch(p, t, count)
	}
	t.Flush()
}

func timeWatch(p *lab.Program, t table, count int) {
	must := func(err error) {
		if err != nil {
			p.Fatalf("watch: %v", err)
		}
	}
	home := usedHome(p, workingPlugins(count))
	cmd := p.Doctor(home, "watch", "--json")
	stdout, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	silent := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	defer func() {
		silent.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	lines := bufio.NewReader(stdout)
	expect := func(broken bool) {
		var event struct{ StopsBoot bool }
		line, err := lines.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &event) != nil || event.StopsBoot != broken {
			p.Fatalf("watch: expected stopsBoot %v, got %s (%v)", broken, line, err)
		}
	}
	expect(false)

	for _, way := range saves {
		var took []time.Duration
		for round := range watchRounds {
			broken, text := round%2 == 0, "[]\n"
			if broken {
				text = "- id: [oops\n"
			}
			time.Sleep(100 * time.Millisecond)
			start := time.Now()
			must(way.save(home.Path("profiles/web/cordis.patch.yml"), []byte(text)))
			expect(broken)
			took = append(took, time.Since(start))
		}
		t.row("%d\tsave %s\t%s\t%s\t%v %s", count, way.name, milliseconds(median(took)), milliseconds(slices.Max(took)), watchGoal, verdict(slices.Max(took) <= watchGoal))
	}

	cpu := func() time.Duration {
		times, err := (&process.Process{Pid: int32(cmd.Process.Pid)}).Times()
		must(err)
		return time.Duration((times.User + times.System) * float64(time.Second))
	}
	time.Sleep(time.Second) // the last scan's garbage is still being collected
	before := cpu()
	time.Sleep(watchIdle)
	used := cpu() - before
	t.row("%d\tCPU in %v idle\t%s\t\tnone %s", count, watchIdle, milliseconds(used), verdict(used == 0))
}
