package yamlfile

import (
	"slices"
	"strings"
)

// The furthest that one line is taken to have slipped, and the most lines suspected of it.
const (
	maxSlip     = 4
	maxSuspects = 8
)

// leadingTo lists line at, the line above it, and the nearest parents of that one.
func leadingTo(entry []line, at int) []int {
	lines := []int{at}
	for i := previousLive(entry, at); i >= 0 && len(lines) < maxSuspects; i = parentLine(entry, i) {
		lines = append(lines, i)
	}
	return lines
}

// outlierMoves lists the moves of a single line near a fault that leave the whole entry evenly indented.
func (m *mender) outlierMoves(entry []line, at int) []move {
	var moves []move
	for _, i := range leadingTo(entry, at) {
		// Loose text beside a block scalar may be a line of it, or may be pasted.
		if dissect(entry[i].text).loose() {
			continue
		}
		for by := max(-maxSlip, -indentOf(entry[i].text)); by <= maxSlip && m.spent < readBudget; by++ {
			m.charge(entry)
			if by != 0 && m.even(moveLines(entry, i, i+1, by)) {
				moves = append(moves, move{i, i + 1, by})
			}
		}
	}
	return moves
}

// even reports whether each line stands one step under its parent or level with a sibling, where its key makes sense.
func (m *mender) even(lines []line) bool {
	var open ladder
	var above parts
	for i := nextLive(lines, -1); i < len(lines); i = nextLive(lines, i) {
		p := dissect(lines[i].text)
		col, item := len(p.margin), len(p.dashes) > 0
		var placed bool
		switch {
		case p.loose():
		case open == nil:
			placed = col == 0
		case above.opens():
			placed = col == above.owner()+m.step || item && col == above.owner() && above.key != ""
		default:
			placed = slices.Contains(open.columns(p), col)
		}
		if !placed || m.outOfPlace(lines, i, p) {
			return false
		}
		open, above = open.climb(p), p
		if p.opensText() {
			if hangingColumn(lines, i, parts{}) != p.owner()+m.step || hangingColumn(lines, nextLive(lines, i), parts{}) > p.owner()+m.step {
				return false
			}
			i = blockEnd(lines, i, p.owner()+m.step) - 1
		}
	}
	return !above.opens()
}

// outOfPlace knows that a section is never a scalar, that a row is a mapping with only known keys, and that config holds no config.
func (m *mender) outOfPlace(lines []line, i int, p parts) bool {
	if m.root == Map {
		return m.dialect == Settings && p.keyAt == 0 && !p.opens()
	}
	if p.key == "" {
		list := parentLine(lines, i)
		return list < 0 || dissect(lines[list].text).key == "insert"
	}
	if rowOf(lines, i) >= 0 {
		return !isRowKey(p.key)
	}
	return p.key == "config"
}

// unsmudged returns line i without a character that was typed into its margin, or "".
func unsmudged(lines []line, i int) string {
	text := lines[i].text
	at := indentOf(text)
	rest := text[at+runeLength(text[at:]):]
	clean := text[:at] + rest
	p := dissect(clean)
	if !startsWithAny(rest, " ") || startsWithAny(text[at:], "\t?#") || len(p.margin)%2 == 1 || p.margin == "" || p.key != "" && !isName(p.key) {
		return ""
	}
	if !fits(withText(lines[:i+1], i, clean), i, len(p.margin)) {
		return ""
	}
	// A dash may be that of an item like those above it.
	if text[at] == '-' && (len(p.dashes) > 0 || startsRow(p.key) || slices.ContainsFunc(lines[:i], func(l line) bool {
		return strings.Contains(l.text, "- "+p.key+":")
	})) {
		return ""
	}
	return clean
}

// cleanMargin keeps a smudged line as a comment above its clean copy. That is a
// guess, so only Salvage makes it; found stops Mend from trying anything else.
func (m *mender) cleanMargin(entry []line, r reading) (out []line, found bool) {
	for _, i := range leadingTo(entry, r.line) {
		if !entry[i].live() {
			continue
		}
		if clean := unsmudged(entry, i); clean != "" && !inText(entry, i) {
			if m.salvaging {
				out = withText(entry, i, entry[i].text, clean)
				out[i].aside = true
			}
			return out, true
		}
	}
	return nil, false
}
