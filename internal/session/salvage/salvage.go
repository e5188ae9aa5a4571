// Package salvage plans how to rebuild damaged and misplaced session logs with the least loss. It writes no file.
//
// Every kind of damage takes one path: read whatever is certain (frames.go, lines.go), mend each row by itself
// (shape.go), reconcile the rows into one history (branches.go), weave that into a log whose turns, tool calls,
// inbox and references hold (weave.go), and give up only what the verifier still refuses (rebuild.go).
// That is for format 0. In a later format rows are only kept or dropped (later.go, generations.go).
package salvage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/session"
)

// MaxBytes is the size of the largest file that is salvaged.
const MaxBytes = 256 << 20

var (
	ErrTooLarge     = lang.Error("the log is too large to salvage: the limit is 256 MB, and 1 GB unpacked")
	ErrOtherVersion = lang.Error("the log has a format version that this Doctor cannot write")
)

// Plan says how to put right one log, and with it every file that has the same session id.
type Plan struct {
	// Remove lists the files that must leave the sessions root. A file that Write replaces is not among them.
	// The caller keeps the bytes of both.
	Remove []string
	// Write holds logs by absolute path. The verifier has found each live one sound; older generations only move with it.
	Write    map[string][]byte
	Lossless bool
	// Quarantine means that nothing could be saved, or that the file is a redundant copy. Write is then empty.
	Quarantine bool
	// Turns and Prompts count over the logs in Write. In a later format, Lost also counts what only the files set aside hold.
	Turns, Prompts Tally
	Sessions       []string // ids whose cache records are now stale
	Steps          []string // what was done, in fixed English phrases that never come from a log
}

// Tally counts what a repair kept, and what is known to be gone.
type Tally struct{ Kept, Lost int }

func (t *Tally) add(other Tally) { t.Kept, t.Lost = t.Kept+other.Kept, t.Lost+other.Lost }

// Hints is what the rest of the home knows. Either function may be nil.
type Hints struct {
	// Identity looks a session up in the Harness's stores, for when its header is lost.
	Identity func(id string) (cwd string, createdAt int64, ok bool)
	// KnownTypes reports whether a plugin makes an event type known to the Harness.
	KnownTypes func(eventType string) bool
}

type planner struct {
	root  session.Root
	all   []session.Log
	hints Hints
	plan  Plan
	notes notes
	stay  map[string]bool // files that are in order as they are
}

// Repair plans the repair of a log. all is the verdict on every log under the root.
// Files with one id get one plan, whichever of them is asked about.
func Repair(root session.Root, log session.Log, all []session.Log, hints Hints) (*Plan, error) {
	p := &planner{root: root, hints: hints, plan: Plan{Write: map[string][]byte{}}, stay: map[string]bool{}}
	p.all = slices.DeleteFunc(session.Live(root, all), func(log session.Log) bool { return root.Overlooks(log.Generation) && !p.isFlat(log.Path) })
	supersedes := func(live session.Log) bool {
		return live.Generation > log.Generation && filepath.Dir(live.Path) == filepath.Dir(log.Path) && !p.isFlat(log.Path)
	}
	if i := slices.IndexFunc(p.all, supersedes); i >= 0 {
		log = p.all[i]
	}
	sessions, err := p.gather(log)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		planFiles := p.planSession
		if slices.ContainsFunc(sessions[id], (*source).isLater) {
			planFiles = p.planGenerations
		}
		if err := planFiles(sessions[id]); err != nil {
			return nil, lang.Errorf("%s: %w", log.Path, err)
		}
	}
	plan := &p.plan
	for _, s := range slices.Concat(slices.Collect(maps.Values(sessions))...) {
		plan.Remove = append(append(plan.Remove, s.path), s.older...)
	}
	slices.Sort(plan.Remove)
	plan.Remove = slices.DeleteFunc(slices.Compact(plan.Remove), func(path string) bool { return plan.Write[path] != nil || p.stay[path] })
	plan.Quarantine = len(plan.Write) == 0 && len(plan.Remove) > 0
	plan.Lossless, plan.Steps = !p.notes.lossy, p.notes.phrases()
	return plan, nil
}

// planSession sorts the files of one id into the original, its copies, and other sessions.
func (p *planner) planSession(files []*source) error {
	slices.SortFunc(files, byClaim)
	original, copies := files[0], files[:1:1]
	for _, other := range files[1:] {
		switch {
		case sameSession(original, other):
			copies = append(copies, other)
		case other.adds(original):
			p.notes.add(separatedCopy)
			h := p.headerFor(other, &p.notes)
			h.ID = fmt.Sprintf("%s-%.4x", h.ID, sha256.Sum256(other.data))
			if err := p.planLog(h, []*source{other}); err != nil {
				return err
			}
		default:
			p.notes.add(removedCopy)
		}
	}
	if original.header.fields == nil && len(original.lines) == 0 {
		p.notes.lose(nothingLeft)
		p.plan.Sessions = append(p.plan.Sessions, original.id)
		return nil
	}
	return p.planLog(p.headerFor(original, &p.notes), copies)
}

// planLog makes one log of an original and its copies.
func (p *planner) planLog(h header, files []*source) error {
	original, path := files[0], p.pathFor(h, files)
	adding := slices.ContainsFunc(files[1:], func(s *source) bool { return s.adds(original) })
	if adding {
		p.notes.add(mergedCopy)
	} else if len(files) > 1 {
		p.notes.add(removedCopy)
	}
	if filepath.Dir(path) != filepath.Dir(original.path) {
		p.notes.add(movedLog)
	}
	asItIs := p.verify(path, original.data)
	usable := asItIs.Verdict == session.Sound || asItIs.Verdict == session.Heals
	if usable && !adding {
		p.notes.lossy = p.notes.lossy || slices.ContainsFunc(files[1:], func(s *source) bool { return s.notes.lossy })
		if files = files[:1]; path == original.path {
			p.stay[path] = true
			return nil
		}
	}
	result := rebuilt{data: original.data, turns: Tally{Kept: int(asItIs.Turns)}, prompts: Tally{Kept: int(asItIs.Prompts)}}
	if asItIs.Verdict != session.Sound || adding {
		var err error
		if result, err = p.rebuild(h, path, files); err != nil {
			return err
		}
	}
	p.plan.Write[path] = result.data
	p.plan.Turns.add(result.turns)
	p.plan.Prompts.add(result.prompts)
	p.plan.Sessions = append(p.plan.Sessions, h.ID)
	return nil
}

// pathFor prefers the spelling of a folder that is in use, where the system takes two names for one folder.
func (p *planner) pathFor(h header, files []*source) string {
	path := session.PathFor(p.root, h.ID, h.Cwd)
	empty := p.frame(h, nil)
	for _, s := range files {
		if beside := filepath.Join(filepath.Dir(s.path), filepath.Base(path)); p.verify(beside, empty).Verdict == session.Sound {
			return beside
		}
	}
	return path
}

func (p *planner) verify(path string, data []byte) session.Log {
	return session.Options{KnownTypes: p.hints.KnownTypes}.VerifyBytes(p.root, path, data)
}

func (p *planner) isKnown(eventType string) bool {
	return session.IsKnownType(eventType) || p.hints.KnownTypes != nil && p.hints.KnownTypes(eventType)
}
