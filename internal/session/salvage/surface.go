package salvage

import "slices"

// say places a message that no step owns: the user's, or one that replaces earlier ones.
func (w *weaver) say(r *row) {
	if len(w.calls.waiting) > 0 {
		w.calls.held = append(w.calls.held, r)
		w.notes.add(reordered)
		return
	}
	if r.kind == toolResult {
		w.rewriteResult(r)
		return
	}
	twin := w.shown[r.id]
	if twin != nil && twin.time == r.time && sameValue(twin.fields["data"], r.fields["data"]) {
		w.notes.add(droppedRepeats)
		return
	}
	w.claim(r.id)
	e := w.keep(r)
	if !r.replaces() {
		if twin != nil {
			// The web UI fails on two messages with one id.
			e.set("data", e.data().with("id", w.newID()))
			w.notes.add(mendedEvents)
		}
		w.shown[r.id], w.turns.prompted = r, true
	}
	if r.prompt {
		w.turns.prompts.Kept++
	}
	w.show(e)
}

// show puts a kept message on the surface, the list of messages that the model sees.
func (w *weaver) show(e *entry) {
	sources, whole := w.sources(e)
	start, end := len(w.surface), len(w.surface)
	if e.replaces() {
		start, end = w.replaced(e, sources)
	}
	if shadowed := seqsOf(w.surface[start:end]); len(shadowed) > 0 {
		w.replace(e, shadowed, whole)
		sources = distinct(append(sources, shadowed...))
	} else if e.replaces() {
		w.refer(e, "surfaceOp", "append")
	}
	w.cite(e, sources)
	w.surface = slices.Replace(w.surface, start, end, e)
}

func (w *weaver) cite(e *entry, sources []int64) {
	const key = "sourceEventSeqs"
	switch {
	case len(sources) > 0:
		w.refer(e, key, sources)
	case e.fields.has(key) && (e.kind != assistantMessage || string(e.fields[key]) != "[]"):
		e.set(key, nil)
		w.notes.add(mendedReferences)
	}
}

func seqsOf(entries []*entry) (seqs []int64) {
	for _, e := range entries {
		seqs = append(seqs, e.seq)
	}
	return seqs
}

// sources returns what is left of the events that a message cites, and whether that is all of them.
func (w *weaver) sources(e *entry) (seqs []int64, whole bool) {
	return w.followAll(e, e.fields["sourceEventSeqs"], func(cited *entry) bool {
		return e.kind != assistantMessage || cited.isChunk() && cited.at == e.at
	})
}

// replaced finds the part of the surface that a summary stands for. An end that is lost gives way to the
// outermost message that the summary cites, and no tool call is parted from its results.
func (w *weaver) replaced(e *entry, sources []int64) (start, end int) {
	op := e.fields.child("surfaceOp")
	wanted := map[int64]bool{}
	for _, key := range []string{"start", "end"} {
		if node, seq := w.follow(e.source, op.count(key)); node != nil && slices.Contains(w.surface, node) {
			wanted[seq] = true
		} else {
			for _, seq := range sources {
				wanted[seq] = true
			}
		}
	}
	start = len(w.surface)
	end = start
	for i, node := range w.surface {
		if wanted[node.seq] {
			start, end = min(start, i), i+1
		}
	}
	for start < end && start > 0 && w.surface[start].kind == toolResult {
		start--
	}
	for end < len(w.surface) && w.surface[end].kind == toolResult {
		end++
	}
	return start, end
}

// replace points a message, and the compaction event just before it, at the nodes that it shadows.
func (w *weaver) replace(e *entry, shadowed []int64, whole bool) {
	bounds := members("start", shadowed[0], "end", shadowed[len(shadowed)-1])
	w.refer(e, "surfaceOp", bounds.with("op", "replace"))
	price := w.log[len(w.log)-2]
	if price.kind != "compaction/summary" && price.kind != "compaction/prune" {
		return
	}
	data := price.data()
	if !whole {
		// The count includes messages that are gone, and would take the Harness's total below zero.
		data = data.with("shadowedTokenCount", 0)
	}
	w.refer(price, "data", data.with("shadowedRange", bounds).with("shadowedSeqs", shadowed))
}

// rewriteResult places a pruned tool result, which may differ from the one that it replaces in its content alone.
func (w *weaver) rewriteResult(r *row) {
	original, _ := w.follow(r, r.fields.child("surfaceOp").count("start"))
	at := slices.Index(w.surface, original)
	if at < 0 || original.kind != toolResult || original.source.calls[0] != r.calls[0] {
		w.drop()
		return
	}
	e := w.keep(r)
	content := asObject(r.data().child("message").list("content")[0])["content"]
	data := original.data()
	message := data.child("message")
	block := asObject(message.list("content")[0]).with("content", content)
	w.refer(e, "data", data.with("message", message.with("content", []object{block})))
	w.replace(e, []int64{original.seq}, true)
	sources, _ := w.sources(e)
	w.cite(e, distinct(append(sources, original.seq)))
	w.surface[at] = e
}
