package salvage

import (
	"bytes"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/session"
)

// mended is a sound log of a later format, made only of lines that its source holds.
type mended struct {
	from           *source
	path           string
	data           []byte
	lines          []line // the header first
	asItIs         session.Verdict
	notes          notes
	turns, prompts Tally
}

func (m *mended) startsWith(other *mended) bool {
	return len(other.lines) <= len(m.lines) &&
		slices.EqualFunc(m.lines[:len(other.lines)], other.lines, func(a, b line) bool { return bytes.Equal(a.raw, b.raw) })
}

// mend is nil for a file that could be made sound only by changing, adding or reordering rows.
func (p *planner) mend(s *source) (*mended, error) {
	m := &mended{from: s, notes: s.notes}
	if s.header.fields == nil {
		return nil, nil
	}
	folder := p.homeOf(s)
	if folder != filepath.Dir(s.path) {
		m.notes.add(movedLog)
	}
	m.path, m.data = filepath.Join(folder, p.root.LogName(s.generation)), s.data
	log := p.verify(m.path, m.data)
	if log.Verdict == session.NotChecked || slices.ContainsFunc(s.lines, func(l line) bool { return len(l.raw) > session.MaxRowBytes }) {
		return nil, ErrTooLarge
	}
	if !m.keepRows() {
		return nil, nil
	}
	if m.asItIs = log.Verdict; log.Verdict != session.Sound {
		m.data = p.frameLines(m.lines)
		m.notes.add(reframed)
		log = p.verify(m.path, m.data)
	}
	if log.Verdict != session.Sound {
		return nil, nil
	}
	m.turns.Kept, m.prompts.Kept = int(log.Turns), int(log.Prompts)
	return m, nil
}

// keepRows drops exact repeats, and everything from a bad row on. It fails if a turn ends there, as the Harness does.
func (m *mended) keepRows() bool {
	checker := session.NewChecker(session.Header{Version: m.from.generation})
	m.lines = []line{m.from.header}
	cut := false
	for _, l := range m.from.lines {
		switch seq := l.fields.count("seq"); {
		case 0 <= seq && seq < checker.Events && bytes.Equal(l.raw, m.lines[seq+1].raw):
			m.notes.add(droppedRepeats)
		case !cut && checker.Row(l.raw) == "":
			m.lines = append(m.lines, l)
		case l.kind == turnEnd:
			return false
		default:
			cut = true
			m.notes.lose(droppedEvents)
			if l.kind == turnStart {
				m.turns.Lost++
			} else if l.kind == userMessage && isPrompt(l.data()) {
				m.prompts.Lost++
			}
		}
	}
	return true
}
