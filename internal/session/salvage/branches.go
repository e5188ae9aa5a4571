package salvage

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// maxBranches bounds the work. With more writers than this, the numbers mean nothing and the order of the file decides.
const maxBranches = 500

const noRoom = math.MaxInt64

// A branch is what one writer believed the log to be from some point on. No two of its rows share a seq.
type branch struct {
	rows   []*row  // by seq
	parent *branch // holds the history before the first row
}

// search returns the index of the first row that ends after seq.
func (b *branch) search(seq int64) int {
	return sort.Search(len(b.rows), func(i int) bool { return b.rows[i].end() > seq })
}

// own returns the row of this very branch that holds seq.
func (b *branch) own(seq int64) *row {
	if i := b.search(seq); i < len(b.rows) && b.rows[i].seq <= seq {
		return b.rows[i]
	}
	return nil
}

// find returns the row that this branch's writer meant by seq.
func (b *branch) find(seq int64) *row {
	for ; b != nil; b = b.parent {
		if r := b.own(seq); r != nil {
			return r
		}
	}
	return nil
}

// distance is how many seqs would lie between a run and its nearest neighbour in the branch, or noRoom.
func (b *branch) distance(run []*row) int64 {
	start, end := run[0].seq, run[len(run)-1].end()
	i, nearest := b.search(start), int64(noRoom)
	if i < len(b.rows) {
		if nearest = b.rows[i].seq - end; nearest < 0 {
			return noRoom
		}
	}
	if i > 0 {
		nearest = min(nearest, start-b.rows[i-1].end())
	}
	return nearest
}

// leadsTo reports whether the branch holds the seq before a run, and is there at the point of the turn that the run expects.
func (b *branch) leadsTo(run []*row) bool {
	next := firstInTurn(run)
	if next == nil || b.own(run[0].seq-1) == nil {
		return false
	}
	end := b.search(run[0].seq-1) + 1
	for _, last := range slices.Backward(b.rows[max(0, end-horizon):end]) {
		if last.kind == turnEnd {
			return next.kind == turnStart && next.at.turn == last.at.turn+1
		} else if last.inTurn() {
			return next.kind != turnStart && next.at.turn == last.at.turn
		}
	}
	return false
}

// reconcile turns rows in the order of the file, with whatever repeats, swaps and rival writers, into one history.
func reconcile(rows []*row, notes *notes) []*row {
	rows = withoutRepeats(rows, notes)
	correctStraySeqs(rows, notes)
	branches := sortIntoBranches(rows, notes)
	if len(branches) > maxBranches {
		for _, r := range rows {
			r.branch = nil
		}
		notes.lose(renumbered)
		return rows
	}
	return interleave(branches, notes)
}

func withoutRepeats(rows []*row, notes *notes) []*row {
	type identity struct {
		kind      string
		seq, time int64
	}
	const mostCompared = 8
	seen := make(map[identity][]*row, len(rows))
	return slices.DeleteFunc(slices.Clone(rows), func(r *row) bool {
		key := identity{r.kind, r.seq, r.time}
		if slices.ContainsFunc(seen[key], func(twin *row) bool { return sameValue(twin.fields["data"], r.fields["data"]) }) {
			notes.add(droppedRepeats)
			return true
		}
		if len(seen[key]) < mostCompared {
			seen[key] = append(seen[key], r)
		}
		return false
	})
}

// correctStraySeqs numbers a row by its neighbours if it has no seq, or if they leave it a gap that no other row claims.
func correctStraySeqs(rows []*row, notes *notes) {
	claimed := make(map[int64]bool, len(rows))
	for _, r := range rows {
		claimed[r.seq] = true
	}
	var expected int64
	for i, r := range rows {
		fillsGap := !claimed[expected] && i+1 < len(rows) && rows[i+1].seq == expected+r.events
		if r.seq < 0 || fillsGap {
			r.seq = expected
			notes.add(renumbered)
		}
		expected = r.end()
	}
}

// cut splits rows wherever the seqs do not run on, and wherever apart says so.
func cut(rows []*row, apart func(before, after *row) bool) (runs [][]*row) {
	start := 0
	for i := 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i-1].end() != rows[i].seq || apart(rows[i-1], rows[i]) {
			runs, start = append(runs, rows[start:i]), i
		}
	}
	return runs
}

// sortIntoBranches gives each run to the nearest branch with room for it, and of equals to the one written last.
// A run starts a new branch if none has room, or if it leaves one halfway rather than follow a gap.
func sortIntoBranches(rows []*row, notes *notes) (branches []*branch) {
	for _, run := range cut(rows, func(before, after *row) bool { return before.file != after.file }) {
		start := run[0].seq
		nearest, distance := 0, int64(noRoom)
		for i, b := range branches {
			if d := b.distance(run); d < distance {
				nearest, distance = i, d
			}
		}
		left := slices.IndexFunc(branches, func(b *branch) bool { return b.leadsTo(run) })
		if left < 0 {
			left = slices.IndexFunc(branches, func(b *branch) bool { return b.own(start-1) != nil })
		} else if distance == 0 && branches[nearest].own(start-1) != nil && !branches[nearest].leadsTo(run) {
			distance = noRoom // That branch ends here only by chance.
		}
		home := new(branch)
		if distance == 0 || distance != noRoom && (left < 0 || nearest == 0) {
			home = branches[nearest]
			branches = slices.Delete(branches, nearest, nearest+1)
		} else if len(branches) > 0 {
			home.parent = branches[max(left, 0)]
		}
		if branches = slices.Insert(branches, 0, home); len(branches) > maxBranches {
			break
		}
		at := home.search(start)
		if at < len(home.rows) {
			notes.add(reordered)
		}
		home.rows = slices.Insert(home.rows, at, run...)
		for _, r := range run {
			r.branch = home
		}
	}
	return branches
}

// interleave merges the branches turn by turn, oldest first.
func interleave(branches []*branch, notes *notes) (history []*row) {
	queues := stretches(branches, notes)
	var reached int64
	var inTurn bool
	for len(queues) > 0 {
		// Lower is sooner. An open turn is finished first, and no branch starts before the history that it builds on.
		urgency := func(stretch []*row) int {
			first := stretch[0]
			switch {
			case inTurn && first.seq == history[len(history)-1].end() && !startsTurn(stretch):
				return 0
			case inTurn && first.branch == history[len(history)-1].branch && !startsTurn(stretch):
				return 1
			case first.seq <= reached || first != first.branch.rows[0] || first.branch.parent == nil:
				return 2
			}
			return 3
		}
		next := 0
		for i, queue := range queues {
			a, b := queue[0], queues[next][0]
			if cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(a[0].time, b[0].time), cmp.Compare(a[0].order, b[0].order)) < 0 {
				next = i
			}
		}
		if queues[next][0][0].seq < reached {
			notes.add(keptBranches)
		}
		for _, r := range queues[next][0] {
			inTurn = r.kind != turnEnd && (inTurn || r.kind == turnStart || r.kind == stepStart)
			history, reached = append(history, r), max(reached, r.end())
		}
		if queues[next] = queues[next][1:]; len(queues[next]) == 0 {
			queues = slices.Delete(queues, next, next+1)
		}
	}
	return history
}

// stretches cuts each branch at the ends of turns and where others leave it. What a second instance wrote
// merely by opening the session, over seqs that another writer used, is left out.
func stretches(branches []*branch, notes *notes) (queues [][][]*row) {
	forks := map[int64]bool{}
	for _, b := range branches {
		forks[b.rows[0].seq] = true
	}
	for _, b := range branches {
		contested := false
		all := cut(b.rows, func(before, after *row) bool { return before.kind == turnEnd || forks[after.seq] })
		kept := slices.DeleteFunc(all, func(stretch []*row) bool {
			if slices.ContainsFunc(stretch, func(r *row) bool { return !r.isCloser() }) {
				contested = false
				return false
			}
			contested = contested || slices.ContainsFunc(branches, func(other *branch) bool {
				return other != b && other.rows[0].seq == stretch[0].seq || other == b.parent && stretch[0] == b.rows[0]
			})
			if contested {
				notes.add(droppedClosers)
			}
			return contested
		})
		if len(kept) > 0 {
			queues = append(queues, kept)
		}
	}
	return queues
}

// horizon is how many rows away from a seam the turn is looked for.
const horizon = 16

// firstInTurn returns the first row that names a turn, if one is near.
func firstInTurn(rows []*row) *row {
	if i := slices.IndexFunc(rows[:min(len(rows), horizon)], (*row).inTurn); i >= 0 {
		return rows[i]
	}
	return nil
}

func startsTurn(rows []*row) bool {
	first := firstInTurn(rows)
	return first != nil && first.kind == turnStart
}
