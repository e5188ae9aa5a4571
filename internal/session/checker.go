package session

import (
	"cmp"
	"hash/maphash"

	"dsh-doctor/internal/session/jsontape"
)

// Checker follows the rows of one log and says which rule each one breaks: of loading, resuming, compacting or the model API.
type Checker struct {
	Counts
	header Header
	// bySpelling compares a pruned tool result with its original byte for byte, so ResultRewritten may be a false alarm.
	bySpelling bool

	tape, upgraded jsontape.Tape
	row            row
	rows           int
	ids            identities
	sources        []int64 // of the current row, as written
	sorted         []int64 // the same, in order

	surface surface
	turn    openTurn
	inbox   inbox
	meter   meter

	inherited bool // a log of a later format has marked the end of its seed
}

// Counts is how much conversation a log holds.
type Counts struct {
	Events  int64 // packed rows unpacked; also the seq that the next event must have
	Turns   int64
	Prompts int64 // messages that the user typed
}

// NewChecker starts at the row after a header.
func NewChecker(header Header) *Checker {
	c := new(Checker)
	c.reset(header)
	return c
}

// reset keeps the memory that every log needs.
func (c *Checker) reset(header Header) {
	*c = Checker{
		header: header, tape: c.tape, sources: c.sources, sorted: c.sorted, ids: identities{seed: maphash.MakeSeed()},
		surface: surface{nodes: append(c.surface.nodes[:0], surfaceNode{seq: -1}), toolIDs: c.surface.toolIDs[:0]},
		turn:    openTurn{turn: null, step: null, calls: map[identity]bool{}},
		inbox:   inbox{queued: map[identity]bool{}},
		meter:   meter{streams: c.meter.streams[:0], chunks: c.meter.chunks[:0], blocks: map[identity]blockState{}},
	}
}

// Row checks the next line, which has no newline. After a problem whose Stage is Loading the row is left out,
// and another may be tried in its place. UnknownEvent is the exception: that row counts.
func (c *Checker) Row(line []byte) Problem {
	c.rows++
	if problem := c.parse(line); problem != "" {
		return problem
	}
	r := &c.row
	if c.isLater() {
		return c.laterRow(r)
	}
	if r.isPacked() {
		run, ok := r.unpack()
		if !ok {
			return BadPackedRow
		}
		if run.first != c.Events {
			return SeqGap
		}
		c.Events += run.count
		return c.meter.addChunks(c.stepOf(run.turn, run.step), chunkRun{span{run.first, c.Events - 1}, c.ids.of(run.index), deltaChunk})
	}
	if seq, ok := r.seq.Int(); !ok || seq != c.Events {
		return SeqGap
	}
	problem := c.event(r)
	if problem == "" || problem == UnknownEvent || problem.Stage() > Loading {
		c.Events++
	}
	return problem
}

func (c *Checker) parse(line []byte) Problem {
	if len(line) > MaxRowBytes {
		return TooLarge
	}
	value, problem := parseRow(&c.tape, line)
	if c.row.read(value); value.Kind() == jsontape.Null {
		return BadEvent
	}
	return problem
}

func (c *Checker) event(r *row) Problem {
	if !r.isEvent() {
		return BadEvent
	}
	if r.isMessage() || r.is("steering/message") {
		return c.message(r)
	}
	if r.surfaceOp.Exists() || r.sources.Exists() {
		return BadSurfaceOp
	}
	switch string(r.kind) {
	case "assistant/chunk":
		return c.chunk(r.data)
	case "turn/start", "turn/end", "step/start", "step/end", "tool/call":
		return c.progress(r)
	case "agent/inbox/spliced":
		if c.Events >= c.header.SeedLength {
			return c.inbox.splice(r.data, &c.ids)
		}
	case "request/header":
		if problem := checkRequestHeader(r.data); problem != "" {
			return problem
		}
		return c.meter.setHeader(r.data.Get("header"))
	case "request/header-delta", "mode/set":
		return LegacyEvent
	default:
		if !r.ignorable.Exists() && !IsKnownType(string(r.kind)) {
			return UnknownEvent
		}
	}
	return ""
}

// Finish checks what only the whole log shows, after closing an open turn as the Harness does. It ends the checker's use.
// The result is empty, OpenTurn or a fault, with the number of the row at fault, counted from 1 over all calls of Row.
func (c *Checker) Finish() (Problem, int) {
	if c.inherited != c.header.Seeded {
		return BadSeed, 0
	}
	var healed Problem
	if c.turn.turn != null {
		if problem := c.closeTurn(); problem != "" {
			return problem, c.rows
		}
		healed = OpenTurn
	}
	if c.meter.incomparable {
		return Unmeasurable, c.rows
	}
	problem, row := c.surface.pairTools()
	return cmp.Or(problem, healed), row
}
