package salvage

import "strings"

const (
	turnStart        = "turn/start"
	turnEnd          = "turn/end"
	stepStart        = "step/start"
	stepEnd          = "step/end"
	userMessage      = "user/message"
	assistantMessage = "assistant/message"
	assistantChunk   = "assistant/chunk"
	toolCall         = "tool/call"
	toolResult       = "tool/result"
	inboxSplice      = "agent/inbox/spliced"
	requestHeader    = "request/header"
	textChunks       = "text-chunks"
	reasoningChunks  = "reasoning-chunks"
	toolCallChunks   = "tool-call-chunks"
)

// line is one line of a log, and the means to change a part of it.
type line struct {
	kind   string
	raw    []byte // as it was read; nil once anything has changed
	fields object
}

func (l *line) set(key string, value any) {
	l.fields, l.raw = l.fields.with(key, value), nil
}

func (l *line) data() object { return l.fields.child("data") }

func (l *line) bytes() []byte {
	if l.raw != nil {
		return l.raw
	}
	return encode(l.fields)
}

func (l *line) isPacked() bool {
	return l.kind == textChunks || l.kind == reasoningChunks || l.kind == toolCallChunks
}

func (l *line) isChunk() bool { return l.kind == assistantChunk || l.isPacked() }

func (l *line) isMessage() bool {
	return l.kind == userMessage || l.kind == assistantMessage || l.kind == toolResult
}

// replaces reports whether a message takes the place of earlier ones.
func (l *line) replaces() bool { return l.isMessage() && l.fields.child("surfaceOp") != nil }

// inStep reports whether the line belongs to the step that it names.
func (l *line) inStep() bool {
	switch l.kind {
	case stepStart, stepEnd, toolCall, assistantMessage:
		return true
	case toolResult:
		return !l.replaces()
	}
	return l.isChunk()
}

func (l *line) inTurn() bool { return l.kind == turnStart || l.kind == turnEnd || l.inStep() }

// key is the name that an envelope key has in this line.
func (l *line) key(name string) string {
	if l.isPacked() {
		return name + "0"
	}
	return name
}

// place names a step. A number that is missing is -1.
type place struct{ turn, step int64 }

// A row is an event, or a packed run of events, as some writer left it.
type row struct {
	line
	seq, events, time int64
	at                place
	id                string   // of its message
	prompt            bool     // the user typed it
	calls             []string // the tool calls that it makes, starts or answers
	file, order       int
	branch            *branch
}

func (r *row) end() int64 { return r.seq + r.events }

// isCloser reports whether the Harness may have written the row merely to open the session.
func (r *row) isCloser() bool {
	switch r.kind {
	case "session/end-seed", stepEnd:
		return true
	case turnEnd:
		return r.data().child("reason").text("kind") == "interrupted"
	}
	return r.kind == toolResult && strings.HasPrefix(r.id, "interrupted-tool-result-")
}

func isPrompt(message object) bool { return message.child("source").text("kind") == "user" }
