package yamlfile

import (
	"slices"
	"strings"
)

// An entry with more faults than this is set aside whole.
const maxLineFaults = 20

// salvageLines sets aside as few lines of an entry as leave the others their
// meaning. It returns nil if the entry must go whole.
func (m *mender) salvageLines(entry []line, r reading) []line {
	for range maxLineFaults {
		if entry, r = m.passFault(entry, r); entry == nil || r.fault == nil {
			return entry
		}
	}
	return nil
}

// passFault tries the suspects of a fault, then the blocks around them, smallest first.
func (m *mender) passFault(entry []line, r reading) ([]line, reading) {
	if lifted := liftOutOfText(entry, r.line); lifted != nil {
		return m.mendEntry(lifted)
	}
	if without := m.withoutOutlier(entry, r.line); without != nil {
		return m.mendEntry(without)
	}
	first := nextLive(entry, -1)
	for suspects := suspectLines(entry, r); len(suspects) > 0 && m.spent < readBudget; {
		from := suspects[0]
		if suspects = suspects[1:]; from <= first {
			continue
		}
		to := childrenEnd(entry, from)
		if isStray(entry, from) {
			to = from + 1
		}
		if m.canSpare(entry, from, to) {
			without := slices.Concat(entry[:from], setAside(entry[from:to]), entry[to:])
			next, after := m.mendEntry(without)
			if after.fault == nil || next[after.line].number > entry[max(r.line, to-1)].number && after.line > nextLive(without, to-1) {
				return next, after
			}
		}
		if parent := enclosingLine(entry, from); !slices.Contains(suspects, parent) {
			suspects = append(suspects, parent)
		}
		m.charge(entry)
	}
	return nil, r
}

// withoutOutlier sets aside the one line that has slipped, when it is only unclear where from.
func (m *mender) withoutOutlier(entry []line, fault int) []line {
	moves := m.outlierMoves(entry, fault)
	if len(moves) == 0 || moves[0].from == nextLive(entry, -1) {
		return nil
	}
	at := moves[0].from
	for _, mv := range moves {
		if moved := moveLines(entry, mv.from, mv.to, mv.by); mv.from != at || childrenEnd(moved, at) != at+1 || !m.canSpare(moved, at, at+1) {
			return nil
		}
	}
	return slices.Concat(entry[:at], setAside(entry[at:at+1]), entry[at+1:])
}

// liftOutOfText sets aside pasted text that cuts a block scalar in two. It goes
// above the key, since a comment would end the scalar too.
func liftOutOfText(entry []line, fault int) []line {
	for _, i := range []int{fault, strayAbove(entry, fault)} {
		if i <= 0 || !entry[i].live() || previousLive(entry, i) < 0 {
			continue
		}
		header, next := textHeader(entry, previousLive(entry, i)), nextLive(entry, i)
		if header < 0 || next == len(entry) || !isStray(entry, i) {
			continue
		}
		if owner := dissect(entry[header].text).owner(); indentOf(entry[i].text) <= owner && indentOf(entry[next].text) > owner {
			return slices.Concat(entry[:header], setAside(entry[i:i+1]), entry[header:i], entry[i+1:])
		}
	}
	return nil
}

// strayAbove finds pasted text that a fault follows from, as it took in the lines below it. It returns -1 if there is none.
func strayAbove(entry []line, fault int) int {
	if entry[fault].live() && isStray(entry, fault) && !inText(entry, fault) {
		return fault
	}
	for i := previousLive(entry, fault); i >= 0; i = parentLine(entry, i) {
		if isStray(entry, i) && !inText(entry, i) {
			return i
		}
	}
	return -1
}

// suspectLines lists the lines that may have caused a fault, likeliest first.
func suspectLines(entry []line, r reading) []int {
	if open := firstUnclosed(entry, r.line); open >= 0 {
		return []int{open}
	}
	if !entry[r.line].live() {
		return nil
	}
	above := previousLive(entry, r.line)
	if above < 0 {
		return nil
	}
	if stray := strayAbove(entry, r.line); stray >= 0 {
		return []int{stray, r.line}
	}
	// A line that looks right is the victim of one above that does not.
	p, q := dissect(entry[r.line].text), dissect(entry[above].text)
	if !p.loose() && q.loose() && !inText(entry, above) {
		return []int{above, r.line}
	}
	if p.loose() {
		return []int{r.line}
	}
	// Below a complete value, a deeper key may as well be the sound one of the two.
	if p.key != "" && !q.opens() && !q.opensText() && len(p.margin) > q.keyAt && len(q.dashes) == 0 && fits(entry, above, len(p.margin)) {
		return []int{above}
	}
	return []int{r.line, above}
}

// isStray reports whether line i is pasted text, which cannot be the parent of the lines below it.
func isStray(lines []line, i int) bool {
	p := dissect(lines[i].text)
	if len(p.dashes) > 0 || p.opensText() || startsWithAny(p.bare(), "[{") || p.garblesRow() {
		return false
	}
	if p.key != "" {
		return p.key[0] >= 'A' && p.key[0] <= 'Z' && !startsWithAny(p.value, `"'!&`) && strings.Contains(p.value, " ") // as in "Error: not found"
	}
	words := strings.Fields(p.value)
	if len(words) > 1 {
		return !isRowKey(words[0]) && !strings.ContainsAny(words[len(words)-1], ":|>")
	}
	// One word may be a key that lost its colon, unless the lines below are too deep for that.
	other := adopter(lines, i)
	return other >= 0 && (dissect(lines[other].text).keyAt > len(p.margin) || other == previousLive(lines, i)) ||
		!strings.ContainsFunc(p.value, isNameChar) && !startsWithAny(p.value, ":")
}

// adopter is the parent that the deeper lines below line i would have without it, or -1.
func adopter(lines []line, i int) int {
	next, above := nextLive(lines, i), previousLive(lines, i)
	if next == len(lines) || indentOf(lines[next].text) <= indentOf(lines[i].text) {
		return -1
	}
	for above >= 0 && indentOf(lines[above].text) >= indentOf(lines[next].text) {
		above = previousLive(lines, above)
	}
	if above < 0 {
		return -1
	}
	if p := dissect(lines[above].text); p.closed() && len(p.dashes) == 0 || indentOf(lines[above].text) < indentOf(lines[i].text) {
		return -1
	}
	return above
}

// enclosingLine is the parent of line i; for pasted text, that of the line below it.
func enclosingLine(entry []line, i int) int {
	if above := adopter(entry, i); above >= 0 && isStray(entry, i) {
		return above
	}
	return parentLine(entry, i)
}

// textHeader returns the line that opens the block or quoted scalar which line i opens or is part of, or -1.
func textHeader(entry []line, i int) int {
	for at := i; at >= 0; at = parentLine(entry, at) {
		if p := dissect(entry[at].text); p.opensText() && (at == i || indentOf(entry[i].text) > p.owner()) {
			return at
		}
	}
	return -1
}

func inText(entry []line, i int) bool {
	header := textHeader(entry, i)
	return header >= 0 && header < i
}

// canSpare reports whether the rest of an entry means the same without the lines from from to to.
func (m *mender) canSpare(entry []line, from, to int) bool {
	p := dissect(entry[from].text)
	aboveAt := previousLive(entry, from)
	above := dissect(entry[aboveAt].text)
	below := parts{}
	if next := nextLive(entry, to-1); next < len(entry) {
		below = dissect(entry[next].text)
	}
	holds := func(child parts) bool {
		return len(child.margin) > above.owner() || len(child.margin) == above.owner() && above.key != "" && len(child.dashes) > 0
	}
	switch {
	case inText(entry, from):
		return false
	case above.opens() && holds(below) && len(p.dashes) > 0 && len(below.dashes) == 0:
		return false // a list would become a mapping
	case (above.opens() || above.opensText()) && !holds(below) && (holds(p) || !isStray(entry, from)):
		return false // it would be left null
	case !above.opens() && len(below.margin) > above.owner() && !above.loose() && !startsWithAny(above.bare(), "[{"):
		return false // it would swallow the line below
	}
	// Were a row's first line to go alone, its keys would join the row above.
	if len(p.dashes) == 0 && p.garblesRow() && below.margin != "" && len(below.dashes) == 0 {
		return false
	}
	return m.root != List || len(p.dashes) > 0 || !definesRow(entry, from, to)
}

// definesRow reports whether the lines may hold what names a row or switches it off.
func definesRow(entry []line, from, to int) bool {
	row := rowOf(entry, from)
	if row < 0 {
		return false
	}
	word := leadingName(strings.TrimLeftFunc(entry[from].text, func(r rune) bool { return !isNameChar(r) || r == '-' }))
	if word != "" && slices.ContainsFunc([]string{"id", "name", "disabled", "group"}, func(key string) bool { return strings.HasPrefix(key, word) }) {
		return true
	}
	keyAt := dissect(entry[row].text).keyAt
	rest := slices.Concat(entry[row:from], entry[to:max(to, childrenEnd(entry, row))])
	has := func(key string) bool {
		return slices.ContainsFunc(rest, func(l line) bool { p := dissect(l.text); return l.live() && p.keyAt == keyAt && p.key == key })
	}
	inserted := parentLine(entry, row) >= 0
	return !isStray(entry, from) && (inserted && !has("name") || !has("id") && !has("insert"))
}
