package salvage

// maxNumber keeps a wild turn or step number from pushing all later ones out of range.
const maxNumber = 1 << 30

// turns is the nesting of turns and steps. The web UI needs each number once, so they only ever rise.
type turns struct {
	inTurn, inStep bool
	was, now       place          // the open or last step, as its writer named it and as the new log does
	ended          map[place]bool // by the writer's names
	adrift         bool           // events may be missing since the last row that named its step
	holed          bool           // events may be missing from the open step
	doubtful       bool           // events may be missing from the start of the open turn
	prompted       bool           // the open turn has a user message
	count, prompts Tally
}

func following(last, wanted int64) int64 {
	if wanted > last && wanted < maxNumber {
		return wanted
	}
	return last + 1
}

// label makes an entry name the open turn and, if it belongs to one, the open step.
func (w *weaver) label(e *entry) {
	e.at = w.turns.now
	if r := e.source; r.at.turn != e.at.turn || r.inStep() && r.at.step != e.at.step {
		data := e.data().with("turn", e.at.turn)
		if r.inStep() {
			data = data.with("step", e.at.step)
		}
		e.set("data", data)
		w.notes.add(renumbered)
	}
}

func (w *weaver) here() object { return members("turn", w.turns.now.turn, "step", w.turns.now.step) }

// bound appends the row that bounds a turn or step or, if that is lost, one with the given data.
func (w *weaver) bound(kind string, r *row, data object) {
	if r == nil {
		w.write(kind, data, pairedSteps)
		return
	}
	w.label(w.keep(r))
	w.turns.adrift = false
}

func (w *weaver) openTurn(number int64, r *row) {
	w.closeTurn(nil)
	t := &w.turns
	if skipped := number - t.was.turn - 1; t.adrift && skipped > 0 && skipped <= w.missing {
		t.count.Lost += int(skipped)
		t.prompts.Lost += int(skipped)
	}
	t.inTurn, t.doubtful, t.prompted, w.inbox.claimedTurn = true, r == nil && t.adrift, false, false
	t.was, t.now = place{turn: number}, place{turn: following(t.now.turn, number)}
	t.count.Kept++
	w.bound(turnStart, r, members("turn", t.now.turn))
}

func (w *weaver) closeTurn(r *row) {
	t := &w.turns
	if r != nil && (!t.inTurn || t.adrift && r.at.turn > t.was.turn) {
		if !t.adrift {
			w.notes.add(pairedSteps)
			return
		}
		w.openTurn(r.at.turn, nil)
	}
	if !t.inTurn {
		return
	}
	w.closeStep(nil)
	w.restorePrompts()
	if t.doubtful && !t.prompted {
		t.prompts.Lost++
	}
	t.inTurn, w.inbox.claimed = false, nil
	w.bound(turnEnd, r, members("turn", t.now.turn, "reason", members("kind", "interrupted")))
}

func (w *weaver) openStep(at place, r *row) {
	t := &w.turns
	if !t.inTurn || t.adrift && at.turn != t.was.turn {
		w.openTurn(at.turn, nil)
	}
	w.closeStep(nil)
	t.doubtful = t.doubtful || t.adrift
	t.inStep, t.holed = true, r == nil
	t.was.step, t.now.step = at.step, following(t.now.step, at.step)
	w.bound(stepStart, r, w.here())
}

func (w *weaver) closeStep(r *row) {
	t := &w.turns
	if !t.inStep {
		if r != nil {
			w.notes.add(pairedSteps)
		}
		return
	}
	if t.holed {
		w.restorePrompts()
		w.restoreAnswer(nil)
	}
	w.settleCalls()
	t.inStep, t.ended[t.was], w.calls = false, true, calls{}
	if r != nil && t.adrift && r.at != t.was {
		w.bound(stepEnd, nil, w.here())
		w.openStep(r.at, nil)
		t.inStep = false
	}
	w.bound(stepEnd, r, w.here())
}

// belongs reports whether a row is part of the open step. Where nothing is missing, a row that alone names
// another step is wrong about it.
func (w *weaver) belongs(index int) bool {
	t, r, next := &w.turns, w.history[index], w.ahead[index]
	return t.inStep && (r.at == t.was || !t.adrift && (next == nil || next.at != r.at))
}

// enter opens the step of a row, unless it is open.
func (w *weaver) enter(index int) {
	t := &w.turns
	if at := w.history[index].at; !w.belongs(index) {
		if at.turn > t.was.turn {
			w.closeTurn(nil)
		}
		w.openStep(at, nil)
	}
	t.doubtful, t.adrift = t.doubtful || t.adrift, false
	w.restorePrompts()
}

// approach opens the step that a user message behind a gap is part of, going by the rows that follow it.
func (w *weaver) approach(index int) {
	t, next := &w.turns, w.ahead[index]
	if t.adrift && next != nil && next.inStep() && next.kind != stepStart && (!t.inStep || next.at != t.was) {
		w.openStep(next.at, nil)
	}
}

// chunk keeps a streamed part, unless its step is over: then it is the leftover of a copy.
func (w *weaver) chunk(index int) {
	r := w.history[index]
	if !w.belongs(index) && w.turns.ended[r.at] && w.turns.adrift {
		w.drop()
		return
	}
	w.enter(index)
	w.label(w.keep(r))
	w.calls.stream = append(w.calls.stream, r)
}
