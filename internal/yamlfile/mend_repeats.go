package yamlfile

import (
	"slices"
	"strings"
)

// countRepeats counts the keys that repeat a sibling. It goes by indentation, which is far cheaper than parsing.
func countRepeats(lines []line) (repeats int) {
	type place struct {
		parent int
		key    string
	}
	type parent struct{ col, line int }
	open, seen := []parent{{-1, -1}}, map[place]bool{}
	for i := nextLive(lines, -1); i < len(lines) && repeats <= maxRepeats; i = nextLive(lines, i) {
		p := dissect(lines[i].text)
		for open[len(open)-1].col >= len(p.margin) {
			open = open[:len(open)-1]
		}
		if at := (place{open[len(open)-1].line, p.key}); p.key != "" && len(p.dashes) == 0 {
			if seen[at] {
				repeats++
			}
			seen[at] = true
		}
		if open = append(open, parent{len(p.margin), i}); p.opensText() {
			i = blockEnd(lines, i, p.owner()+1) - 1
		}
	}
	return repeats
}

// unresolvable finds a repeated key that no choice of whole lines can settle. Two
// ids or inserts in a row are two entries run together, so neither may win.
func (m *mender) unresolvable(r reading) *SyntaxError {
	for _, rep := range r.repeats {
		if rep.flow || m.root == List && (startsRow(rep.key) || rep.key == "name" && followsID(r.text, rep.later)) && !Equal(rep.earlier, rep.later) {
			return refuse(rep.later.entry, rep.later.End, ReasonDuplicateKey)
		}
	}
	return nil
}

// followsID reports whether the line above n starts a row, to which n then belongs.
func followsID(text string, n *Node) bool {
	above := dissect(lineAt(text, previousLine(text, lineStart(text, n.entry))))
	return above.key == "id" && len(above.dashes) > 0
}

// dropFlowRepeat removes a key that is repeated in braces with an equal value.
func (m *mender) dropFlowRepeat(entry []line, r reading) []line {
	text := entry[r.line].text
	end := r.col + r.fault.Length
	equal := slices.ContainsFunc(r.repeats, func(rep repeat) bool {
		return rep.flow && rep.later.entry == r.fault.Offset && Equal(rep.earlier, rep.later)
	})
	if !equal || end > len(text) {
		return nil
	}
	m.did(FixRepeat)
	if before, found := strings.CutSuffix(strings.TrimRight(text[:r.col], " "), ","); found {
		return withText(entry, r.line, before+text[end:])
	}
	return withText(entry, r.line, text[:r.col]+strings.TrimPrefix(text[end:], ","))
}

// resolveRepeats settles repeated block keys in rounds, as one repair can overlap another or bring one about.
func (m *mender) resolveRepeats(lines []line) []line {
	for spent := m.spent; m.spent-spent < readBudget/2; {
		r := m.read(lines)
		if r.fault != nil || len(r.repeats) == 0 {
			break
		}
		round := repeatRound{mender: m, reading: r, lines: lines, touched: make([]bool, len(lines)), replaced: map[int][]line{}}
		for _, rep := range r.repeats {
			round.resolve(rep)
		}
		if len(round.replaced) == 0 {
			break
		}
		lines = round.result()
	}
	return lines
}

type repeatRound struct {
	*mender
	reading  reading
	lines    []line
	touched  []bool
	replaced map[int][]line // what takes the place of a line
}

// span gives the lines of the entry whose value is n.
func (r *repeatRound) span(n *Node) (from, to int) {
	return r.reading.lineOf(n.entry), r.reading.lineOf(n.End) + 1
}

func (r *repeatRound) resolve(rep repeat) {
	from, to := r.span(rep.earlier)
	laterFrom, laterTo := r.span(rep.later)
	if slices.Contains(r.touched[from:to], true) || slices.Contains(r.touched[laterFrom:laterTo], true) {
		return
	}
	section := r.root == Map
	switch {
	case Equal(rep.earlier, rep.later), section && isEmptySection(rep.later) && rep.earlier.Kind == Map:
		r.did(FixRepeat)
		r.drop(laterFrom, laterTo)
	case section && isEmptySection(rep.earlier) && rep.later.Kind == Map:
		r.did(FixRepeat)
		r.drop(from, to)
	case section && mergeable(rep.earlier, rep.later):
		r.did(FixMerge)
		r.merge(rep)
	case r.salvaging:
		r.setAside(rep.earlier)
		laterTo = laterFrom // left as it is, so a further repeat can go in this round
	default:
		return
	}
	for _, lines := range [][]bool{r.touched[from:to], r.touched[laterFrom:laterTo]} {
		for i := range lines {
			lines[i] = true
		}
	}
}

func isEmptySection(n *Node) bool { return n.Kind == Null || n.Kind == Map && len(n.Pairs) == 0 }

func mergeable(a, b *Node) bool {
	if a.Kind != Map || b.Kind != Map || a.flow || a.alias || b.alias {
		return false
	}
	values := a.valuesByKey()
	return !slices.ContainsFunc(b.Pairs, func(p Pair) bool {
		other := values[p.Key]
		return other != nil && !Equal(other, p.Value) && !mergeable(other, p.Value)
	})
}

// drop keeps the comments of the lines, at the margin, where no block scalar can take them in.
func (r *repeatRound) drop(from, to int) {
	for i := from; i < to; i++ {
		l := r.lines[i]
		r.replaced[i] = nil
		if comment := trim(dissect(l.text).afterValue); l.aside {
			r.replaced[i] = []line{l}
		} else if comment != "" {
			r.replaced[i] = []line{l.with(comment)}
		}
	}
}

// merge moves the later section's keys to the end of the earlier one.
func (r *repeatRound) merge(rep repeat) {
	_, end := r.span(rep.earlier)
	from, to := r.span(rep.later)
	col := column(r.reading.text, rep.earlier.body)
	merged := []line{r.lines[end-1]}
	if rep.later.flow {
		r.drop(from, to)
		merged = append(merged, withText(r.lines[from:from+1], 0, strings.Split(hang(spaces(col)+Render(rep.later), col), "\n")...)...)
	} else {
		r.drop(from, from+1)
		for i := from + 1; i < to; i++ {
			merged = append(merged, r.lines[i].moved(col-column(r.reading.text, rep.later.body)))
			r.replaced[i] = nil
		}
	}
	r.replaced[end-1] = merged
}

func (r *repeatRound) setAside(n *Node) {
	from, to := r.span(n)
	col := column(r.reading.text, n.entry)
	for i := from; i < to; i++ {
		l := r.lines[i]
		l.aside = true
		r.replaced[i] = []line{l}
	}
	if dashes := r.lines[from].text[:col]; trim(dashes) != "" {
		r.replaced[from] = append(r.replaced[from], r.lines[from].with(strings.TrimRight(dashes, " ")))
	}
}

func (r *repeatRound) result() []line {
	out := make([]line, 0, len(r.lines))
	for i, l := range r.lines {
		if lines, ok := r.replaced[i]; ok {
			out = append(out, lines...)
		} else {
			out = append(out, l)
		}
	}
	return out
}
