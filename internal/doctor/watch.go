package doctor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/watch"
)

// How long the files must rest before they are judged, and how long a verdict may be put off.
const (
	restAfterSave    = 30 * time.Millisecond
	restAfterEmptied = 120 * time.Millisecond // a save in place begins by emptying the file
	restAfterInstall = 500 * time.Millisecond
	restAfterRemoval = time.Second // a build begins by deleting its output

	longestBurst   = time.Second
	longestInstall = 5 * time.Second
	longestWork    = 30 * time.Second
)

// WatchOptions say what to watch, and who hears of it.
type WatchOptions struct {
	// Profile is empty for all, those that appear later too.
	Profile string
	// Dsh is the installation that the user named, if any.
	Dsh string
	// Tell hears each event, with the setup as it now is. An error ends the watch.
	Tell func(harness.Setup, *WatchEvent) error
}

type watcher struct {
	WatchOptions
	setup  harness.Setup
	files  *watch.Watcher
	memory watchMemory
}

// sighting is one scan, and the state of the files that it read.
type sighting struct {
	found     []finding.Finding
	subjects  []scan.Subject
	stamps    map[string]stamp
	unwatched []string
	// partial is set when it read files that were not being watched yet.
	partial bool
}

// Watch scans now and after each change, until ctx ends, which is no error.
func Watch(ctx context.Context, setup harness.Setup, options WatchOptions) error {
	files, err := watch.New()
	if err != nil {
		return err
	}
	defer files.Close()
	w := &watcher{WatchOptions: options, setup: setup, files: files}
	for kinds := backgroundFile; kinds != 0; kinds = files.Next(ctx) {
		seen, err := w.settle(ctx, kinds)
		if err != nil || ctx.Err() != nil {
			return err
		}
		if event := w.memory.tell(seen); event != nil {
			if err := w.Tell(w.setup, event); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle waits for a burst of changes to end, and returns a scan during which nothing moved, or the latest if the burst goes on.
func (w *watcher) settle(ctx context.Context, kinds watch.Kinds) (seen sighting, err error) {
	began := time.Now()
	rest, limit := restAfterSave, longestBurst
	for ctx.Err() == nil {
		if kinds&installedPackages != 0 {
			rest, limit = restAfterInstall, max(limit, longestInstall)
		}
		overdue := time.Since(began) > limit
		more := w.files.Within(ctx, rest)
		if kinds |= more; more != 0 && !overdue {
			continue
		}
		if worked := time.Since(began); worked < longestWork && w.othersAtWork(kinds) {
			kinds, limit = kinds|installedPackages, worked+longestInstall
			continue
		}
		if seen, err = w.look(); err != nil {
			return seen, err
		}
		if overdue {
			if seen.partial {
				w.files.Recheck(backgroundFile)
			}
			return seen, nil
		}
		if seen.partial {
			continue
		}
		doubt := w.memory.doubt(seen, kinds)
		if more = w.files.Within(ctx, doubt); more == 0 {
			break
		}
		if kinds |= more; doubt == restAfterRemoval { // a build is under way
			limit = max(limit, longestInstall)
		}
	}
	return seen, nil
}

// othersAtWork reports whether a repair or a package manager is midway, and may pause for longer than any burst.
func (w *watcher) othersAtWork(kinds watch.Kinds) bool {
	if journal, _ := checkpoint.ReadJournal(w.setup.Home); journal != nil && proc.Alive(journal.Pid) {
		return true
	}
	if kinds&(profileManifest|installedPackages) == 0 {
		return false
	}
	isPnpm := func(args []string) bool {
		return slices.ContainsFunc(args[:min(len(args), 2)], func(arg string) bool {
			name, _, _ := strings.Cut(filepath.Base(arg), ".")
			return name == "pnpm"
		})
	}
	return slices.ContainsFunc(proc.Find(isPnpm), func(pnpm proc.Process) bool {
		return slices.ContainsFunc(w.names(), func(name string) bool {
			return harness.RealPath(pnpm.Cwd) == harness.RealPath(w.setup.Home.ProfileDir(name))
		})
	})
}

func (w *watcher) names() []string {
	if w.Profile != "" {
		return []string{w.Profile}
	}
	return w.setup.Home.Profiles()
}

func (w *watcher) look() (seen sighting, err error) {
	// An installation caches what it has read, and may have been upgraded. One that has gone is the scan's to report.
	if now, _ := harness.Discover(w.Dsh); now.Node != nil {
		w.setup.Install, w.setup.Node = now.Install, now.Node
	}
	seen.found, seen.subjects = scan.Configs(w.setup, w.names())
	targets := watchTargets(w.setup, seen.subjects, w.Profile == "")
	seen.partial, seen.unwatched, err = w.files.Follow(targets)
	seen.stamps = stampsOf(targets)
	return seen, err
}
