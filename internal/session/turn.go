package session

import (
	"cmp"
	"maps"
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

// openTurn is what the Harness needs to close a turn that a crash left open.
type openTurn struct {
	turn, step identity          // null if none is open
	calls      map[identity]bool // unanswered, and whether the id is one that a result can carry
}

// progress follows turns, steps and calls.
func (c *Checker) progress(r *row) Problem {
	if r.data.Kind() == jsontape.Null && !r.is("turn/end") && !r.is("step/end") {
		return BadEvent
	}
	var problem Problem
	turn, step := c.ids.of(r.data.Get("turn")), c.ids.of(r.data.Get("step"))
	switch string(r.kind) {
	case "tool/call":
		return ""
	case "step/start":
		c.turn.step = step
		return c.meter.startStep(stepID{turn, step})
	case "step/end":
		if problem = c.meter.endStep(stepID{turn, step}); r.data.Nullish() {
			problem = UnpairedStep
		}
	case "turn/start":
		if !validTurnStart(r.data) {
			return LegacyEvent
		}
		c.turn.turn = turn
		c.Turns++
	case "turn/end":
		if r.data.Kind() == jsontape.Object && !validTurnEnd(r.data) {
			return BadTurnEnd
		}
		c.turn.turn = null
	}
	c.turn.step = null
	c.turn.calls = emptied(c.turn.calls)
	return problem
}

// emptied drops a map that has grown, since clearing costs as much as the most that it ever held.
func emptied[Value any](m map[identity]Value) map[identity]Value {
	const small = 8
	if len(m) > small {
		return map[identity]Value{}
	}
	clear(m)
	return m
}

func (c *Checker) closeTurn() Problem {
	if slices.Contains(slices.Collect(maps.Values(c.turn.calls)), false) {
		return BadMessage
	}
	var problem Problem
	for call := range c.turn.calls {
		first := len(c.surface.toolIDs)
		c.surface.toolIDs = append(c.surface.toolIDs, call)
		problem = c.surface.add(surfaceNode{seq: c.Events, row: int32(c.rows), tools: int32(first), results: 1}, nil)
	}
	if c.turn.step != null {
		problem = cmp.Or(problem, c.meter.endStep(stepID{c.turn.turn, c.turn.step}))
	}
	return problem
}

func validTurnStart(data jsontape.Value) bool {
	return !data.Has("trigger") ||
		data.HasExactly("turn", "trigger") && data.Get("turn").IsInt(1) && data.Get("trigger").Get("kind").IsText()
}

func validTurnEnd(data jsontape.Value) bool {
	reason := data.Get("reason")
	kind := reason.Get("kind")
	if !data.HasExactly("turn", "reason") || !data.Get("turn").IsInt(1) || kind.Kind() != jsontape.String {
		return false
	}
	switch string(kind.Text()) {
	case "completed", "blocked", "max-tokens", "interrupted", "disposed":
		return reason.HasOnly("kind")
	case "aborted":
		return reason.Has("reason") || reason.HasOnly("kind")
	case "error":
		return reason.Has("error") || validLegacyError(reason)
	}
	return true
}
