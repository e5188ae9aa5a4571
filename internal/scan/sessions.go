package scan

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/session"
)

// verdicts remembers what was verified while the disk stays as it is, since a recovery scans many drafts.
type verdicts struct {
	onDisk  map[session.Root][]session.Log
	drafted map[*byte]session.Log
}

// SessionRoot is where and how the profile keeps its logs. Its folder is empty when that cannot be read.
func (s Subject) SessionRoot() session.Root {
	compression := s.Row(harness.SessionsPlace.Row).Get("config").Get("compression").Str()
	return session.Root{Dir: s.Locate(harness.SessionsPlace), Plain: compression == "none", Generation: s.Dialect().LogGeneration}
}

// KnownEventTypes says whether an event type that the Harness does not ship is a plugin's, which registers it while it is loaded.
func KnownEventTypes(subjects ...Subject) func(string) bool {
	var asking sync.Mutex
	answers := map[string]bool{}
	return func(eventType string) bool {
		asking.Lock()
		defer asking.Unlock()
		if _, asked := answers[eventType]; !asked {
			answers[eventType] = slices.ContainsFunc(subjects, func(s Subject) bool {
				return !s.Dialect().Tested || eventType != "" && s.somePluginMentions(eventType)
			})
		}
		return answers[eventType]
	}
}

// Logs judges every session log of the profile, as the draft has them. peers are other profiles that share the logs.
func (s Subject) Logs(ctx context.Context, peers ...Subject) ([]session.Log, error) {
	root := s.SessionRoot()
	if root.Dir == "" {
		return nil, nil
	}
	options := session.Options{CacheDir: s.CacheDir, SkipBusy: s.SkipBusyLogs, Progress: s.ReadProgress, KnownTypes: KnownEventTypes(append(peers, s)...)}
	logs, known := s.verdicts.onDisk[root]
	if !known {
		var err error
		if logs, err = session.Verify(ctx, root, options); err != nil {
			return nil, err
		}
		s.verdicts.onDisk[root] = logs
	}
	if len(s.Draft) == 0 {
		return logs, nil
	}

	var now []session.Log
	for _, log := range logs {
		if _, drafted := s.Draft[log.Twin]; drafted {
			log = options.VerifyBytes(root, log.Path, s.ReadUpTo(log.Path, harness.MaxStorageBytes).Data)
		}
		if _, drafted := s.Draft[log.Path]; !drafted {
			now = append(now, log)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.Draft)) {
		if _, inside := harness.Within(root.Dir, path); inside && len(s.Draft[path]) > 0 {
			content := s.Draft[path]
			if _, known := s.verdicts.drafted[&content[0]]; !known {
				s.verdicts.drafted[&content[0]] = options.VerifyBytes(root, path, content)
			}
			now = append(now, s.verdicts.drafted[&content[0]])
		}
	}
	return session.Live(root, now), nil
}

// checkSessions verifies each sessions folder once, however many profiles use it.
func (r *Result) checkSessions(ctx context.Context, subjects []Subject, profile string) error {
	done := map[session.Root]bool{}
	for _, s := range subjects {
		root := s.SessionRoot()
		if done[root] {
			continue
		}
		done[root] = true
		logs, err := s.Logs(ctx, subjects...)
		if err != nil {
			return err
		}
		found := s.DescribeLogs(logs)
		for i := range found {
			found[i] = offerRecovery(found[i], profile)
		}
		r.add(found)
	}
	return nil
}

// SessionName is what the user can call a log: its session's id, else its folder or file.
func (s Subject) SessionName(log session.Log) string {
	if rel, _ := harness.Within(s.SessionRoot().Dir, log.Path); log.ID == "" && strings.Count(filepath.ToSlash(rel), "/") == 2 {
		return session.FolderID(filepath.Base(filepath.Dir(log.Path)))
	} else if log.ID == "" {
		return filepath.Base(log.Path)
	}
	return log.ID
}

// DescribeLogs makes a finding of each log that the Harness cannot use. One that it heals by itself raises no alarm.
func (s Subject) DescribeLogs(logs []session.Log) (found []finding.Finding) {
	unsupported := 0
	for _, log := range logs {
		if log.Verdict == session.Sound || log.Verdict == session.Heals {
			continue
		}
		name, why := s.SessionName(log), finding.Say(log.Problem.Sentence())
		if log.EventType != "" {
			why = why.Then(finding.Say("Its type is %q.", log.EventType))
		}
		if log.Row > 0 {
			why = why.Then(finding.Say("The first fault is in row %d.", log.Row))
		}
		f := finding.New(finding.SessionCorrupt, finding.Say("Session %s cannot be opened or continued", name), why).As(finding.Warning)
		switch {
		case log.Problem == session.Unreadable:
			f = NoAccess(finding.Say("No session can be listed: a log or its folder cannot be read"))
		case log.Verdict == session.Blocking:
			f = finding.New(finding.SessionCorrupt, finding.Say("The log of session %s stops the Harness from starting or listing any session", name), why)
		case log.Verdict == session.Hidden:
			f.Title = finding.Say("Session %s is missing from the Harness's list", name)
		case log.Verdict == session.NotChecked:
			f = finding.New(finding.NotChecked, finding.Say("Session %s was not checked", name), why)
		case log.Verdict == session.Unsupported:
			unsupported++
			continue
		}
		found = append(found, f.At(finding.InFile(log.Path)))
	}
	if unsupported > 0 {
		f := finding.New(finding.SessionUnsupported, finding.Say("Session logs in a format that the Doctor does not read: %d", unsupported),
			finding.Say("Another Harness version wrote them. They are not taken for damaged, and are never changed.")).At(finding.InFile(s.SessionRoot().Dir)).
			Try(finding.Say("List them:"), finding.Doctor(s.Name, "sessions"))
		if !s.Dialect().Known {
			f = f.As(finding.Info) // this Harness may well read them
		}
		found = append(found, f)
	}
	return found
}
