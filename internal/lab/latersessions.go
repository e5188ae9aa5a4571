package lab

import (
	"fmt"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/session"
)

// LaterLog is a log of formats 2 to 4. Its header, envelopes and frames are true to the format; its events are a sample.
type LaterLog struct{ SessionLog }

// NewLaterLog makes up three to six whole turns. A seed gives the same session in every generation.
func NewLaterLog(seed uint64, generation int, cwd string) LaterLog {
	c := newConversation(seed, cwd)
	c.header.Version, c.header.Seeded = generation, c.chance(0.2)
	for turns := 3 + c.IntN(4); c.turn < turns; {
		c.runLaterTurn()
		if c.header.Seeded && c.turn == 1 {
			c.header.ParentSession = "session-" + c.id()
			c.event("session/end-seed", `{"inherited":true}`)
			c.frames, c.batch = [][]string{append(slices.Concat(c.frames...), c.batch...)}, nil
		}
	}
	header := jsonOf(struct {
		session.Header
		IsSeeded bool `json:"isSeeded"`
	}{c.header, c.header.Seeded})
	return LaterLog{SessionLog{c.header, slices.Insert(c.frames, 0, []string{header})}}
}

func (c *conversation) runLaterTurn() {
	c.turn++
	step := fmt.Sprintf(`"turn":%d,"step":1`, c.turn)
	first := c.event("turn/start", fmt.Sprintf(`{"turn":%d}`, c.turn))
	c.show("user/message", c.userMessage(`{"kind":"user"}`, c.around(15)))
	last := c.event("step/start", "{"+step+"}")
	c.flush()
	text := c.prose(c.around(30))
	message := fmt.Sprintf(`{"id":%q,"role":"assistant","content":%s,"source":{"kind":"model",%s}}`, c.id(), textBlocks(text), route)
	stream := fmt.Sprintf(`[{"type":"text-chunks","time0":%d,"index":0,"dt":[],"texts":[%s]}]`, c.time, jsonOf(text))
	c.show("assistant/message", fmt.Sprintf(`{%s,"message":%s,"stream":%s}`, step, message, stream))
	c.event("lab/note", "{}", `"ignorable":true`, fmt.Sprintf(`"sourceEventSeqs":[[%d,%d]]`, first, last))
	c.flush()
	c.event("step/end", "{"+step+"}")
	c.event("turn/end", fmt.Sprintf(`{"turn":%d,"reason":{"kind":"completed"}}`, c.turn))
	c.flush()
}

// Name is the file's name under the default compression.
func (l LaterLog) Name() string { return session.Root{}.LogName(l.Header.Version) }

// Path is where the Harness keeps the log.
func (l LaterLog) Path(root session.Root) string {
	return filepath.Join(filepath.Dir(session.PathFor(root, l.Header.ID, l.Header.Cwd)), root.LogName(l.Header.Version))
}
