package session

import (
	"errors"

	"dsh-doctor/internal/session/jsontape"
)

// row is the envelope of one event, or of a packed run of chunks.
type row struct {
	kind                                           []byte
	seq, time, data, surfaceOp, sources, ignorable jsontape.Value
	seq0, time0                                    jsontape.Value
	named                                          bool // its type is a string
	strayKey                                       bool
}

func parseRow(tape *jsontape.Tape, line []byte) (jsontape.Value, Problem) {
	value, err := tape.Parse(line)
	switch {
	case err == nil:
		return value, ""
	case errors.Is(err, jsontape.ErrTooMany):
		return value, TooLarge
	}
	return value, BadJSON
}

func (r *row) read(object jsontape.Value) {
	*r = row{}
	for key, value := range object.Members() {
		switch string(key) {
		case "type":
			r.kind, r.named = value.Text(), value.Kind() == jsontape.String
		case "seq":
			r.seq = value
		case "time":
			r.time = value
		case "data":
			r.data = value
		case "surfaceOp":
			r.surfaceOp = value
		case "sourceEventSeqs":
			r.sources = value
		case "ignorable":
			r.ignorable = value
		case "seq0":
			r.seq0 = value
		case "time0":
			r.time0 = value
		default:
			r.strayKey = true
		}
	}
}

func (r *row) is(eventType string) bool { return string(r.kind) == eventType }

func (r *row) isPacked() bool {
	return r.is("text-chunks") || r.is("reasoning-chunks") || r.is("tool-call-chunks")
}

func (r *row) isMessage() bool {
	return r.is("user/message") || r.is("assistant/message") || r.is("tool/result")
}

func (r *row) isEvent() bool {
	return r.named && !r.strayKey && !r.seq0.Exists() && !r.time0.Exists() && r.time.IsInt(-jsontape.MaxSafeInteger) &&
		r.data.Exists() && optional(r.ignorable, jsontape.True)
}

// packedRun is what a packed row stands for.
type packedRun struct {
	first, count      int64
	turn, step, index jsontape.Value
}

// unpack checks the whole shape of a packed row.
func (r *row) unpack() (run packedRun, ok bool) {
	var gaps, pieces, id, name jsontape.Value
	isCall := r.is("tool-call-chunks")
	for key, value := range r.data.Members() {
		switch {
		case string(key) == "turn":
			run.turn = value
		case string(key) == "step":
			run.step = value
		case string(key) == "index":
			run.index = value
		case string(key) == "dt":
			gaps = value
		case !isCall && string(key) == "texts", isCall && string(key) == "args":
			pieces = value
		case isCall && string(key) == "id":
			id = value
		case isCall && string(key) == "name":
			name = value
		default:
			return run, false
		}
	}
	for piece := range pieces.Items() {
		if run.count++; piece.Kind() != jsontape.String {
			return run, false
		}
	}
	time, ok := r.time0.Int()
	timed := int64(1)
	for gap := range gaps.Items() {
		length, isInt := gap.Int()
		if time, timed = time+length, timed+1; !isInt || max(time, -time) > jsontape.MaxSafeInteger {
			return run, false
		}
	}
	run.first, _ = r.seq0.Int()
	return run, ok && timed == run.count && gaps.Kind() == jsontape.Array &&
		r.seq0.IsInt(0) && run.first+run.count-1 <= jsontape.MaxSafeInteger &&
		run.turn.Kind() == jsontape.Number && run.step.Kind() == jsontape.Number && run.index.Kind() == jsontape.Number &&
		(!isCall || id.Kind() == jsontape.String) && optional(name, jsontape.String) &&
		!r.strayKey && !r.seq.Exists() && !r.time.Exists() && !r.surfaceOp.Exists() && !r.sources.Exists() && !r.ignorable.Exists()
}
