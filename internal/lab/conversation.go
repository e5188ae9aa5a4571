package lab

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"dsh-doctor/internal/session"
)

const route = `"provider":"deepseek-official","model":"deepseek-v4-flash"`

// conversation writes the events of a made-up session, in the shapes and the order of a real one.
type conversation struct {
	author
	header session.Header
	frames [][]string
	batch  []string

	size, seq, turn int
	time            int64
	step            string // the members that name the current turn and step
	announced       bool   // this run of the Harness has recorded its request header
	shown           []shownMessage
}

type shownMessage struct {
	seq, turn int
	result    string // of a tool result that can still be pruned: its data, with %s for the output
}

func newConversation(seed uint64, cwd string) *conversation {
	c := &conversation{author: author{Rand: rand.New(rand.NewPCG(seed, 1))}}
	c.chinese, c.time = c.chance(0.5), 1_790_000_000_000+c.Int64N(5e9)
	c.header = session.Header{Type: "session", ID: "session-" + c.id(), CreatedAt: c.time, Cwd: cwd}
	return c
}

func (c *conversation) write(size int) SessionLog {
	c.event("sandbox/mode", `{"mode":"workspace-write"}`)
	c.event("approval/policy", `{"policy":"ask"}`)
	c.runTurn(size)
	if c.chance(0.1) { // a fork, which starts with a copy of its parent's history in one frame
		c.header.ParentSession, c.header.SeedLength = "session-"+c.id(), int64(c.seq)
		c.frames = [][]string{slices.Concat(c.frames...)}
		c.resume()
	}
	for c.size < size {
		if c.chance(0.1) {
			c.resume()
		}
		c.runTurn(size)
	}
	return SessionLog{c.header, slices.Insert(c.frames, 0, []string{jsonOf(c.header)})}
}

func (c *conversation) row(format string, args ...any) {
	row := fmt.Sprintf(format, args...)
	c.batch, c.size = append(c.batch, row), c.size+len(row)
}

// event returns the seq that it took. Each extra is a further member of the envelope.
func (c *conversation) event(kind, data string, extra ...string) int {
	c.row(`{"type":%q,"seq":%d,"time":%d,"data":%s}`, kind, c.seq, c.time, strings.Join(append([]string{data}, extra...), ","))
	c.seq, c.time = c.seq+1, c.time+c.Int64N(20)
	return c.seq - 1
}

func (c *conversation) flush() {
	if len(c.batch) > 0 {
		c.frames, c.batch = append(c.frames, c.batch), nil
	}
}

func (c *conversation) resume() {
	c.event("session/end-seed", "{}")
	c.flush()
	c.announced = false
}

func sources(seqs ...int) string { return `"sourceEventSeqs":` + jsonOf(seqs) }

func (c *conversation) show(kind, data string, extra ...string) int {
	seq := c.event(kind, data, append(extra, `"surfaceOp":"append"`)...)
	c.shown = append(c.shown, shownMessage{seq: seq, turn: c.turn})
	return seq
}

func (c *conversation) userMessage(source string, tokens int) string {
	return fmt.Sprintf(`{"content":%s,"source":%s,"role":"user","id":%q}`, textBlocks(c.prose(tokens)), source, c.id())
}

// deliver sends a typed message through one of the inbox's queues, around whatever happens while it waits.
func (c *conversation) deliver(queue string, meanwhile func()) (message string) {
	message = c.userMessage(`{"kind":"user"}`, c.around(15))
	c.event("agent/inbox/spliced", fmt.Sprintf(`{"target":%q,"start":0,"inserted":[%s]}`, queue, message))
	meanwhile()
	c.event("agent/inbox/spliced", fmt.Sprintf(`{"target":%q,"start":0,"removedCount":1,"inserted":[]}`, queue))
	return message
}

// runTurn is shorter in a small log, so that even that has several turns and a compaction.
func (c *conversation) runTurn(size int) {
	c.turn++
	prompt := c.deliver("next-turn", func() { c.event("turn/start", fmt.Sprintf(`{"turn":%d}`, c.turn)) })
	if len(c.shown) > min(120, 4+size/20_000) && c.chance(0.5) {
		c.prune()
		c.compact()
	}
	reason := `{"kind":"completed"}`
	for step, steps := 1, c.around(min(7, 1+size/50_000)); step <= steps; step++ {
		if step > 1 && c.chance(0.05) {
			prompt = c.deliver("next-step", c.flush)
		}
		c.step = fmt.Sprintf(`"turn":%d,"step":%d`, c.turn, step)
		c.event("step/start", "{"+c.step+"}")
		if prompt != "" {
			c.ask(prompt, size)
			prompt = ""
		}
		c.flush()
		if c.size > size {
			steps = step
		}
		if step == steps && c.chance(0.06) {
			c.stream(0, "reasoning", "", c.tokens(20))
			reason = `{"kind":"aborted","reason":{"kind":"user"}}`
		} else {
			c.answer(step < steps, min(80, 5+size/5000))
		}
		c.event("step/end", "{"+c.step+"}")
	}
	c.event("turn/end", fmt.Sprintf(`{"turn":%d,"reason":%s}`, c.turn, reason))
	c.flush()
	c.time += int64(c.around(60_000))
}

func (c *conversation) ask(prompt string, size int) {
	if seq := c.show("user/message", prompt); len(c.shown) == 1 {
		c.show("user/message", c.userMessage(`{"kind":"plugin","plugin":"notes","form":"notice"}`, 30))
		c.event("session/title", fmt.Sprintf(`{"title":"Title %s","messageSeqs":[%d],"source":{"kind":"fallback"}}`, c.word(), seq))
	}
	if !c.announced {
		c.announced = true
		tool := fmt.Sprintf(`{"name":"read","description":%s,"parameters":{"type":"object"}}`, jsonOf(c.prose(20)))
		c.event("request/header", fmt.Sprintf(`{"header":{"config":{%s,"maxTokens":8000},"adapterDefaults":{"maxTokens":true},`+
			`"system":%s,"tools":[%s]},"reason":"resume"}`, route, jsonOf(c.prose(min(5000, 10+size/100))), tool))
	}
}

func (c *conversation) chunk(format string, args ...any) {
	c.event("assistant/chunk", fmt.Sprintf(`{%s,"chunk":{%s}}`, c.step, fmt.Sprintf(format, args...)))
}

// stream writes one block as packed rows, a frame for each moment's tokens, and returns the finished block.
// call is the id and name members of a tool call.
func (c *conversation) stream(index int, kind, call string, tokens []string) string {
	pieces, whole := "texts", "text"
	if call != "" {
		pieces, whole = "args", "arguments"
	}
	c.chunk(`"type":"block-start","index":%d,"blockType":%q`, index, kind)
	for burst := range slices.Chunk(tokens, 20+c.IntN(20)) {
		gaps := make([]int64, len(burst)-1)
		for i := range gaps {
			gaps[i] = c.Int64N(30) * (c.Int64N(4) / 3)
		}
		c.row(`{"type":"%s-chunks","seq0":%d,"time0":%d,"data":{%s,"index":%d,"dt":%s,%s%q:%s}}`,
			kind, c.seq, c.time, c.step, index, jsonOf(gaps), call, pieces, jsonOf(burst))
		if c.seq, c.time = c.seq+len(burst), c.time+200; len(burst) >= 20 {
			c.flush()
		}
	}
	return fmt.Sprintf(`{"type":%q,%s%q:%s}`, kind, call, whole, jsonOf(strings.Join(tokens, "")))
}

func (c *conversation) answer(callsTools bool, length int) {
	first, finish := c.seq, "stop"
	blocks := []string{c.stream(0, "reasoning", "", c.tokens(c.around(length)))}
	blocks = append(blocks, c.stream(1, "text", "", c.tokens(c.around(length/2))))
	var calls [][2]string
	for callsTools && (len(calls) == 0 || c.chance(0.2)) {
		id, arguments := "call_"+c.id(), jsonOf(map[string]string{"command": strings.Join(c.code(c.around(length/20)), "\n")})
		blocks = append(blocks, c.stream(len(blocks), "tool-call", fmt.Sprintf(`"id":%q,"name":"bash",`, id), strings.SplitAfter(arguments, " ")))
		calls, finish = append(calls, [2]string{id, arguments}), "tool-calls"
	}
	for index, block := range blocks {
		c.chunk(`"type":"block-end","index":%d,"block":%s`, index, block)
	}
	usage := fmt.Sprintf(`"usage":{"inputTokens":%d,"outputTokens":%d}`, c.around(2000), c.seq-first)
	c.chunk(`"type":"usage",%s`, usage)
	c.chunk(`"type":"finish","reason":{"kind":%q}`, finish)
	cited := make([]int, c.seq-first)
	for i := range cited {
		cited[i] = first + i
	}
	c.show("assistant/message", fmt.Sprintf(`{%s,"message":{"role":"assistant","content":[%s],"source":{"kind":"model",%s},"id":%q},%s}`,
		c.step, strings.Join(blocks, ","), route, c.id(), usage), sources(cited...))
	for _, call := range calls {
		c.runTool(call[0], call[1], length/2)
	}
}

func (c *conversation) runTool(id, arguments string, length int) {
	call := c.event("tool/call", fmt.Sprintf(`{%s,"callId":%q,"name":"bash","arguments":%s}`, c.step, id, jsonOf(arguments)))
	c.flush()
	lines, meta := c.code(c.around(length)), []map[string]any{}
	if c.chance(0.3) {
		for i, line := range lines {
			meta = append(meta, map[string]any{"number": i + 1, "text": line})
		}
	}
	data := fmt.Sprintf(`{%s,"message":{"source":{"kind":"tool","callId":%q},"content":[{"type":"tool-result","toolCallId":%[2]q,`+
		`"content":%%s,"isError":false}],"role":"user","id":%q},"meta":{"lines":%s}}`, c.step, id, c.id(), jsonOf(meta))
	c.show("tool/result", strings.Replace(data, "%s", textBlocks(strings.Join(lines, "\n")), 1), sources(call))
	if c.chance(0.3) {
		c.shown[len(c.shown)-1].result = data
	}
}

// shadow spells how a compaction event and its replacement name the messages that go.
func shadow(seqs ...int) (claim, surfaceOp string) {
	ends := fmt.Sprintf(`"start":%d,"end":%d`, seqs[0], seqs[len(seqs)-1])
	return fmt.Sprintf(`"shadowedRange":{%s},"shadowedSeqs":%s,"shadowedTokenCount":%d`, ends, jsonOf(seqs), len(seqs)),
		fmt.Sprintf(`"surfaceOp":{"op":"replace",%s}`, ends)
}

func (c *conversation) prune() {
	for i, message := range c.shown {
		if message.result != "" {
			claim, op := shadow(message.seq)
			c.event("compaction/prune", "{"+claim+"}")
			seq := c.event("tool/result", strings.Replace(message.result, "%s", textBlocks("[pruned]"), 1), sources(message.seq), op)
			c.shown[i] = shownMessage{seq: seq, turn: message.turn}
		}
	}
}

// compact puts a summary in the place of all turns but the last one.
func (c *conversation) compact() {
	var seqs []int
	for _, message := range c.shown {
		if message.turn < c.turn-1 {
			seqs = append(seqs, message.seq)
		}
	}
	if len(seqs) == 0 {
		return
	}
	claim, op := shadow(seqs...)
	id := fmt.Sprintf(`"compactionId":%q`, c.id())
	bracket := fmt.Sprintf(`{%s,"turn":%d}`, id, c.turn)
	start := c.event("compaction/start", bracket)
	summary := c.event("compaction/summary", fmt.Sprintf(`{%s,"summary":%s,%s,%s}`, id, textBlocks(c.prose(60)), claim, route))
	seq := c.event("user/message", c.userMessage(`{"kind":"plugin","plugin":"compact",`+id+"}", 60), sources(append(seqs, start, summary)...), op)
	c.event("compaction/end", bracket)
	c.shown = slices.Replace(c.shown, 0, len(seqs), shownMessage{seq: seq})
}
