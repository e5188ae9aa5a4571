package session

import (
	"sync"

	"dsh-doctor/internal/session/jsontape"
)

// longRow is the most that an examiner reads in its own memory.
const longRow = 128 << 10

// longRowMemory is shared by all examiners in turn, so that more cores do not multiply the cost of the longest row.
type longRowMemory struct {
	sync.Mutex
	pending         []byte
	tape            jsontape.Tape
	sources, sorted []int64
}

// makeRoom borrows the shared memory if the current row needs it for that many more bytes.
func (e *examiner) makeRoom(more int) {
	if e.borrowing || len(e.pending)+more <= longRow {
		return
	}
	e.shared.Lock()
	if e.shared.pending == nil {
		e.shared.pending = make([]byte, 0, MaxRowBytes+unpackedSize) // only the pages in use cost anything
	}
	e.shared.pending = append(e.shared.pending[:0], e.pending...)
	e.swapMemory()
}

// endRow forgets the current row, and gives back what it borrowed.
func (e *examiner) endRow() {
	if e.borrowing {
		e.swapMemory()
		e.shared.Unlock()
	}
	e.pending = e.pending[:0]
}

func (e *examiner) swapMemory() {
	own, shared := &e.checker, e.shared
	e.borrowing, e.pending, shared.pending = !e.borrowing, shared.pending, e.pending
	own.tape, shared.tape = shared.tape, own.tape
	own.sources, shared.sources = shared.sources, own.sources
	own.sorted, shared.sorted = shared.sorted, own.sorted
}
