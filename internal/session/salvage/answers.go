package salvage

import (
	"cmp"
	"maps"
	"slices"
)

// streamedBlock is one block of an answer, as far as its chunks survive.
type streamedBlock struct {
	kind  string
	text  []byte // the inside of a JSON string, which keeps a surrogate pair whole across two chunks
	whole object // from the chunk that ended it
}

// restoreAnswer writes the step's lost message again from its chunks, making the given calls.
func (w *weaver) restoreAnswer(unmade []*exchange) {
	var content []object
	streamedCalls := map[string]object{}
	for _, block := range assemble(w.calls.stream) {
		switch block.text("type") {
		case "tool-call":
			streamedCalls[block.text("id")] = block
		case "text", "reasoning":
			if block.text("text") != "" && !w.calls.answered {
				content = append(content, block)
			}
		}
	}
	for _, x := range unmade {
		call := streamedCalls[x.id]
		if x.start != nil {
			call = x.start.data()
		}
		content = append(content, members("type", "tool-call", "id", x.id,
			"name", cmp.Or(call.text("name"), "unknown"), "arguments", cmp.Or(call.text("arguments"), "{}")))
	}
	if len(content) == 0 {
		return
	}
	w.settleCalls()
	message := members("id", w.newID(), "role", "assistant", "source", w.route.with("kind", "model"), "content", content)
	w.writeMessage(assistantMessage, w.here().with("message", message), restoredAnswers)
	w.calls.answered, w.calls.stream = true, nil
	for _, x := range unmade {
		w.await(x)
	}
}

// assemble joins chunks into blocks. Of a tool call, only the chunk that ended it is trusted.
func assemble(stream []*row) (blocks []object) {
	byIndex := map[int64]*streamedBlock{}
	for _, r := range stream {
		chunk := r.data()
		kind, texts := r.kind, chunk.list("texts")
		if !r.isPacked() {
			chunk = chunk.child("chunk")
			kind, texts = chunk.text("type"), append(texts, chunk["text"])
		}
		index := chunk.count("index")
		if kind == "block-start" || byIndex[index] == nil {
			byIndex[index] = new(streamedBlock)
		}
		block := byIndex[index]
		switch kind {
		case "block-end":
			block.whole = chunk.child("block")
		case "text-delta", textChunks:
			block.kind = "text"
		case "reasoning-delta", reasoningChunks:
			block.kind = "reasoning"
		}
		for _, text := range texts {
			if asText(text) != "" {
				block.text = append(block.text, text[1:len(text)-1]...)
			}
		}
	}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		block := byIndex[index]
		if block.whole == nil {
			block.whole = object{"type": encode(block.kind), "text": slices.Concat([]byte{'"'}, block.text, []byte{'"'})}
		}
		blocks = append(blocks, block.whole)
	}
	return blocks
}
