package salvage

import (
	"github.com/klauspost/compress/zstd"

	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/session"
)

// maxRounds is how often the verifier's refusals are met one kind at a time. After that only the prompts are kept.
const maxRounds = 32

type rebuilt struct {
	data           []byte
	turns, prompts Tally
}

// rebuild makes a sound log of all that the files hold.
func (p *planner) rebuild(h header, path string, files []*source) (rebuilt, error) {
	history, cutShort := p.historyOf(h, files)
	seedLength := h.SeedLength
	refused, simplified := map[*row]bool{}, map[*row]bool{}
	for round := 0; ; round++ {
		w := weave(history, seedLength, refused)
		w.finish(cutShort)
		h.SeedLength = w.seedLength
		problem, culprits := p.refusals(h, w.log)
		if problem == "" {
			data := p.frame(h, w.log)
			if problem = p.verify(path, data).Problem; problem == "" {
				p.notes.merge(w.notes)
				return rebuilt{data, w.turns.count, w.turns.prompts}, nil
			}
		}
		if problem == session.TooLarge || round > maxRounds+2 {
			return rebuilt{}, lang.Errorf("the log cannot be rebuilt: %s", problem.Sentence())
		}
		for _, r := range culprits {
			if refused[r] = simplified[r] || !simplify(r); !refused[r] {
				simplified[r] = true
				p.notes.lose(mendedEvents)
			}
		}
		if len(culprits) == 0 || round == maxRounds {
			round = max(round, maxRounds)
			for _, r := range history {
				refused[r] = refused[r] || !r.prompt && r.kind != turnStart
			}
		}
	}
}

func (p *planner) historyOf(h header, files []*source) (history []*row, cutShort bool) {
	p.notes.add(reframed)
	for file, s := range files {
		shaper := newShaper(h.ID, p.isKnown, &p.notes)
		for _, l := range s.lines {
			if r := shaper.row(l); r != nil {
				r.file, r.order = file, len(history)
				history = append(history, r)
			}
		}
		p.notes.merge(s.notes)
		cutShort = cutShort || s.cutShort
	}
	return reconcile(history, &p.notes), cutShort
}

// refusals returns the verifier's first objection, and every row that it has the same objection to.
// Other objections may only follow from these, so they wait for the next round.
func (p *planner) refusals(h header, log []*entry) (first session.Problem, culprits []*row) {
	blame := func(problem session.Problem, e *entry) {
		if first == "" {
			first = problem
		}
		if problem == first && e.source != nil {
			culprits = append(culprits, e.source)
		}
	}
	checker := session.NewChecker(h.Header)
	for _, e := range log {
		for checker.Events < e.seq {
			if checker.Row(encode(members("type", placeholderType, "seq", checker.Events, "time", 0, "data", object{}, "ignorable", true))) != "" {
				return first, culprits
			}
		}
		if problem := checker.Row(e.bytes()); problem != "" && (problem != session.UnknownEvent || !p.isKnown(e.kind)) {
			blame(problem, e)
		}
	}
	if first == "" {
		if problem, number := checker.Finish(); problem != "" {
			blame(problem, log[max(number, 1)-1])
		}
	}
	return first, culprits
}

// simplify cuts a refused row down to what matters in it, if there is such a part.
func simplify(r *row) bool {
	data := r.data()
	switch r.kind {
	case turnStart:
		data = data.only("turn")
	case turnEnd:
		data = data.only("turn").with("reason", members("kind", "interrupted"))
	case assistantMessage:
		data = data.only("turn", "step", "message")
	case requestHeader:
		request := data.child("header")
		request = request.only("system", "tools").with("config", request.child("config").only("provider", "model"))
		data = members("header", request, "reason", "change")
	default:
		return false
	}
	r.set("data", data)
	return true
}

func (p *planner) frame(h header, log []*entry) []byte {
	lines := append(make([]line, 0, len(log)+1), line{raw: h.bytes()})
	for _, e := range log {
		lines = append(lines, line{kind: e.kind, raw: e.bytes()})
	}
	return p.frameLines(lines)
}

// frameLines writes a log as the Harness does: the header in a frame of its own, then whole rows in checksummed frames.
// A frame ends with its step, so that later damage stays small.
func (p *planner) frameLines(lines []line) (out []byte) {
	const longestBatch = 64 << 10
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2<<20), zstd.WithSingleSegment(false)) // Only bad options fail.
	var batch []byte
	add := func(line []byte, last bool) {
		if batch = append(append(batch, line...), '\n'); !last && len(batch) < longestBatch {
			return
		}
		if p.root.Plain {
			out = append(out, batch...)
		} else {
			out = encoder.EncodeAll(batch, out)
		}
		batch = batch[:0]
	}
	for i, l := range lines {
		add(l.raw, i == 0 || l.kind == stepEnd || i == len(lines)-1)
	}
	return out
}
