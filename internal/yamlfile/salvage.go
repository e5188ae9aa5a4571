package yamlfile

import (
	"slices"
	"strings"

	"dsh-doctor/internal/textenc"
)

// Salvage mends what Mend can, and turns the lines that are still broken into
// comments under note: as few as leave the others their meaning, else their
// top-level entry. Of a key repeated with another value it keeps
// the last. setAside holds line ranges of src, from 1 and inclusive. The result
// is always sound; ok is false only if src is not text.
func Salvage(src []byte, d Dialect, root Kind, note string) (out []byte, setAside [][2]int, ok bool) {
	if out, _, ok = Mend(src, d, root); ok {
		return out, nil, true
	}
	m := &mender{dialect: d, root: root, salvaging: true, note: note}
	text, ok := m.decode(string(src))
	if !ok {
		return nil, nil, false
	}
	lines := m.repair(text)
	if converted := textenc.FromGBK(text); converted != text {
		if other := m.repair(converted); len(asideNumbers(other)) < len(asideNumbers(lines)) {
			lines = other
		}
	}
	if kept := m.join(lines); !m.stuck && m.sound(kept) {
		return []byte(kept), ranges(asideNumbers(lines)), true
	}
	whole := line{text: strings.TrimRight(text[len(m.bom):], "\r\n"), eol: m.eol, aside: true}
	return []byte(m.join([]line{whole})), [][2]int{{1, max(len(splitLines(whole.text)), 1)}}, true
}

func asideNumbers(lines []line) []int {
	var numbers []int
	for _, l := range lines {
		if l.aside {
			numbers = append(numbers, l.number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func ranges(numbers []int) [][2]int {
	var spans [][2]int
	for _, n := range numbers {
		if last := len(spans) - 1; last >= 0 && n <= spans[last][1]+1 {
			spans[last][1] = n
		} else {
			spans = append(spans, [2]int{n, n})
		}
	}
	return spans
}

// salvageEntry keeps what it safely can of an entry that mending brought only as
// far as attempt, which r is the reading of.
func (m *mender) salvageEntry(entry, attempt []line, r reading) []line {
	if m.spent >= readBudget {
		return setAside(entry)
	}
	pieces := m.splitEntries(attempt)
	if at := foreignLine(attempt, r.line); len(pieces) == 1 && at > nextLive(attempt, -1) {
		pieces = [][]line{attempt[:at:at], attempt[at:]}
	}
	if len(pieces) > 1 {
		var kept []line
		for _, piece := range pieces {
			kept = append(kept, m.repairEntry(piece, false)...)
		}
		return kept
	}
	for _, dropped := range []conflictSide{theirs, ours} {
		if oneSide := withoutSide(entry, dropped); oneSide != nil {
			if _, r := m.mendEntry(oneSide); r.fault == nil {
				return m.repairEntry(oneSide, false)
			}
		}
	}
	if kept := m.salvageLines(attempt, r); kept != nil {
		return m.repairEntry(kept, false)
	}
	return setAside(entry)
}

// foreignLine returns at if the text from there on is surely no part of the entry above, else -1.
func foreignLine(entry []line, at int) int {
	text := entry[at].text
	if startsWithAny(text, " \t") || !entry[at].live() {
		return -1
	}
	if above := previousLive(entry, at); above >= 0 && dissect(entry[above].text).opens() {
		return -1
	}
	indented := slices.ContainsFunc(entry[at:], func(l line) bool { return l.live() && startsWithAny(l.text, " \t") })
	if indented && !startsWithAny(text, "-") && !startsRow(dissect(text).key) {
		return -1
	}
	return at
}

// setAside leaves out the comments and blank lines around the entry.
func setAside(entry []line) []line {
	out := slices.Clone(entry)
	last := previousLive(out, len(out))
	for i := range out {
		inside := i <= last && (out[i].live() || i > 0 && out[i-1].aside)
		out[i].aside = out[i].aside || inside
	}
	return out
}

// conflictSide says which side of a Git conflict a line is on.
type conflictSide uint8

const (
	noSide conflictSide = iota
	ours
	ancestor
	theirs
)

// markConflicts sets aside the markers and the common ancestor, and keeps both sides.
func markConflicts(lines []line) {
	side := noSide
	for i := range lines {
		text := lines[i].text
		if isConflictMarker(text) {
			side = map[byte]conflictSide{'<': ours, '|': ancestor, '=': theirs}[text[0]]
		}
		lines[i].side = side
		// Comments too, since js-yaml refuses a NUL anywhere and join removes it only from these.
		lines[i].aside = isConflictMarker(text) || side == ancestor || isComment(text) && strings.Contains(text, "\x00")
	}
}

// withoutSide returns nil if the entry has no content on that side.
func withoutSide(entry []line, side conflictSide) []line {
	out := slices.Clone(entry)
	for i, l := range out {
		out[i].aside = l.aside || l.side == side
	}
	if slices.Equal(out, entry) {
		return nil
	}
	return out
}
