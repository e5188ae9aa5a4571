package salvage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// shaper gives each row the form that the Harness demands of it, whatever the other rows are.
type shaper struct {
	session  string
	known    func(eventType string) bool
	notes    *notes
	time     int64
	route    object            // the provider and model last seen
	queuedAs map[string]string // the id under which a content was last queued
}

func newShaper(session string, known func(string) bool, notes *notes) *shaper {
	return &shaper{session: session, known: known, notes: notes, route: unknownRoute(), queuedAs: map[string]string{}}
}

func unknownRoute() object { return members("provider", "unknown", "model", "unknown") }

// routeOf returns the provider and model that o names, or else the fallback.
func routeOf(o, fallback object) object {
	if o.text("provider") == "" || o.text("model") == "" {
		return fallback
	}
	return o.only("provider", "model")
}

// row returns nil for a line that holds nothing to keep.
func (s *shaper) row(l line) *row {
	r := &row{line: l, seq: l.fields.count(l.key("seq")), events: 1}
	data := r.data()
	if r.kind == "steering/message" {
		if data.has("message") {
			data = data.child("message")
		}
		data, r.kind = data.with("turn", nil), userMessage
		s.mend(r, "type", userMessage)
		s.mend(r, "data", data)
	}
	s.envelope(r)
	r.at = place{data.count("turn"), data.count("step")}
	usable := true
	switch {
	case r.isPacked():
		r.events = int64(len(data.list("texts")) + len(data.list("args")))
		usable = r.events > 0
	case r.isMessage():
		usable = s.message(r, data)
	case r.kind == toolCall:
		r.calls = []string{data.text("callId")}
		usable = r.calls[0] != ""
	case r.kind == requestHeader:
		s.route = routeOf(data.child("header").child("config"), s.route)
	case r.kind == inboxSplice:
		for _, item := range data.list("inserted") {
			message := asObject(item)
			s.queuedAs[string(message["content"])] = message.text("id")
		}
	case !s.known(r.kind) && !r.fields.has("ignorable"):
		r.set("ignorable", true)
		s.notes.add(markedIgnorable)
	}
	if !usable {
		s.notes.lose(droppedEvents)
		return nil
	}
	return r
}

func (s *shaper) mend(r *row, key string, value any) {
	r.set(key, value)
	s.notes.add(mendedEvents)
}

func (s *shaper) envelope(r *row) {
	allowed := []string{"type", r.key("seq"), r.key("time"), "data"}
	if !r.isPacked() && string(r.fields["ignorable"]) == "true" {
		allowed = append(allowed, "ignorable")
	}
	if r.isMessage() {
		allowed = append(allowed, "surfaceOp", "sourceEventSeqs")
		if !r.replaces() && r.fields.text("surfaceOp") != "append" {
			s.mend(r, "surfaceOp", "append")
		}
	}
	if kept := r.fields.only(allowed...); len(kept) < len(r.fields) {
		r.fields, r.raw = kept, nil
		s.notes.add(mendedEvents)
	}
	if time, ok := asInt(r.fields[r.key("time")]); ok {
		s.time = time
	} else {
		s.mend(r, r.key("time"), s.time)
	}
	if r.time = s.time; !r.fields.has("data") {
		s.mend(r, "data", object{})
	}
}

func (s *shaper) message(r *row, data object) bool {
	message := data
	upgraded := r.kind != userMessage && !data.has("message")
	switch {
	case upgraded:
		data, message = fromFlatShape(r.kind, data)
	case r.kind != userMessage || !data.has("content"):
		message = data.child("message")
	}
	if !message.has("content") {
		return false
	}
	mended := s.identified(r, message)
	if r.kind == toolResult {
		mended = s.result(r, mended)
	} else {
		mended = s.spoken(r, mended)
	}
	if mended == nil {
		return false
	}
	r.id, r.prompt = mended.text("id"), r.kind == userMessage && isPrompt(mended)
	switch {
	case r.kind == userMessage && !mended.equal(data):
		s.mend(r, "data", mended)
	case upgraded || !mended.equal(message):
		s.mend(r, "data", data.with("message", mended))
	}
	return true
}

// fromFlatShape splits the data of an early Harness, which held the message's parts directly.
func fromFlatShape(kind string, data object) (rest, message object) {
	rest = data.with("content", nil).with("provenance", nil).with("callId", nil).with("isError", nil)
	if kind == toolResult {
		block := data.only("content", "isError").with("type", "tool-result").with("toolCallId", data.text("callId"))
		return rest, members("content", []object{block})
	}
	return rest, data.only("content").with("source", data.child("provenance"))
}

func (s *shaper) identified(r *row, message object) object {
	if message.text("id") == "" {
		// The Harness names a message from before ids in the same way.
		id := fmt.Sprintf("legacy-message:%s:%d", s.session, r.seq)
		if r.kind == userMessage && message.has("role") {
			id = cmp.Or(s.queuedAs[string(message["content"])], id)
		}
		message = message.with("id", id)
	}
	if r.kind == assistantMessage {
		return message.ensure("role", "assistant")
	}
	return message.ensure("role", "user")
}

// spoken mends a message of the user or of the model.
func (s *shaper) spoken(r *row, message object) object {
	source := message.child("source")
	if r.kind == assistantMessage {
		s.route = routeOf(source, s.route)
		source = source.ensure("kind", "model").ensure("provider", s.route.text("provider")).ensure("model", s.route.text("model"))
	} else if source.text("kind") == "" {
		source = source.with("kind", "user")
	}
	if !source.equal(message.child("source")) {
		message = message.with("source", source)
	}
	return withBlocks(message, s.notes, func(block object) bool {
		id := block.text("id")
		if r.kind != assistantMessage || block.text("type") != "tool-call" {
			return isSpoken(block)
		}
		if id == "" || len(r.calls) >= maxAtOnce || slices.Contains(r.calls, id) {
			return false
		}
		r.calls = append(r.calls, id)
		return true
	})
}

func (s *shaper) result(r *row, message object) object {
	blocks := message.list("content")
	var block object
	if len(blocks) > 0 {
		block = asObject(blocks[0])
	}
	source := message.child("source")
	call := cmp.Or(source.text("callId"), block.text("toolCallId"))
	if call == "" {
		return nil
	}
	r.calls = []string{call}
	if mended := source.ensure("kind", "tool").ensure("callId", call); !mended.equal(source) {
		message = message.with("source", mended)
	}
	mended := block
	if !block.has("toolCallId") && block.text("type") != "tool-result" {
		mended = message.only("content")
	} else if len(blocks) > 1 {
		s.notes.lose(mendedEvents)
	}
	mended = withBlocks(mended, s.notes, isSpoken).ensure("type", "tool-result").ensure("toolCallId", call)
	if len(blocks) != 1 || !mended.equal(block) {
		message = message.with("content", []object{mended})
	}
	return message
}

// withBlocks makes the holder's content a list of the blocks that keep accepts. Bare text becomes a block.
func withBlocks(holder object, notes *notes, keep func(block object) bool) object {
	items := holder.list("content")
	changed := items == nil
	if changed && holder.has("content") {
		items = []json.RawMessage{holder["content"]}
	}
	var blocks []json.RawMessage
	for _, item := range items {
		if block := asObject(item); isWhole(block) && keep(block) {
			blocks = append(blocks, item)
			continue
		}
		changed = true
		if text := asText(item); text != "" {
			blocks = append(blocks, encode(textBlock(text)))
		} else {
			notes.lose(mendedEvents)
		}
	}
	if changed {
		return holder.with("content", blocks)
	}
	return holder
}

// isWhole reports whether a block has what the Harness reads from its type.
func isWhole(block object) bool {
	isText := func(key string) bool { return bytes.HasPrefix(block[key], []byte{'"'}) }
	switch block.text("type") {
	case "text", "reasoning":
		return isText("text")
	case "tool-call":
		return isText("name") && isText("arguments")
	}
	return block != nil
}

func isSpoken(block object) bool { return block.text("type") != "tool-result" }

func textBlock(text string) object { return members("type", "text", "text", text) }
