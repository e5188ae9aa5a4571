package salvage_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
)

// migrated is a session that a Harness has carried through formats 0, 3 and 4.
type migrated struct {
	*store
	live   lab.LaterLog
	folder string
	older  map[string][]byte // by name
}

func newMigrated(t *testing.T, seed uint64, plain bool) migrated {
	s := newStore(t)
	s.root.Generation, s.root.Plain = 4, plain
	m := migrated{store: s, live: lab.NewLaterLog(seed, 4, s.root.Dir)}
	m.folder = filepath.Dir(m.live.Path(s.root))
	m.older = map[string][]byte{
		s.root.LogName(0): m.stored(lab.NewSessionLog(seed, 1, s.root.Dir).Frames),
		s.root.LogName(3): m.stored(lab.NewLaterLog(seed, 3, s.root.Dir).Frames),
	}
	return m
}

func (m migrated) stored(frames ...[][]string) []byte {
	log := lab.SessionLog{Frames: slices.Concat(frames...)}
	if m.root.Plain {
		return log.Text()
	}
	return log.Bytes()
}

func (m migrated) putAll(folder string, live []byte) {
	for name, data := range m.older {
		m.put(filepath.Join(folder, name), data)
	}
	m.put(filepath.Join(folder, m.root.LogName(4)), live)
	m.put(filepath.Join(folder, "session.lock"), nil)
}

func (m migrated) logsIn(folder string) map[string][]byte {
	paths, _ := session.LogsIn(folder)
	logs := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(m.t, err)
		logs[filepath.Base(path)] = data
	}
	return logs
}

// kept is the live log's lines, or nil if it is gone. The older generations must have stayed or gone with it.
func (m migrated) kept(plan *salvage.Plan) []string {
	m.t.Helper()
	if slices.ContainsFunc(plan.Remove, func(path string) bool { return !session.IsLogName(path) }) {
		m.t.Errorf("removes %q", plan.Remove)
	}
	logs := m.logsIn(m.folder)
	if len(logs) == 0 {
		return nil
	}
	live := logs[m.root.LogName(4)]
	if delete(logs, m.root.LogName(4)); live == nil || !maps.EqualFunc(logs, m.older, bytes.Equal) {
		m.t.Errorf("the generations were parted: %q", plan.Steps)
	}
	return m.rowsOf(live)
}

func TestLaterDamage(t *testing.T) {
	m := newMigrated(t, 1, false)
	f, end := m.live.Frames, len(m.live.Frames)
	whole, broken := m.stored(f), lab.ZstdFrame([]byte("{\n"))
	edited := func(frame []string, from, to string) [][]string {
		return [][]string{strings.Split(strings.Replace(strings.Join(frame, "\n"), from, to, 1), "\n")}
	}
	for name, c := range map[string]struct {
		data     []byte
		frames   int // that are kept
		lossless bool
	}{
		"one frame":          {m.stored([][]string{slices.Concat(f...)}), end, true},
		"not compressed":     {m.live.Text(), end, true},
		"a repeated frame":   {m.stored(f[:4], f[3:]), end, true},
		"a repeated row":     {m.stored(f, [][]string{f[1][:1]}), end, true},
		"the log twice":      {m.stored(f, f), end, true},
		"zeros at the end":   {slices.Concat(whole, make([]byte, 99)), end, false},
		"a junk frame":       {slices.Concat(m.stored(f[:3]), broken, m.stored(f[3:])), end, false},
		"a gap in the tail":  {m.stored(f[:end-3], f[end-2:end-1]), end - 3, false},
		"a gap":              {m.stored(f[:2], f[3:]), 0, false},
		"frames out of turn": {m.stored(f[:2], f[3:4], f[2:3], f[4:]), 0, false},
		"a rival writer":     {m.stored(f, edited(f[end-1], "completed", "interrupted")), 0, false},
		"a bad row":          {m.stored(f[:2], edited(f[2], `"time"`, `"when"`), f[3:]), 0, false},
		"no header":          {m.stored(f[1:]), 0, false},
		"a bad header":       {m.stored(edited(f[0], "isSeeded", "seeded"), f[1:]), 0, false},
		"another version":    {m.stored(edited(f[0], `"version":4`, `"version":3`), f[1:]), 0, false},
		"empty":              {nil, 0, false},
	} {
		m.putAll(m.folder, c.data)
		plan := m.mustRepair()
		if !slices.Equal(m.kept(plan), slices.Concat(f[:c.frames]...)) || plan.Quarantine != (c.frames == 0) || plan.Lossless != c.lossless ||
			!slices.Equal(plan.Sessions, []string{m.live.Header.ID}) {
			t.Errorf("%s: lossless %t: %q", name, plan.Lossless, plan.Steps)
		}
	}
}

func TestLaterFoldersMoveWhole(t *testing.T) {
	for name, c := range map[string]struct {
		home, stray int // frames that each lacks; at -1 there is no such folder
		quarantine  bool
	}{
		"the only folder": {-1, 0, false}, "a copy": {0, 0, true}, "an older copy": {0, 3, true}, "a newer copy": {3, 0, false},
	} {
		for _, plain := range []bool{false, true} {
			m := newMigrated(t, 2, plain)
			f, stray := m.live.Frames, m.folder+" - 副本"
			if m.putAll(stray, m.stored(f[:len(f)-c.stray])); c.home >= 0 {
				m.putAll(m.folder, m.stored(f[:len(f)-c.home]))
			}
			plan := m.mustRepair()
			if !slices.Equal(m.kept(plan), slices.Concat(f...)) || len(m.logsIn(stray)) > 0 || plan.Quarantine != c.quarantine || !plan.Lossless {
				t.Errorf("%s: %q", name, plan.Steps)
			}
		}
	}
}

func TestEveryGenerationGetsTheConfiguredCompression(t *testing.T) {
	for _, liveToo := range []bool{false, true} {
		m := newMigrated(t, 3, true)
		m.putAll(m.folder, m.live.Text())
		if m.root.Plain = false; !liveToo {
			must(t, os.Remove(filepath.Join(m.folder, "session.v4.jsonl")))
			m.put(m.live.Path(m.root), m.live.Bytes())
		}
		m.older["session.v4.jsonl"] = m.live.Text()
		plan := m.mustRepair()
		logs := m.logsIn(m.folder)
		for name, text := range m.older {
			if !slices.Equal(m.rowsOf(logs[name+".zstd"]), linesOf(text)) || len(logs) != len(m.older) || !plan.Lossless {
				t.Errorf("%s: %q", name, plan.Steps)
			}
		}
	}
}

func TestAFlatLaterLogGetsAFolder(t *testing.T) {
	m := newMigrated(t, 4, false)
	m.put(m.folder+".jsonl.zstd", m.live.Bytes())
	if plan := m.mustRepair(); !bytes.Equal(plan.Write[m.live.Path(m.root)], m.live.Bytes()) || !plan.Lossless {
		t.Errorf("%q", plan.Steps)
	}
}

func TestALaterLogPastTheLimitsIsNotCut(t *testing.T) {
	m := newMigrated(t, 4, true)
	m.putAll(m.folder+"-copy", append(m.live.Text(), strings.Repeat("x", session.MaxRowBytes+1)...))
	if _, err := m.repair(); !errors.Is(err, salvage.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestFormat0NeverRevives(t *testing.T) {
	for name, c := range map[string]struct {
		live func(migrated) []byte
		kept bool
	}{
		"sound":         {func(m migrated) []byte { return m.live.Bytes() }, true},
		"beyond repair": {func(m migrated) []byte { return m.stored(m.live.Frames[1:]) }, false},
	} {
		m := newMigrated(t, 5, false)
		m.putAll(m.folder, c.live(m))
		m.put(filepath.Join(m.folder+"-copy", m.root.LogName(0)), m.older[m.root.LogName(0)])
		if plan := m.mustRepair(); !plan.Quarantine || plan.Lossless || (m.kept(plan) != nil) != c.kept {
			t.Errorf("%s: %q", name, plan.Steps)
		}
	}

	m := newMigrated(t, 5, false)
	m.put(filepath.Join(m.folder, m.root.LogName(0)), m.older[m.root.LogName(0)])
	m.putAll(m.folder+"-copy", m.live.Bytes())
	if plan := m.mustRepair(); !plan.Lossless || len(plan.Remove) != 3 || m.kept(plan) == nil {
		t.Errorf("a later copy: removes %q: %q", plan.Remove, plan.Steps)
	}
}

func TestLaterRepairsKeepRowsAsTheyAreOrQuarantineAll(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := newMigrated(t, seed, seed%3 == 0)
		frames := slices.Clone(m.live.Frames)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(frames))
			switch random.IntN(4) {
			case 0:
				frames = slices.Delete(frames, at, at+1)
			case 1:
				frames = slices.Insert(frames, at+1, frames[random.IntN(at+1)])
			case 2:
				frames = slices.Insert(frames, at+1, []string{frames[at][0][:random.IntN(len(frames[at][0]))]})
			default:
				frames = slices.Replace(frames, 0, at+1, slices.Concat(frames[:at+1]...))
			}
		}
		data := m.stored(frames)
		if random.IntN(3) == 0 {
			data = append(data[:len(data)-random.IntN(200)], make([]byte, 64)...)
		}
		m.putAll(m.folder, data)
		plan, err := m.repair()
		if must(t, err); plan == nil {
			continue
		}
		kept, rows := m.kept(plan), slices.Concat(m.live.Frames...)
		if outcomes[plan.Quarantine]++; plan.Quarantine != (kept == nil) || !slices.Equal(kept, rows[:len(kept)]) ||
			plan.Lossless && len(missing(slices.Concat(frames...), kept)) > 0 {
			t.Errorf("seed %d: kept %d of %d: %q", seed, len(kept), len(rows), plan.Steps)
		}
	}
	if outcomes[true] < 10 || outcomes[false] < 10 {
		t.Errorf("too few of one outcome: %v", outcomes)
	}
}
