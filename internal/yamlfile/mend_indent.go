package yamlfile

import (
	"slices"
	"strings"
)

func moveLines(lines []line, from, to, by int) []line {
	moved := slices.Clone(lines)
	for i := from; i < to; i++ {
		moved[i] = moved[i].moved(by)
	}
	return moved
}

// rung is a block collection that is open at some line.
type rung struct {
	col    int
	list   bool
	tabbed string // the margin that its lines have when they use tabs
}

// ladder holds the open collections, outermost first.
type ladder []rung

// climb accounts for one more line.
func (l ladder) climb(p parts) ladder {
	indent := len(p.margin)
	for len(l) > 0 && (l[len(l)-1].col > indent || l[len(l)-1].col == indent && l[len(l)-1].list && len(p.dashes) == 0) {
		l = l[:len(l)-1]
	}
	add := func(r rung) {
		if len(l) == 0 || l[len(l)-1].col != r.col || l[len(l)-1].list != r.list {
			l = append(l, r)
		}
	}
	for _, col := range p.dashes {
		add(rung{col: col, list: true})
	}
	if p.key != "" {
		add(rung{col: p.keyAt})
	}
	return l
}

// columns lists where a line like p could stand, innermost first.
func (l ladder) columns(p parts) []int {
	var cols []int
	for _, r := range slices.Backward(l) {
		if r.list == (len(p.dashes) > 0) {
			cols = append(cols, r.col)
		}
	}
	return cols
}

func ladderAbove(lines []line, i int) ladder {
	var l ladder
	for _, above := range lines[:i] {
		if above.live() {
			l = l.climb(dissect(above.text))
		}
	}
	return l
}

// marginWidth orders margins that mix tabs and spaces.
func marginWidth(margin string) int { return len(margin) + 3*strings.Count(margin, "\t") }

// retab gives each line with a tab in its margin the column of its evident siblings.
func (m *mender) retab(entry []line, _ reading) []line {
	out := slices.Clone(entry)
	var open ladder
	above := parts{value: standIn}
	for i := nextLive(out, -1); i < len(out); i = nextLive(out, i) {
		p := dissect(out[i].text)
		margin := p.margin
		tabbed := strings.Contains(margin, "\t")
		if strings.Contains(out[i].text[:p.keyAt], "\t") {
			col := len(margin)
			if tabbed {
				col = m.tabbedColumn(open, above, p, hangingColumn(out, i, p))
			}
			out[i].text = spaces(col) + strings.Repeat("- ", len(p.dashes)) + out[i].text[p.keyAt:]
		}
		p = dissect(correctColon(out[i].text))
		// One tab for every depth leaves no trace of what was inside config.
		if tabbed && above.key == "config" && above.opens() && p.keyAt == above.keyAt {
			return nil
		}
		open, above = open.climb(p), p
		if at := slices.IndexFunc(open, func(r rung) bool { return r.col == len(p.margin) }); tabbed && at >= 0 {
			open[at].tabbed = margin
		}
		if p.opensText() {
			i = retabText(out, i, margin, p.owner(), m.step)
		}
	}
	if slices.Equal(out, entry) {
		return nil
	}
	m.did(FixTabs)
	return out
}

// retabText indents the text of a block scalar with spaces, and returns its last line.
func retabText(lines []line, header int, headerMargin string, owner, step int) int {
	last, col, margin := header, owner+step, ""
	for i := header + 1; i < len(lines) && !lines[i].aside; i++ {
		text := lines[i].text
		p := dissect(text)
		switch first := last == header; {
		case trim(text) == "":
			continue
		case indentOf(text) > owner:
			if first {
				col = indentOf(text)
			}
		case !strings.Contains(p.margin, "\t"):
			return last
		case margin != "" && strings.HasPrefix(text, margin):
			lines[i].text = spaces(col) + text[len(margin):]
		case first && (marginWidth(p.margin) > marginWidth(headerMargin) || !strings.Contains(headerMargin, "\t")):
			margin = p.margin
			lines[i].text = spaces(col) + text[len(margin):]
		case p.loose() && hasContent(text):
			lines[i].text = spaces(col) + text[len(p.margin):]
		default:
			return last
		}
		last = i
	}
	return last
}

// hangingColumn is the indentation of the space-indented line below line i, or -1.
func hangingColumn(lines []line, i int, p parts) int {
	if next := nextLive(lines, i); next < len(lines) {
		below := dissect(lines[next].text)
		if !strings.Contains(below.margin, "\t") {
			if len(p.dashes) > 0 && len(below.dashes) == 0 {
				return len(below.margin) - len("- ")
			}
			return len(below.margin)
		}
	}
	return -1
}

func (m *mender) tabbedColumn(open ladder, above, p parts, below int) int {
	parent := p.opens() || p.opensText()
	for _, r := range slices.Backward(open) {
		if r.tabbed == p.margin && r.list == (len(p.dashes) > 0) {
			return r.col
		}
	}
	// Collections whose margin is at least as wide have ended, or are the line's own.
	outer := slices.IndexFunc(open, func(r rung) bool { return marginWidth(r.tabbed) > marginWidth(p.margin) })
	if outer >= 0 {
		open = open[:outer]
	} else if above.opens() {
		if parent {
			below -= m.step
		}
		if below > above.owner() {
			return below
		}
		return above.owner() + m.step
	}
	cols := open.columns(p)
	if len(cols) == 0 {
		return 0
	}
	if len(p.dashes) > 0 && slices.Contains(cols, below) && p.key != "" {
		return below
	}
	if i := slices.IndexFunc(cols, func(col int) bool { return col < below }); parent && i >= 0 {
		return cols[i]
	}
	if m.root == List && onlyInRows(p.key) && len(p.dashes) == 0 && below < cols[0] {
		return open.rowColumn(cols[0])
	}
	return cols[0]
}

// rowColumn is the column of the keys of the innermost list item.
func (l ladder) rowColumn(otherwise int) int {
	for i := len(l) - 1; i > 0; i-- {
		if l[i-1].list && !l[i].list {
			return l[i].col
		}
	}
	return otherwise
}

// addDash makes an item of a patch entry that was written without its dash.
func (m *mender) addDash(entry []line, r reading) []line {
	text := entry[r.line].text
	p := dissect(text)
	whole := r.root.is(Map) && slices.ContainsFunc(r.root.Pairs, func(p Pair) bool { return startsRow(p.Key) })
	appended := r.fault.Reason == ReasonNoDash && p.keyAt == 0 && startsRow(p.key)
	if m.root != List || !whole && !appended {
		return nil
	}
	end := r.line + 1
	for end < len(entry) && (whole || p.key == "insert" || !startsWithWord(entry[end].text, "-")) {
		end++
	}
	m.did(FixDash)
	out := moveLines(entry, r.line, previousLive(entry, end)+1, len("- "))
	out[r.line].text = "- " + text
	return out
}

// realign moves a line or a block, if just one way of doing so makes sense. It
// tries the smaller slip first: one line, then a block.
func (m *mender) realign(entry []line, r reading) []line {
	if !slices.Contains([]string{ReasonIndent, ReasonStrayDash, ReasonNoDash, ReasonNoColon}, r.fault.Reason) && !slippedRow(entry, r) {
		return nil
	}
	if strayAbove(entry, r.line) >= 0 || dissect(entry[r.line].text).garblesRow() {
		return nil
	}
	regular, nudges := m.nudges(entry, r.line)
	for _, moves := range []func() []move{
		func() []move { return regular },
		func() []move { return m.outlierMoves(entry, r.line) },
		func() []move { return nudges },
		func() []move { return m.wideMoves(entry, r.line) },
	} {
		if best, ambiguous := m.bestMove(entry, r, moves()); ambiguous {
			return nil
		} else if best != nil {
			m.did(FixIndent)
			return best
		}
	}
	return nil
}

// slippedRow reports whether a name repeats because the first line of its row stands too deep.
func slippedRow(entry []line, r reading) bool {
	return r.fault.Reason == ReasonDuplicateKey && dissect(entry[r.line].text).key == "name"
}

type move struct{ from, to, by int }

// bestMove picks the move that lets the entry be read furthest.
func (m *mender) bestMove(entry []line, now reading, moves []move) (best []line, ambiguous bool) {
	furthest := now.line
	var value *Node
	for _, mv := range moves {
		if m.spent >= readBudget {
			return nil, true
		}
		lines := moveLines(entry, mv.from, mv.to, mv.by)
		r := m.read(lines)
		if r.fault == nil {
			r.line = len(lines)
		}
		if r.line > furthest {
			best, ambiguous, furthest, value = lines, false, r.line, r.root
		} else if r.line == furthest && best != nil && !m.sameValue(value, r.root, best[:r.line], lines[:r.line]) {
			ambiguous = true
		}
	}
	return best, ambiguous
}

// sameValue compares two readings, by the lines before a later fault if there is one.
func (m *mender) sameValue(a, b *Node, aLines, bLines []line) bool {
	if a == nil || b == nil {
		a, b = m.read(aLines).root, m.read(bLines).root
	}
	return a != nil && Equal(a, b)
}

// nudges lists the one-space moves of the faulty line, and of the line above
// that set the column which it misses. A move is regular if the line's children
// or its key speak for it.
func (m *mender) nudges(entry []line, at int) (regular, moves []move) {
	suspects := []int{at}
	indent := indentOf(entry[at].text)
	above := previousLive(entry, at)
	for above >= 0 && indentOf(entry[above].text) > indent+1 {
		above = previousLive(entry, above)
	}
	if above >= 0 && indentOf(entry[above].text) != indent {
		suspects = append(suspects, above)
		// Of two moves with the same meaning the first wins: let it be the odd line's.
		if indent%2 == 0 {
			slices.Reverse(suspects)
		}
	}
	for _, i := range suspects {
		p := dissect(entry[i].text)
		below := hangingColumn(entry, i, parts{})
		parent := p.opens() && below > p.keyAt
		for _, by := range []int{-1, 1} {
			if !fits(entry, i, len(p.margin)+by) || parent && below <= p.keyAt+by {
				continue
			}
			moves = append(moves, move{i, i + 1, by})
			if parent && below == p.keyAt+by+m.step || !parent && m.evidentlyAt(p, p.keyAt+by) {
				regular = append(regular, move{i, i + 1, by})
			}
		}
	}
	return regular, moves
}

// evidentlyAt settles a key that stands between the outermost mapping and the
// one inside it: a row has only known keys, and a section is never a scalar.
func (m *mender) evidentlyAt(p parts, col int) bool {
	outermost := 0
	if m.root == List {
		outermost = len("- ")
	}
	if p.keyAt != outermost+1 || len(p.dashes) > 0 {
		return false
	}
	if col == outermost {
		return m.root == List && onlyInRows(p.key)
	}
	return m.root == Map || !isRowKey(p.key)
}

// fits reports whether line i could start an entry at col.
func fits(lines []line, i, col int) bool {
	p := dissect(lines[i].text)
	if p.loose() {
		return false
	}
	if above := previousLive(lines, i); above >= 0 {
		if q := dissect(lines[above].text); q.opens() && (col > q.owner() || col == q.owner() && len(p.dashes) > 0) {
			return true
		}
	}
	return slices.Contains(ladderAbove(lines, i).columns(p), col)
}

// wideMoves adds to blockMoves the reading that the line above slipped to the
// left, and keeps only that one if no such key belongs where it stands.
func (m *mender) wideMoves(entry []line, at int) []move {
	moves := blockMoves(entry, at)
	above := previousLive(entry, at)
	if above < 0 {
		return moves
	}
	p, col := dissect(entry[above].text), indentOf(entry[at].text)
	if !p.closed() || len(p.dashes) > 0 || col <= p.keyAt {
		return moves
	}
	if p.key == "config" {
		return nil // its value is the slip, and the lines below are its own
	}
	if !fits(entry, above, col) {
		return moves
	}
	back := move{above, above + 1, col - p.keyAt}
	if p.keyAt == 0 || m.root == List && rowOf(entry, above) >= 0 && !isRowKey(p.key) {
		return []move{back}
	}
	return append(moves, back)
}

// blockMoves lists the columns that the faulty line could move to, with the
// lines under it, and with the siblings that follow.
func blockMoves(entry []line, at int) []move {
	p := dissect(entry[at].text)
	indent := len(p.margin)
	if p.loose() {
		return nil
	}
	var moves []move
	for _, col := range ladderAbove(entry, at).columns(p) {
		for _, end := range slices.Compact([]int{blockEnd(entry, at, indent+1), blockEnd(entry, at, indent)}) {
			if col != indent {
				moves = append(moves, move{at, end, col - indent})
			}
		}
	}
	return moves
}
