package session

import (
	"slices"
	"unicode/utf8"

	"dsh-doctor/internal/session/jsontape"
)

// inbox replays the queues of waiting messages, as resuming does.
type inbox struct {
	nextTurn, nextStep []identity
	queued             map[identity]bool
	inserted           []identity
}

func (b *inbox) splice(data jsontape.Value, ids *identities) Problem {
	queue := &b.nextTurn
	if target := data.Get("target"); target.Is("next-step") {
		queue = &b.nextStep
	} else if !target.Is("next-turn") {
		return BadInboxSplice
	}
	start, _ := data.Get("start").Int()
	removed := data.Get("removedCount")
	count, _ := removed.Int()
	if !data.Get("start").IsInt(0) || !removed.Nullish() && !removed.IsInt(0) || start+count > int64(len(*queue)) {
		return BadInboxSplice
	}
	if !b.readInserted(data.Get("inserted"), ids) {
		return BadInboxSplice
	}
	if len(b.queued)+len(b.inserted) > maxQueued {
		return TooLarge
	}

	for _, id := range (*queue)[start : start+count] {
		delete(b.queued, id)
	}
	*queue = slices.Replace(*queue, int(start), int(start+count), b.inserted...)
	var problem Problem
	for _, id := range b.inserted {
		if b.queued[id] {
			problem = BadInboxSplice
		}
		b.queued[id] = true
	}
	return problem
}

func (b *inbox) readInserted(messages jsontape.Value, ids *identities) bool {
	b.inserted = b.inserted[:0]
	for message := range messages.Items() {
		if message.Nullish() {
			return false
		}
		b.inserted = append(b.inserted, ids.of(message.Get("id")))
	}
	// JavaScript spreads a string into its characters, none of which has an id.
	for range min(2, utf8.RuneCount(messages.Text())) {
		b.inserted = append(b.inserted, undefined)
	}
	return isIterable(messages)
}

func isIterable(value jsontape.Value) bool {
	return value.Kind() == jsontape.Array || value.Kind() == jsontape.String
}
