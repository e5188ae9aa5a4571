package salvage_test

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
)

func firstTurn(log lab.LaterLog) [][]string {
	return log.Frames[:framesEnding(log.SessionLog, "turn/end")[0]+1]
}

func overwritten(data []byte) []byte {
	copy(data[len(data)/2:], "XXXXXXXX")
	return data
}

func TestStaleHistoryNeverReplacesALogBeyondRepair(t *testing.T) {
	m := newMigrated(t, 2, false)
	old, turns := lab.NewLaterLog(2, 3, m.root.Dir), len(prompts(rowsOf(m.live.SessionLog)))
	v3, v4, bak := m.root.LogName(3), m.root.LogName(4), m.folder+"-bak"
	home, stray := func(name string) string { return filepath.Join(m.folder, name) }, func(name string) string { return filepath.Join(bak, name) }
	gap, short := m.stored(m.live.Frames[:2], m.live.Frames[3:]), m.stored(firstTurn(m.live))
	for name, files := range map[string]map[string][]byte{
		"no copy":              {home(v4): gap},
		"a short copy":         {home(v4): overwritten(m.live.Bytes()), home(v3): old.Bytes(), stray(v4): short},
		"a short copy alone":   {home(v4): gap, stray(v4): short},
		"zeros and a copy":     {home(v4): make([]byte, 500), home(v3): old.Bytes(), stray(v4): short},
		"zeros and an old one": {home(v4): make([]byte, 500), stray(v3): old.Bytes()},
		"an old one at home":   {stray(v4): gap, home(v3): m.stored(firstTurn(old))},
	} {
		for path, data := range files {
			m.put(path, data)
		}
		plan, lost := m.mustRepair(), salvage.Tally{Lost: turns}
		if !plan.Quarantine || plan.Lossless || len(plan.Remove) != len(files) || plan.Turns != lost || plan.Prompts != lost {
			t.Fatalf("%s: turns %v, prompts %v, removes %q: %q", name, plan.Turns, plan.Prompts, plan.Remove, plan.Steps)
		}
	}

	m.putAll(m.folder, gap)
	m.put(stray(v4), m.live.Bytes())
	if plan := m.mustRepair(); !bytes.Equal(plan.Write[home(v4)], m.live.Bytes()) || plan.Turns != (salvage.Tally{Kept: turns}) {
		t.Errorf("a whole copy: turns %v: %q", plan.Turns, plan.Steps)
	}
}

func TestTheHighestGenerationMovesHome(t *testing.T) {
	for _, shorter := range []bool{false, true} {
		m := newMigrated(t, 2, false)
		old := lab.NewLaterLog(2, 3, m.root.Dir)
		newest, stale, lost := m.live.Frames, firstTurn(old), 0
		if shorter {
			newest, stale, lost = firstTurn(m.live), old.Frames, len(prompts(rowsOf(old.SessionLog)))-1
		}
		m.older = map[string][]byte{m.root.LogName(3): m.stored(stale)}
		m.put(old.Path(m.root), m.stored(stale))
		m.put(filepath.Join(m.folder+"-moved", m.root.LogName(4)), m.stored(newest))
		if plan := m.mustRepair(); !slices.Equal(m.kept(plan), slices.Concat(newest...)) || plan.Lossless == shorter || plan.Turns.Lost != lost {
			t.Errorf("shorter %t: turns %v: %q", shorter, plan.Turns, plan.Steps)
		}
	}
}

func TestAfterADowngradeOnlyTheLogThatIsReadChanges(t *testing.T) {
	for _, zeroed := range []bool{false, true} {
		m := newMigrated(t, 2, false)
		m.putAll(m.folder, m.live.Bytes())
		m.root.Generation = 0
		name := m.root.LogName(0)
		data := slices.Concat(m.older[name], make([]byte, 99))
		if zeroed {
			clear(data)
		}
		m.put(filepath.Join(m.folder, name), data)
		plan, logs := m.mustRepair(), m.logsIn(m.folder)
		if plan.Quarantine != zeroed || (logs[name] == nil) != zeroed || !bytes.Equal(logs[m.root.LogName(4)], m.live.Bytes()) ||
			!bytes.Equal(logs[m.root.LogName(3)], m.older[m.root.LogName(3)]) {
			t.Errorf("zeroed %t: removes %q: %q", zeroed, plan.Remove, plan.Steps)
		}
		all := session.Live(m.root, m.verify())
		if _, err := salvage.Repair(m.root, all[len(all)-1], all, m.hints); !errors.Is(err, salvage.ErrOtherVersion) {
			t.Errorf("the newer log: %v", err)
		}
	}
}

func TestALogWithoutAHeaderAndItsCopyBecomeOne(t *testing.T) {
	for _, suffixes := range [][2]string{{"", "-bak"}, {"-bak", ""}} {
		s := newStore(t)
		log := lab.NewSessionLog(2, 9000, s.root.Dir)
		folder, name := filepath.Dir(s.pathOf(log)), s.root.LogName(0)
		s.put(filepath.Join(folder+suffixes[0], name), withFrames(log, log.Frames[1:]).Bytes())
		s.put(filepath.Join(folder+suffixes[1], name), log.Bytes())
		if plan, logs := s.mustRepair(), s.verify(); len(logs) != 1 || logs[0].Path != s.pathOf(log) {
			t.Errorf("header lost in %q: %d logs: %q", suffixes[0], len(logs), plan.Steps)
		}
	}
}
