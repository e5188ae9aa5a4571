package main

import (
	"fmt"
	"time"

	"dsh-doctor/internal/lab"
)

const (
	launchRounds = 11
	launchGoal   = 5 // percent added to the time until the Harness is ready
)

func benchLaunch(p *lab.Program) {
	fmt.Printf("until the URL line; medians of %d interleaved starts\n", launchRounds)
	t := newTable("plugins\tlogs\tdsh web\tlaunch --auto-recover\tadded\tgoal")
	for _, size := range []struct{ plugins, logs int }{{3, 0}, {100, 1000}} {
		plugins := workingPlugins(size.plugins)
		home := usedHome(p, plugins)
		if size.logs > 0 {
			home.MakeSessions(1, size.logs, 50)
			mustBoot(p, home, plugins) // the first start lists the logs in its store
		}
		var bare, supervised []time.Duration
		for range launchRounds {
			bare = append(bare, mustBoot(p, home, plugins))
			boot := home.BootThrough(p.Doctor(home, "launch", "--auto-recover", "--").Args...)
			if !boot.Up || len(boot.Active) != len(plugins) {
				p.Fatalf("the Harness did not come up under the Doctor: %+v", boot)
			}
			supervised = append(supervised, boot.Took)
		}
		added := 100 * (ratio(median(supervised), median(bare)) - 1)
		t.row("%d\t%d\t%s\t%s\t%.1f%%\t%d%% %s", size.plugins, size.logs, milliseconds(median(bare)), milliseconds(median(supervised)), added, launchGoal, verdict(added <= launchGoal))
	}
	t.Flush()
}
