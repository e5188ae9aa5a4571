package salvage_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// store is a sessions root of its own.
type store struct {
	t     testing.TB
	root  session.Root
	hints salvage.Hints
}

func newStore(t testing.TB) *store {
	return &store{t: t, root: session.Root{Dir: filepath.Join(t.TempDir(), "sessions")}}
}

func (s *store) pathOf(log lab.SessionLog) string {
	return session.PathFor(s.root, log.Header.ID, log.Header.Cwd)
}

func (s *store) put(path string, data []byte) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.t, os.WriteFile(path, data, 0o600))
}

func (s *store) verify() []session.Log {
	s.t.Helper()
	logs, err := session.Verify(s.t.Context(), s.root, session.Options{KnownTypes: s.hints.KnownTypes})
	must(s.t, err)
	return logs
}

func needsRepair(log session.Log) bool {
	return log.Verdict == session.Damaged || log.Verdict == session.Blocking || log.Verdict == session.Hidden
}

// repair carries out the plan for the first log that needs one, after which none may. It is nil if none did.
func (s *store) repair() (*salvage.Plan, error) {
	s.t.Helper()
	all := s.verify()
	first := slices.IndexFunc(all, needsRepair)
	if first < 0 {
		return nil, nil
	}
	plan, err := salvage.Repair(s.root, all[first], all, s.hints)
	if err != nil {
		return nil, err
	}
	for _, path := range plan.Remove {
		must(s.t, os.Remove(path))
	}
	for path, data := range plan.Write {
		s.put(path, data)
	}
	for _, log := range s.verify() {
		if needsRepair(log) || plan.Write[log.Path] != nil && log.Verdict != session.Sound {
			return nil, fmt.Errorf("after the repair, %s has the problem %s in row %d", log.Path, log.Problem, log.Row)
		}
	}
	return plan, nil
}

func (s *store) mustRepair() *salvage.Plan {
	s.t.Helper()
	plan, err := s.repair()
	if must(s.t, err); plan == nil {
		s.t.Fatal("no log needs a repair")
	}
	return plan
}

// framesOf returns the rows of each frame that passes its checksum.
func framesOf(data []byte) (frames [][]string) {
	var reader session.Reader
	reader.Reset(bytes.NewReader(data), int64(len(data)))
	for frame := reader.NextIntact(0); frame.Problem == ""; frame = reader.NextIntact(frame.End) {
		var text []byte
		reader.Unpack(frame, func(piece []byte) bool { text = append(text, piece...); return true })
		frames = append(frames, linesOf(text))
	}
	return frames
}

func linesOf(text []byte) []string {
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func (s *store) rowsOf(data []byte) []string {
	if s.root.Plain {
		return linesOf(data)
	}
	return slices.Concat(framesOf(data)...)
}

type message struct {
	ID      string
	Content json.RawMessage
	Source  struct{ Kind string }
}

// event is what these tests read from a row.
type event struct {
	Type      string
	Seq, Time int64
	SurfaceOp any
	Data      struct {
		message
		Message      message
		Turn, Step   int
		Inserted     []message
		RemovedCount int
	}
}

func eventOf(row string) (e event) {
	_ = json.Unmarshal([]byte(row), &e) // What does not fit stays zero.
	return e
}

func (e event) isPrompt() bool { return e.Type == "user/message" && e.Data.Source.Kind == "user" }

// said lists the ids of the messages of a type, in order.
func said(rows []string, kind string) (ids []string) {
	for _, row := range rows {
		if e := eventOf(row); e.Type == kind {
			ids = append(ids, e.Data.ID+e.Data.Message.ID)
		}
	}
	return ids
}

func prompts(rows []string) (ids []string) {
	return said(slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return !eventOf(row).isPrompt() }), "user/message")
}

func rowsOf(log lab.SessionLog) []string { return slices.Concat(log.Frames...) }

func withFrames(log lab.SessionLog, frames ...[][]string) lab.SessionLog {
	log.Frames = slices.Concat(frames...)
	return log
}

// framesEnding lists the frames whose last row is of a type.
func framesEnding(log lab.SessionLog, kind string) (found []int) {
	for i, rows := range log.Frames {
		if eventOf(rows[len(rows)-1]).Type == kind {
			found = append(found, i)
		}
	}
	return found
}

// rival is a second Harness, which has read a log up to a frame and writes on from there.
type rival struct {
	last event
	rows []string
}

func rivalAfter(log lab.SessionLog, frame int) *rival {
	return &rival{last: eventOf(log.Frames[frame][len(log.Frames[frame])-1])}
}

func (r *rival) add(kind, data string) {
	r.last.Seq, r.last.Time = r.last.Seq+1, r.last.Time+1
	if strings.HasSuffix(kind, "/message") || kind == "tool/result" {
		data += `,"surfaceOp":"append"`
	}
	r.rows = append(r.rows, fmt.Sprintf(`{"type":%q,"seq":%d,"time":%d,"data":%s}`, kind, r.last.Seq, r.last.Time, data))
}

func (r *rival) here() string {
	return fmt.Sprintf(`"turn":%d,"step":%d`, r.last.Data.Turn, r.last.Data.Step)
}

// open writes what opening the session does, given the last row that it read.
func (r *rival) open(lastRow string) *rival {
	if r.last.Type == "tool/call" {
		var call struct{ Data struct{ CallID string } }
		_ = json.Unmarshal([]byte(lastRow), &call) // The generator wrote it.
		r.add("tool/result", fmt.Sprintf(`{%s,"message":{"id":"interrupted-tool-result-%[2]s","role":"user","source":{"kind":"tool","callId":%[2]q},`+
			`"content":[{"type":"tool-result","toolCallId":%[2]q,"isError":true,"content":[]}]}}`, r.here(), call.Data.CallID))
		r.add("step/end", "{"+r.here()+"}")
		r.add("turn/end", fmt.Sprintf(`{"turn":%d,"reason":{"kind":"interrupted"}}`, r.last.Data.Turn))
	}
	r.add("session/end-seed", "{}")
	return r
}

// turn writes a turn whose prompt has the id, and whose answer is the block.
func (r *rival) turn(id, block string) *rival {
	r.last.Data.Turn, r.last.Data.Step = r.last.Data.Turn+1, 1
	prompt := fmt.Sprintf(`{"id":%q,"role":"user","source":{"kind":"user"},"content":[{"type":"text","text":"from %[1]s"}]}`, id)
	r.add("agent/inbox/spliced", `{"target":"next-turn","start":0,"inserted":[`+prompt+`]}`)
	r.add("turn/start", fmt.Sprintf(`{"turn":%d}`, r.last.Data.Turn))
	r.add("agent/inbox/spliced", `{"target":"next-turn","start":0,"removedCount":1,"inserted":[]}`)
	r.add("step/start", "{"+r.here()+"}")
	r.add("user/message", prompt)
	r.add("assistant/message", fmt.Sprintf(`{%s,"message":{"id":"answer-%s","role":"assistant",`+
		`"source":{"kind":"model","provider":"deepseek-official","model":"deepseek-v4-flash"},"content":[%s]}}`, r.here(), id, block))
	r.add("step/end", "{"+r.here()+"}")
	r.add("turn/end", fmt.Sprintf(`{"turn":%d,"reason":{"kind":"completed"}}`, r.last.Data.Turn))
	return r
}

const (
	plainAnswer    = `{"type":"text","text":"好的"}`
	unansweredCall = `{"type":"tool-call","id":"call_orphan","name":"bash","arguments":"{}"}`
)

// interfere lets a rival open the session after a frame and add a turn for each id, while the first writer goes on.
func interfere(log lab.SessionLog, frame int, ids ...string) lab.SessionLog {
	r := rivalAfter(log, frame).open(log.Frames[frame][len(log.Frames[frame])-1])
	for _, id := range ids {
		r.turn(id, plainAnswer)
	}
	return withFrames(log, log.Frames[:frame+1], [][]string{r.rows}, log.Frames[frame+1:])
}

// checkForThePage holds a log to what the web UI needs beyond loading: every turn, step and prompt starts once.
func checkForThePage(rows []string) error {
	started := map[string]bool{}
	for i, row := range rows {
		e := eventOf(row)
		key := fmt.Sprint(e.Type, e.Data.Turn, "/", e.Data.Step, e.Data.ID)
		if e.Type == "turn/start" || e.Type == "step/start" || e.Type == "user/message" && e.SurfaceOp == "append" {
			if started[key] {
				return fmt.Errorf("row %d starts %s again", i, key)
			}
			started[key] = true
		}
	}
	return nil
}

// waiting counts the messages that a resumed session would run unasked.
func waiting(rows []string) (count int) {
	for _, row := range rows {
		e := eventOf(row)
		count += len(e.Data.Inserted) - e.Data.RemovedCount
	}
	return count
}

// checkWithHarness has the Harness's own code list, load and resume each log, and count its prompts.
func checkWithHarness(t *testing.T, plans map[string]*salvage.Plan) {
	t.Helper()
	var names, paths []string
	for name, plan := range plans {
		for path := range plan.Write {
			names, paths = append(names, name), append(paths, path)
		}
	}
	harness := lab.Harness(t)
	counted := map[string]int{}
	for i, answer := range lab.NewHome(t, harness).LoadSessions(harness, paths...) {
		if counted[names[i]] += int(answer.Prompts); answer.Stage != "" || answer.Healed {
			t.Errorf("%s: the Harness says %+v", names[i], answer)
		}
	}
	for name, plan := range plans {
		if counted[name] != plan.Prompts.Kept {
			t.Errorf("%s: the plan counts %d prompts, and the Harness %d", name, plan.Prompts.Kept, counted[name])
		}
	}
}
