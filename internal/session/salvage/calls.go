package salvage

import "slices"

const lostResultText = "The result of this tool call is missing from the session log. The call may or may not have run: " +
	"check its effects before repeating it."

// calls is what the open step has said and still owes.
type calls struct {
	waiting  []*exchange
	held     []*row // messages that must not come between a call and its result
	stream   []*row // chunks since the last answer
	answered bool
}

// act places an answer, a tool call or a tool result in the open step.
func (w *weaver) act(index int) {
	r := w.history[index]
	if r.kind == assistantMessage {
		w.answer(r)
		return
	}
	x := w.exchanges[callOf{r, r.calls[0]}]
	if r != x.start && r != x.result || x.settled {
		if w.notes.add(droppedClosers); !r.isCloser() {
			w.drop()
		}
		return
	}
	if !x.made {
		w.restoreAnswer(w.unmadeCalls(index))
	}
	if r.kind == toolCall {
		w.label(w.keep(r))
		return
	}
	w.padTo(r.seq)
	w.settle(x)
}

func (w *weaver) answer(r *row) {
	w.settleCalls()
	e := w.keep(r)
	w.label(e)
	if len(r.calls) > 0 && e.replaces() {
		e.set("surfaceOp", "append")
	}
	w.show(e)
	w.route = routeOf(r.data().child("message").child("source"), w.route)
	w.calls.answered, w.calls.stream = true, nil
	for _, id := range r.calls {
		w.await(w.exchanges[callOf{r, id}])
	}
}

func (w *weaver) await(x *exchange) {
	x.made, w.calls.waiting = true, append(w.calls.waiting, x)
}

// unmadeCalls lists the calls, from a row to the end of its step, whose message is lost.
func (w *weaver) unmadeCalls(index int) (unmade []*exchange) {
	first := w.history[index]
	for _, r := range w.history[index:] {
		if !r.inStep() {
			continue
		}
		if len(unmade) >= maxAtOnce || r.at != first.at || r.kind != toolCall && r.kind != toolResult {
			break
		}
		x := w.exchanges[callOf{r, r.calls[0]}]
		if x != nil && !x.made && !slices.ContainsFunc(unmade, func(other *exchange) bool { return other.id == x.id }) {
			unmade = append(unmade, x)
		}
	}
	return unmade
}

// settleCalls answers every waiting call now, fetching results that lie further on.
func (w *weaver) settleCalls() {
	for len(w.calls.waiting) > 0 {
		x := w.calls.waiting[0]
		if x.result != nil {
			w.notes.add(reordered)
		}
		w.settle(x)
	}
}

func (w *weaver) settle(x *exchange) {
	if x.result != nil {
		if x.start != nil && w.placed[x.start] == nil {
			w.label(w.move(x.start))
		}
		e := w.move(x.result)
		w.label(e)
		w.show(e)
	} else {
		block := members("type", "tool-result", "toolCallId", x.id, "isError", true, "content", []object{textBlock(lostResultText)})
		message := members("id", w.newID(), "role", "user", "source", members("kind", "tool", "callId", x.id), "content", []object{block})
		failure := members("name", "ToolOutcomeUnknownError", "code", "TOOL_OUTCOME_UNKNOWN")
		w.writeMessage(toolResult, w.here().with("message", message).with("error", failure), answeredCalls)
	}
	x.settled = true
	if w.calls.waiting = slices.DeleteFunc(w.calls.waiting, func(other *exchange) bool { return other == x }); len(w.calls.waiting) == 0 {
		held := w.calls.held
		w.calls.held = nil
		for _, r := range held {
			w.say(r)
		}
	}
}
