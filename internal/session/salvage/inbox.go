package salvage

import (
	"encoding/json"
	"slices"
)

const nextTurn = 0

var queueNames = [2]string{"next-turn", "next-step"}

// inbox replays the queues of messages that wait for the model.
type inbox struct {
	queues      [2][]*queued
	claimed     []*queued // taken off a queue in the open turn
	claimedTurn bool      // the open turn has taken its prompt
}

type queued struct {
	id       string
	message  object
	doubtful bool // events went missing while it waited
}

func (in *inbox) doubt() {
	for _, q := range slices.Concat(in.queues[0], in.queues[1], in.claimed) {
		q.doubtful = true
	}
}

// splice fits a change to the queue as it now stands.
func (w *weaver) splice(r *row) {
	data := r.data()
	target := max(0, slices.Index(queueNames[:], data.text("target")))
	queue := w.inbox.queues[target]
	start := min(max(data.count("start"), 0), int64(len(queue)))
	removed := min(max(data.count("removedCount"), 0), int64(len(queue))-start)
	if !data.has("outcome") && data.count("removedCount") > 0 {
		w.inbox.claimed = append(w.inbox.claimed, queue[start:start+removed]...)
		w.inbox.claimedTurn = w.inbox.claimedTurn || target == nextTurn
	}
	w.inbox.queues[target] = slices.Delete(queue, int(start), int(start+removed))

	offered := data.list("inserted")
	var inserted []json.RawMessage
	for _, item := range offered {
		message := asObject(item)
		if len(w.inbox.queues[target]) >= maxAtOnce {
			w.drop()
		} else if id := message.text("id"); message != nil && !w.isQueued(id) {
			w.inbox.queues[target] = slices.Insert(w.inbox.queues[target], int(start)+len(inserted), &queued{id: id, message: message})
			inserted = append(inserted, item)
		}
	}

	fitted := data.ensure("target", queueNames[target])
	if start != data.count("start") {
		fitted = fitted.with("start", start)
	}
	if data.has("removedCount") && removed != data.count("removedCount") {
		fitted = fitted.with("removedCount", removed)
	}
	if offered == nil || len(inserted) < len(offered) {
		fitted = fitted.with("inserted", inserted)
	}
	if e := w.keep(r); !fitted.equal(data) {
		e.set("data", fitted)
		w.notes.add(refitInbox)
	}
}

func (in *inbox) locate(id string) (target, index int) {
	for target, queue := range in.queues {
		if index := slices.IndexFunc(queue, func(q *queued) bool { return q.id == id }); index >= 0 {
			return target, index
		}
	}
	return 0, -1
}

func (w *weaver) isQueued(id string) bool {
	_, index := w.inbox.locate(id)
	return index >= 0
}

// claim takes a message off its queue where the event that did so is lost. Left there, it would be run again.
func (w *weaver) claim(id string) {
	target, index := w.inbox.locate(id)
	if index < 0 {
		return
	}
	queue := w.inbox.queues[target]
	w.inbox.claimed = append(w.inbox.claimed, queue[index])
	w.inbox.claimedTurn = w.inbox.claimedTurn || target == nextTurn
	w.inbox.queues[target] = slices.Delete(queue, index, index+1)
	w.write(inboxSplice, members("target", queueNames[target], "start", index, "removedCount", 1, "inserted", []object{}), refitInbox)
}

func (w *weaver) isLostPrompt(q *queued) bool {
	return q.doubtful && q.id != "" && !w.spoken[q.id] && isPrompt(q.message) && q.message.list("content") != nil
}

// restorePrompts shows the prompts that the open turn took, if the queue holds all that is left of them.
func (w *weaver) restorePrompts() {
	if queue := w.inbox.queues[nextTurn]; !w.inbox.claimedTurn && !w.turns.prompted && len(queue) > 0 && w.isLostPrompt(queue[0]) {
		w.claim(queue[0].id)
	}
	for _, q := range slices.Clone(w.inbox.claimed) {
		if w.isLostPrompt(q) {
			w.settleCalls()
			w.writeMessage(userMessage, withBlocks(q.message.ensure("role", "user"), &w.notes, isSpoken), restoredPrompts)
			w.spoken[q.id], w.turns.prompted = true, true
			w.turns.prompts.Kept++
		}
	}
}

// restoreInStep lets a lost prompt take its old place, before a placeholder does.
func (w *weaver) restoreInStep() {
	if w.turns.inStep {
		w.restorePrompts()
	}
}

// rescueQueued shows the prompts that still wait at the end although they may have run.
func (w *weaver) rescueQueued() {
	for _, q := range slices.Concat(w.inbox.queues[:]...) {
		if !w.isLostPrompt(q) {
			continue
		}
		if !w.turns.inTurn {
			w.openTurn(w.turns.was.turn+1, nil)
		}
		w.claim(q.id)
		w.restorePrompts()
	}
}
