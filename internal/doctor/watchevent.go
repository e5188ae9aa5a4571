package doctor

import (
	"slices"
	"time"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/watch"
)

// The events of a watch.
const (
	WatchStarted = "start"
	WatchChanged = "change"
)

// WatchEvent is a verdict on the files as they now are, and how it differs from the last.
type WatchEvent struct {
	Event    string   `json:"event"`
	Time     string   `json:"time"`
	Profiles []string `json:"profiles"`
	// Files were saved, made or removed since the last event.
	Files []string `json:"files"`
	// StopsBoot says that the next boot will fail, and BrokeBoot that this change brought a cause of that.
	StopsBoot bool              `json:"stopsBoot"`
	BrokeBoot bool              `json:"brokeBoot"`
	Added     []finding.Finding `json:"added"`
	Cleared   []finding.Finding `json:"cleared"`
	Issues    []finding.Finding `json:"issues"`
	Summary   finding.Summary   `json:"summary"`
	// Unwatched are folders in which a change would go unseen.
	Unwatched []string `json:"unwatched,omitempty"`
	// MendedBoot says that the last event had StopsBoot, and this one has no error.
	MendedBoot bool `json:"-"`
}

// watchMemory is what the user has been told.
type watchMemory struct {
	last   *WatchEvent
	stamps map[string]stamp
	// told holds the findings that have not been cleared.
	told []toldFinding
}

type toldFinding struct {
	finding.Finding
	// deep marks one that was seen while its profile could be composed, and whose check may be skipped while it cannot.
	deep bool
}

// stopsBoot leaves out the two errors that a Harness often starts with.
func stopsBoot(f finding.Finding) bool {
	return f.Severity == finding.Error && !f.Code.Kind().AfterStart() && f.Code != finding.BrowserHalfBroken && f.Code != finding.ManifestMissing
}

func matters(f finding.Finding) bool { return f.Severity != finding.Info }

// saysTheSame is stricter than Identity, since a file's next syntax error is news, though its moving down a line is not.
func saysTheSame(a, b finding.Finding) bool {
	marked := func(f finding.Finding) string {
		if f.Excerpt == nil {
			return ""
		}
		return f.Excerpt.Lines[len(f.Excerpt.Lines)-1]
	}
	return a.Identity() == b.Identity() && a.Severity == b.Severity && marked(a) == marked(b) &&
		a.Title.String() == b.Title.String() && a.Message.String() == b.Message.String()
}

func (m *watchMemory) added(seen sighting) []finding.Finding {
	return slices.DeleteFunc(append([]finding.Finding{}, seen.found...), func(f finding.Finding) bool {
		return slices.ContainsFunc(m.told, func(told toldFinding) bool { return saysTheSame(told.Finding, f) })
	})
}

func (m *watchMemory) changedFiles(seen sighting) []string {
	files := []string{}
	for path, now := range seen.stamps {
		if then, known := m.stamps[path]; known && then != now {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return files
}

// doubt is how long to wait before raising an alarm that may be about a save, a build or an install under way.
func (m *watchMemory) doubt(seen sighting, kinds watch.Kinds) (wait time.Duration) {
	if !slices.ContainsFunc(m.added(seen), matters) {
		return 0
	}
	if kinds&installedPackages != 0 {
		wait = restAfterInstall // dsh updates the bundle list only after pnpm has ended
	}
	for path, then := range m.stamps {
		if now := stampOf(path); then.exists && !now.exists {
			return restAfterRemoval
		} else if now != then && now.exists && now.size == 0 {
			wait = max(wait, restAfterEmptied)
		}
	}
	return wait
}

// tell returns the event for a sighting and remembers it, or returns nil if there is nothing to say.
func (m *watchMemory) tell(seen sighting) *WatchEvent {
	event := &WatchEvent{
		Event: WatchChanged, Time: checkpoint.Timestamp(time.Now()), Profiles: []string{}, Files: m.changedFiles(seen),
		StopsBoot: slices.ContainsFunc(seen.found, stopsBoot), Added: m.added(seen), Cleared: []finding.Finding{},
		Issues: seen.found, Summary: finding.Count(seen.found), Unwatched: seen.unwatched,
	}
	for _, s := range seen.subjects {
		event.Profiles = append(event.Profiles, s.Name)
	}
	uncomposed := func(profile string) bool {
		return slices.ContainsFunc(seen.subjects, func(s scan.Subject) bool { return s.Name == profile && !s.Composed() })
	}
	var told []toldFinding
	for _, f := range seen.found {
		told = append(told, toldFinding{f, !uncomposed(f.Profile)})
	}
	for _, old := range m.told {
		switch {
		case slices.ContainsFunc(seen.found, func(f finding.Finding) bool { return f.Identity() == old.Identity() }):
		case old.deep && uncomposed(old.Profile):
			told = append(told, old)
		default:
			event.Cleared = append(event.Cleared, old.Finding)
		}
	}

	m.stamps = seen.stamps
	switch last := m.last; {
	case last == nil:
		event.Event = WatchStarted
	case len(event.Files) == 0 && !slices.ContainsFunc(slices.Concat(event.Added, event.Cleared), matters) &&
		event.StopsBoot == last.StopsBoot && slices.Equal(event.Profiles, last.Profiles) && slices.Equal(event.Unwatched, last.Unwatched):
		return nil
	default:
		event.BrokeBoot, event.MendedBoot = slices.ContainsFunc(event.Added, stopsBoot), last.StopsBoot && event.Summary.Errors == 0
	}
	m.last, m.told = event, told
	return event
}
