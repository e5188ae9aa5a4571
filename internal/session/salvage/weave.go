package salvage

import "fmt"

const (
	// placeholderType stands in for a lost event, so that the rows behind it keep their seqs and their bytes.
	placeholderType = "dsh-doctor/lost"
	// maxPlaceholders bounds them in one log. Past that, gaps are closed by renumbering.
	maxPlaceholders = 20_000
	// maxAtOnce bounds the messages in a queue and the tool calls in a message, far above real numbers.
	maxAtOnce = 1000
)

// An entry is a line of the new log.
type entry struct {
	line
	seq    int64
	at     place // of a chunk
	source *row  // nil for what the repair wrote itself
}

// weaver writes a history out as a log that is valid by construction. It never changes a row.
type weaver struct {
	survey
	notes   notes
	refused map[*row]bool

	log          []*entry
	placed       map[*row]*entry
	seq, time    int64
	placeholders int64
	missing      int64 // events in the last gap
	seedLength   int64 // the header's, until the seed has ended; then where it ended
	inSeed       bool
	expansions   int64 // how many more seqs the ranges in references may stand for

	turns   turns
	calls   calls
	inbox   inbox
	surface []*entry
	shown   map[string]*row // user messages by id
	route   object
}

// weave leaves out the refused rows.
func weave(history []*row, seedLength int64, refused map[*row]bool) *weaver {
	w := &weaver{
		survey: surveyOf(history, refused), refused: refused, seedLength: seedLength, inSeed: seedLength > 0,
		placed: make(map[*row]*entry, len(history)), shown: map[string]*row{}, route: unknownRoute(), expansions: maxPlaceholders,
	}
	w.turns.ended = map[place]bool{}
	var expected int64
	for i, r := range history {
		w.expansions += 4 * r.events
		if r.seq != expected || i > 0 && r.branch != history[i-1].branch {
			w.interrupt()
		}
		if r.seq > 0 && r.branch != nil && r.branch.find(r.seq-1) == nil {
			w.notes.lossy, w.missing = true, min(r.seq-expected, maxNumber)
		}
		if expected = r.end(); w.inSeed && r.seq >= w.seedLength {
			w.endSeed()
		}
		if w.time == 0 {
			w.time = r.time
		}
		if refused[r] {
			w.drop()
			w.interrupt()
		} else if w.placed[r] == nil {
			w.take(i)
		}
	}
	return w
}

// finish closes what is open. cutShort says that the end of the log is lost.
func (w *weaver) finish(cutShort bool) {
	if cutShort {
		w.interrupt()
	}
	w.rescueQueued()
	w.closeTurn(nil)
	if w.inSeed {
		w.seedLength = w.seq
	}
}

func (w *weaver) take(index int) {
	r := w.history[index]
	switch {
	case r.kind == turnStart:
		w.openTurn(r.at.turn, r)
	case r.kind == turnEnd:
		w.closeTurn(r)
	case r.kind == stepStart:
		w.openStep(r.at, r)
	case r.kind == stepEnd:
		w.closeStep(r)
	case r.kind == inboxSplice:
		w.splice(r)
	case r.isChunk():
		w.chunk(index)
	case r.inStep():
		w.enter(index)
		w.act(index)
	case r.isMessage():
		w.approach(index)
		w.restoreInStep()
		w.say(r)
	default:
		w.restoreInStep()
		if r.kind == requestHeader {
			w.route = routeOf(r.data().child("header").child("config"), w.route)
		}
		w.followData(w.keep(r))
	}
}

// interrupt notes that events may be missing here.
func (w *weaver) interrupt() {
	w.turns.adrift, w.turns.holed = true, true
	w.inbox.doubt()
}

func (w *weaver) drop() { w.notes.lose(droppedEvents) }

// endSeed marks where the history inherited from a parent ends. The Harness replays the inbox only from there.
func (w *weaver) endSeed() {
	w.padTo(w.seedLength)
	w.seedLength, w.inSeed, w.inbox.queues = w.seq, false, [2][]*queued{}
}

func (w *weaver) padTo(seq int64) {
	missing := seq - w.seq
	if missing <= 0 || w.placeholders+missing > maxPlaceholders {
		return
	}
	w.placeholders += missing
	for range missing {
		w.write(placeholderType, object{}, filledGaps).set("ignorable", true)
	}
}

// keep appends a row, under its own seq if that is still free.
func (w *weaver) keep(r *row) *entry {
	w.padTo(r.seq)
	return w.move(r)
}

// move appends a row under the next seq.
func (w *weaver) move(r *row) *entry {
	e := &entry{line: r.line, seq: w.seq, source: r}
	if key := r.key("seq"); r.fields.count(key) != w.seq {
		e.set(key, w.seq)
		w.notes.add(renumbered)
	}
	w.log, w.placed[r] = append(w.log, e), e
	w.seq, w.time = w.seq+r.events, r.time
	return e
}

// write appends an event of the repair's own making.
func (w *weaver) write(kind string, data object, why step) *entry {
	e := &entry{line: line{kind: kind, fields: members("type", kind, "seq", w.seq, "time", w.time, "data", data)}, seq: w.seq}
	w.log = append(w.log, e)
	w.seq++
	w.notes.add(why)
	return e
}

// writeMessage is write for what the model sees.
func (w *weaver) writeMessage(kind string, data object, why step) {
	e := w.write(kind, data, why)
	e.set("surfaceOp", "append")
	w.surface = append(w.surface, e)
}

// newID is unique in the log, since an earlier repair's ids carry earlier times or other seqs.
func (w *weaver) newID() string { return fmt.Sprintf("salvaged-%d-%d", w.time, w.seq) }
