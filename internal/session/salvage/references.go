package salvage

// follow returns the entry, and the seq within it, of the event that a row meant by seq.
func (w *weaver) follow(from *row, seq int64) (*entry, int64) {
	cited := from.branch.find(seq)
	if e := w.placed[cited]; e != nil && cited != from {
		return e, e.seq + seq - cited.seq
	}
	return nil, 0
}

// followAll follows a list of seqs, in which later Harnesses write a run as [first, last].
// It says whether every one of them led to an entry that suits.
func (w *weaver) followAll(from *entry, list []byte, suits func(*entry) bool) (seqs []int64, whole bool) {
	whole = true
	for _, item := range asList(list) {
		first, ok := asInt(item)
		last := first
		if !ok {
			if pair := asList(item); len(pair) == 2 {
				first, ok = asInt(pair[0])
				last, _ = asInt(pair[1])
			}
		}
		whole = whole && ok
		if last > first {
			last = min(last, first+w.expansions)
			w.expansions -= last - first
		}
		for seq := first; ok && seq <= last; seq++ {
			if e, now := w.follow(from.source, seq); e != nil && suits(e) {
				seqs = append(seqs, now)
			} else {
				whole = false
			}
		}
	}
	return distinct(seqs), whole
}

func distinct(seqs []int64) []int64 {
	seen := make(map[int64]bool, len(seqs))
	kept := make([]int64, 0, len(seqs))
	for _, seq := range seqs {
		if !seen[seq] {
			seen[seq], kept = true, append(kept, seq)
		}
	}
	return kept
}

// refer sets a key of an entry, unless it means the same already.
func (w *weaver) refer(e *entry, key string, value any) {
	if raw := encode(value); !sameValue(e.fields[key], raw) {
		e.set(key, raw)
		w.notes.add(mendedReferences)
	}
}

// followData moves the references in the data of an event that is no message.
func (w *weaver) followData(e *entry) {
	before := e.data()
	data := before
	for _, key := range []string{"shadowedSeqs", "messageSeqs"} {
		if data.has(key) {
			seqs, _ := w.followAll(e, data[key], func(*entry) bool { return true })
			data = data.with(key, seqs)
		}
	}
	if bounds := data.child("shadowedRange"); bounds != nil {
		data = data.with("shadowedRange", w.followKeys(e, bounds, "start", "end"))
	}
	if data = w.followKeys(e, data, "sourceEventSeq"); e.source.at.turn == w.turns.was.turn && w.turns.was.turn != w.turns.now.turn {
		data = data.with("turn", w.turns.now.turn)
	}
	if !data.equal(before) {
		w.refer(e, "data", data)
	}
}

// followKeys leaves a reference to a lost event as it is: a placeholder has that seq.
func (w *weaver) followKeys(from *entry, o object, keys ...string) object {
	for _, key := range keys {
		if e, seq := w.follow(from.source, o.count(key)); e != nil {
			o = o.with(key, seq)
		}
	}
	return o
}
