package salvage_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
)

// strayPlaces are where a log or its copy stops the Harness.
func strayPlaces(s *store, log lab.SessionLog) map[string]string {
	folder := filepath.Dir(s.pathOf(log))
	otherName := "session.jsonl"
	if s.root.Plain {
		otherName += ".zstd"
	}
	return map[string]string{
		"another project":   filepath.Join(s.root.Dir, "backup", log.Header.ID, filepath.Base(s.pathOf(log))),
		"a renamed folder":  filepath.Join(folder+" - 副本", filepath.Base(s.pathOf(log))),
		"other compression": filepath.Join(folder, otherName),
		"flat":              folder + ".jsonl.zstd",
	}
}

func (s *store) putLog(path string, log lab.SessionLog) {
	if filepath.Ext(path) == ".zstd" {
		s.put(path, log.Bytes())
	} else {
		s.put(path, log.Text())
	}
}

func TestStrayFiles(t *testing.T) {
	dir := newStore(t)
	log := lab.NewSessionLog(2, 20_000, filepath.Dir(dir.root.Dir))
	extended := func(id string) lab.SessionLog {
		return withFrames(log, log.Frames, [][]string{rivalAfter(log, len(log.Frames)-1).turn(id, plainAnswer).rows})
	}
	for name, c := range map[string]struct {
		home, stray lab.SessionLog
		quarantine  bool
		added       []string
	}{
		"the only file":           {stray: log},
		"a copy":                  {home: log, stray: log, quarantine: true},
		"an older copy":           {home: extended("new"), stray: log, quarantine: true},
		"a newer copy":            {home: log, stray: extended("new"), added: []string{"new"}},
		"a copy that went on too": {home: extended("here"), stray: extended("there"), added: []string{"here", "there"}},
		"a copy of a damaged log": {home: withFrames(log, log.Frames[:1], log.Frames[4:]), stray: withFrames(log, log.Frames[:6])},
	} {
		for _, plain := range []bool{false, true} {
			for place := range strayPlaces(dir, log) {
				s := newStore(t)
				s.root.Plain = plain
				home, stray := s.pathOf(log), strayPlaces(s, log)[place]
				if s.putLog(stray, c.stray); c.home.Frames != nil {
					s.putLog(home, c.home)
				}
				plan := s.mustRepair()
				if plan.Quarantine != c.quarantine || !plan.Lossless || !slices.Equal(plan.Remove, []string{stray}) || c.quarantine != (len(plan.Write) == 0) {
					t.Errorf("%s, %s, plain %t: removes %q, lossless %t: %q", name, place, plain, plan.Remove, plan.Lossless, plan.Steps)
				}
				if rows := s.rowsOf(plan.Write[home]); !c.quarantine {
					if len(missing(rowsOf(log), rows)) > 0 || !slices.Equal(missing(prompts(rows), prompts(rowsOf(log))), append([]string{}, c.added...)) {
						t.Errorf("%s, %s, plain %t: prompts %q: %q", name, place, plain, prompts(rows), plan.Steps)
					}
				}
			}
		}
	}
}

func TestTwoSessionsWithOneIDBothSurvive(t *testing.T) {
	s := newStore(t)
	first, second := lab.NewSessionLog(1, 9000, filepath.Join(s.root.Dir, "a")), lab.NewSessionLog(2, 1, filepath.Join(s.root.Dir, "b"))
	second = editingNth(second, "session", 0, second.Header.ID, first.Header.ID)
	second.Header.ID = first.Header.ID
	s.put(s.pathOf(first), first.Bytes())
	s.put(s.pathOf(second), second.Bytes())
	plan := s.mustRepair()
	logs := s.verify()
	if len(logs) != 2 || logs[0].Path != s.pathOf(first) || logs[1].Cwd != second.Header.Cwd || plan.Write[logs[0].Path] != nil || !plan.Lossless ||
		!slices.Equal(s.rowsOf(plan.Write[logs[1].Path])[1:], rowsOf(second)[1:]) {
		t.Errorf("%+v: %q", logs, plan.Steps)
	}
}

func TestSwappedLogsChangePlaces(t *testing.T) {
	s := newStore(t)
	first, second := lab.NewSessionLog(1, 1, s.root.Dir), lab.NewSessionLog(2, 1, s.root.Dir)
	s.put(s.pathOf(first), second.Bytes())
	s.put(s.pathOf(second), first.Bytes())
	if plan := s.mustRepair(); !slices.Equal(plan.Write[s.pathOf(first)], first.Bytes()) || !slices.Equal(plan.Write[s.pathOf(second)], second.Bytes()) {
		t.Errorf("%q", plan.Steps)
	}
}

func TestAFileWithNothingInItIsQuarantined(t *testing.T) {
	for _, data := range [][]byte{nil, make([]byte, 50_000), []byte("not a log {"), lab.ZstdFrame([]byte("{}\n"))} {
		s := newStore(t)
		log := lab.NewSessionLog(1, 1, s.root.Dir)
		s.put(s.pathOf(log), data)
		if plan := s.mustRepair(); !plan.Quarantine || plan.Lossless || len(plan.Write) > 0 || !slices.Equal(plan.Sessions, []string{log.Header.ID}) {
			t.Errorf("%d bytes: %+v", len(data), plan)
		}
	}
}

func TestWhatCannotBeJudgedIsRefused(t *testing.T) {
	s := newStore(t)
	log := lab.NewSessionLog(1, 1, s.root.Dir)
	path := s.pathOf(log)
	s.put(path, lab.ZstdFrame(editingNth(log, "session", 0, `"version":0`, `"version":4`).Text()))
	if _, err := s.repair(); !errors.Is(err, salvage.ErrOtherVersion) {
		t.Errorf("another version: %v", err)
	}
	must(t, os.Truncate(path, salvage.MaxBytes+1))
	if _, err := salvage.Repair(s.root, session.Log{Path: path}, nil, salvage.Hints{}); !errors.Is(err, salvage.ErrTooLarge) {
		t.Errorf("too large: %v", err)
	}
}
