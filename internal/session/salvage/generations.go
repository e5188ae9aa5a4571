package salvage

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/session"
)

// isLater tells a file of formats 2 to 4, whose rows are only ever kept or dropped whole.
func (s *source) isLater() bool { return s.generation > 0 }

// planGenerations plans the files of one id, of which some have a later format. Two generations cannot be merged,
// so one is chosen, and every file of the others is set aside.
func (p *planner) planGenerations(files []*source) error {
	weight := func(s *source) int {
		switch {
		case s.header.fields != nil && p.isAtHome(s):
			return 2
		case s.header.fields != nil || len(s.lines) > 0:
			return 1
		}
		return 0
	}
	slices.SortFunc(files, func(a, b *source) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(b.generation, a.generation), byClaim(a, b))
	})
	chosen := slices.DeleteFunc(slices.Clone(files), func(s *source) bool { return s.generation != files[0].generation })
	if len(chosen) < len(files) {
		p.notes.lose(removedRival)
	}
	if !files[0].isLater() {
		return p.planSession(chosen)
	}
	return p.planLater(chosen)
}

// planLater keeps the first file that can be mended, or a copy that goes on from it.
func (p *planner) planLater(files []*source) error {
	var best *mended
	all := make([]*mended, len(files))
	for i, s := range files {
		var err error
		if all[i], err = p.mend(s); err != nil {
			return err
		}
		if m := all[i]; m != nil && (best == nil || len(m.lines) > len(best.lines) && m.startsWith(best)) {
			best = m
		}
	}
	if best == nil {
		p.notes.lose(beyondRepair)
		p.plan.Sessions = append(p.plan.Sessions, files[0].id)
		return nil
	}
	older := best.from.older
	for _, m := range all {
		switch {
		case m == best:
		case m == nil || !best.startsWith(m):
			p.notes.lose(removedRival)
		default:
			p.notes.add(removedCopy)
			p.notes.lossy = p.notes.lossy || m.notes.lossy && len(m.lines) == len(best.lines)
			older = slices.Concat(older, m.from.older)
		}
	}
	if usable := []session.Verdict{session.Sound, session.Heals}; best.path == best.from.path && slices.Contains(usable, best.asItIs) {
		p.stay[best.path] = true
	} else {
		p.plan.Write[best.path] = best.data
		p.plan.Sessions = append(p.plan.Sessions, best.from.id)
		p.plan.Turns.add(best.turns)
		p.plan.Prompts.add(best.prompts)
		p.notes.merge(best.notes)
	}
	return p.carryOlder(older, best)
}

// carryOlder keeps one file of each older generation beside the live log, under the name that suits the compression.
func (p *planner) carryOlder(paths []string, live *mended) error {
	for _, path := range paths {
		target := filepath.Join(filepath.Dir(live.path), p.root.LogName(session.GenerationOf(path)))
		if path == target {
			p.stay[path] = true
			continue
		}
		data, err := p.storedAs(path, target)
		present := p.plan.Write[target]
		if err == nil && slices.Contains(paths, target) {
			present, err = readLog(target)
		}
		if err != nil {
			return err
		}
		switch id := p.verify(target, data).ID; {
		case bytes.Equal(data, present):
		case present != nil || id != "" && id != live.from.id:
			p.notes.lose(removedRival)
		default:
			p.plan.Write[target] = data
		}
	}
	return nil
}

// storedAs is a file's content in the compression that another name calls for.
func (p *planner) storedAs(path, target string) ([]byte, error) {
	data, err := readLog(path)
	if err != nil || filepath.Base(path) == filepath.Base(target) {
		return data, err
	}
	found, err := examine(data)
	if err != nil {
		return nil, err
	}
	p.notes.merge(found.notes)
	p.notes.add(reframed)
	return p.frameLines(found.lines), nil
}

// olderThan lists the generations that a log keeps from being live.
func (p *planner) olderThan(s *source) ([]string, error) {
	if !s.isLater() || p.isFlat(s.path) {
		return nil, nil
	}
	paths, err := session.LogsIn(filepath.Dir(s.path))
	if slices.ContainsFunc(paths, func(path string) bool { return session.GenerationOf(path) > s.generation }) {
		return nil, errors.New("a newer log has appeared beside it; run this again")
	}
	return slices.DeleteFunc(paths, func(path string) bool { return session.GenerationOf(path) == s.generation }), err
}

// isAtHome reports whether a file lies in the folder that its header names, under whatever name for that folder.
func (p *planner) isAtHome(s *source) bool {
	beside := filepath.Join(filepath.Dir(s.path), p.root.LogName(s.generation))
	return !p.isFlat(s.path) && p.verify(beside, p.frameLines([]line{s.header})).Problem != session.Misplaced
}
