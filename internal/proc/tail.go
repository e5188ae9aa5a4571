package proc

import (
	"bytes"
	"sync"

	"dsh-doctor/internal/lang"
)

const (
	headSize = 64 << 10
	tailSize = 256 << 10
)

// Tail keeps the first 64 KiB and the last 256 KiB written to it.
// Its zero value is ready, and safe for concurrent use.
type Tail struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += int64(len(p))
	room := min(len(p), headSize-len(t.head))
	t.head = append(t.head, p[:room]...)
	t.tail = last(append(t.tail, last(p[room:])...))
	return len(p), nil
}

func last(p []byte) []byte {
	return p[max(0, len(p)-tailSize):]
}

// String returns what was kept. A gap is named and takes whole lines,
// because half a secret would slip past redaction.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.total <= headSize+tailSize {
		return string(t.head) + string(t.tail)
	}
	head := t.head[:bytes.LastIndexByte(t.head, '\n')+1]
	_, tail, _ := bytes.Cut(t.tail, []byte("\n"))
	return lang.Sprintf("%s[%d bytes left out]\n%s", head, t.total-int64(len(head)+len(tail)), tail)
}
