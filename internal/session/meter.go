package session

import (
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

// meter follows the Harness's token meter, without which it cannot compact.
type meter struct {
	step      stepID
	inStep    bool
	hasHeader bool
	// The meter compares the last request header with that of the last answer, which fails if its tools are no list.
	textTools, incomparable bool

	streams []stream   // of the whole log
	chunks  []chunkRun // of this step
	blocks  map[identity]blockState
}

type stepID struct{ turn, step identity }

func (c *Checker) stepOf(turn, step jsontape.Value) stepID {
	return stepID{c.ids.of(turn), c.ids.of(step)}
}

// span is a range of seqs, both ends included.
type span struct{ first, last int64 }

func (s span) compare(seq int64) int {
	switch {
	case s.last < seq:
		return -1
	case s.first > seq:
		return 1
	}
	return 0
}

// stream is consecutive chunks of one step.
type stream struct {
	span
	step stepID
}

// chunkRun is consecutive chunks that do the same to one block of an answer.
type chunkRun struct {
	span
	block  identity
	effect chunkEffect
}

type chunkEffect uint8

const (
	idleChunk         chunkEffect = iota
	deltaChunk                    // opens a block, if need be, that can stay without an end
	foreignStartChunk             // opens one that cannot
	endChunk
	unmeasurableEndChunk
	brokenChunk
)

type blockState uint8

const (
	blockOpen blockState = iota + 1
	blockNeedsEnd
	blockEnded
)

func (m *meter) startStep(step stepID) Problem {
	nested := m.inStep
	m.step, m.inStep, m.chunks = step, true, m.chunks[:0]
	if nested {
		return UnpairedStep
	}
	return ""
}

func (m *meter) endStep(step stepID) Problem {
	paired := m.inStep && m.step == step
	if m.inStep = false; !paired {
		return UnpairedStep
	}
	return ""
}

func (m *meter) setHeader(header jsontape.Value) Problem {
	m.hasHeader, m.textTools, m.incomparable = true, header.Get("tools").IsText(), false
	if header.Get("system").Kind() == jsontape.Null || header.Get("tools").Kind() == jsontape.Null {
		return Unmeasurable
	}
	return ""
}

func (c *Checker) chunk(data jsontape.Value) Problem {
	chunk := data.Get("chunk")
	run := chunkRun{span{c.Events, c.Events}, c.ids.of(chunk.Get("index")), effectOf(chunk)}
	return c.meter.addChunks(c.stepOf(data.Get("turn"), data.Get("step")), run)
}

func effectOf(chunk jsontape.Value) chunkEffect {
	switch string(chunk.Get("type").Text()) {
	case "text-delta", "reasoning-delta", "tool-call-delta":
		return deltaChunk
	case "block-start":
		if kind := chunk.Get("blockType"); kind.Is("text") || kind.Is("reasoning") || kind.Is("tool-call") {
			return deltaChunk
		}
		return foreignStartChunk
	case "block-end":
		switch block := chunk.Get("block"); {
		case block.Nullish():
			return brokenChunk
		case !block.Truthy():
			return foreignStartChunk
		case !measurableBlock(block, 0):
			return unmeasurableEndChunk
		}
		return endChunk
	case "finish":
		if chunk.Get("replayState").Get("blocks").Kind() == jsontape.Null {
			return brokenChunk
		}
		return idleChunk
	case "usage":
		return idleChunk
	}
	return brokenChunk
}

func (m *meter) addChunks(step stepID, run chunkRun) Problem {
	n := len(m.streams) - 1
	continues := n >= 0 && m.streams[n].last+1 == run.first && m.streams[n].step == step
	if continues {
		m.streams[n].last = run.last
	} else {
		m.streams = append(m.streams, stream{run.span, step})
	}
	if n = len(m.chunks) - 1; continues && n >= 0 && m.chunks[n].block == run.block && m.chunks[n].effect == run.effect {
		m.chunks[n].last = run.last
	} else {
		m.chunks = append(m.chunks, run)
	}
	if len(m.streams)+len(m.chunks) > MaxMessages {
		return TooLarge
	}
	return ""
}

// answer checks an assistant message. Only one with a usage makes the meter rebuild it from the chunks that it cites.
func (m *meter) answer(step stepID, usage jsontape.Value, sources []int64) Problem {
	m.incomparable = m.textTools
	switch {
	case !m.inStep || m.step != step:
		return UnpairedStep
	case !usage.Exists() || !m.hasHeader:
		return ""
	case usage.Nullish():
		return Unmeasurable
	}
	m.blocks = emptied(m.blocks)
	done := span{-1, -1}
	for _, seq := range sources {
		if done.compare(seq) == 0 {
			continue
		}
		at, found := slices.BinarySearchFunc(m.streams, seq, stream.compare)
		if !found || m.streams[at].step != step {
			return ForeignChunk
		}
		if at, found = slices.BinarySearchFunc(m.chunks, seq, chunkRun.compare); found {
			if done = m.chunks[at].span; !m.assemble(m.chunks[at]) {
				return Unmeasurable
			}
		}
	}
	for _, state := range m.blocks {
		if state == blockNeedsEnd {
			return Unmeasurable
		}
	}
	return ""
}

func (m *meter) assemble(run chunkRun) bool {
	switch state := m.blocks[run.block]; {
	case run.effect == brokenChunk, run.effect == unmeasurableEndChunk && state != blockEnded:
		return false
	case run.effect == endChunk:
		m.blocks[run.block] = blockEnded
	case run.effect == deltaChunk && state == 0:
		m.blocks[run.block] = blockOpen
	case run.effect == foreignStartChunk && state == 0:
		m.blocks[run.block] = blockNeedsEnd
	}
	return true
}

// measurable reports whether the meter can count the tokens of a list of blocks.
func measurable(blocks jsontape.Value, depth int) bool {
	const deepest = 10_000 // Node's stack is full before this
	for block := range blocks.Items() {
		if depth > deepest || !measurableBlock(block, depth) {
			return false
		}
	}
	return isIterable(blocks)
}

func measurableBlock(block jsontape.Value, depth int) bool {
	switch string(block.Get("type").Text()) {
	case "text", "reasoning":
		return !block.Get("text").Nullish()
	case "tool-call":
		return !block.Get("name").Nullish() && !block.Get("arguments").Nullish()
	case "tool-result":
		return measurable(block.Get("content"), depth+1)
	}
	return !block.Nullish()
}
