package salvage

// survey holds what the weaver must know about rows that it has not reached.
type survey struct {
	history []*row
	// ahead is, for each row, the next one that belongs to a step or bounds a turn.
	ahead []*row
	// spoken holds the ids of the user messages that have a row.
	spoken map[string]bool
	// exchanges joins the rows that make, start and answer one tool call.
	exchanges map[callOf]*exchange
}

// An exchange is one tool call.
type exchange struct {
	id      string
	at      place
	start   *row // its tool/call, if that survives
	result  *row // the best answer, if any survives
	made    bool // a message in the new log makes the call
	settled bool // the new log answers it
}

type callOf struct {
	row *row
	id  string
}

func surveyOf(history []*row, refused map[*row]bool) survey {
	s := survey{history: history, ahead: make([]*row, len(history)), spoken: map[string]bool{}, exchanges: map[callOf]*exchange{}}
	var next *row
	for i := len(history) - 1; i >= 0; i-- {
		s.ahead[i] = next
		if r := history[i]; r.inTurn() {
			next = r
		}
	}
	latest := map[string]*exchange{}
	for _, r := range history {
		if refused[r] {
			continue
		}
		if r.kind == userMessage {
			s.spoken[r.id] = true
		}
		if !r.inStep() {
			continue
		}
		for _, id := range r.calls {
			// Some providers use a call's id again, so an answered one starts afresh in another step.
			x := latest[id]
			if x == nil || r.kind == assistantMessage || x.at != r.at && x.result != nil && !x.result.isCloser() {
				x = &exchange{id: id, at: r.at}
			}
			latest[id], s.exchanges[callOf{r, id}] = x, x
			switch {
			case r.kind == toolCall && x.start == nil:
				x.start = r
			case r.kind == toolResult && (x.result == nil || x.result.isCloser()):
				x.result = r
			}
		}
	}
	return s
}
