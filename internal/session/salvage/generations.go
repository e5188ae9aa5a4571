package salvage

import (
	"bytes"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/session"
)

// isLater tells a file of formats 2 to 4, whose rows are only ever kept or dropped whole.
func (s *source) isLater() bool { return s.generation > 0 }

// planGenerations plans the files of one id, of which some have a later format. Two generations cannot be merged,
// so the highest is chosen, wherever it lies. A file with nothing in it counts only in the session's own folder.
func (p *planner) planGenerations(files []*source) error {
	newest := -1
	for _, s := range files {
		belongsThere := func(other *source) bool { return other.header.fields != nil && p.homeOf(other) == filepath.Dir(s.path) }
		if s.header.fields != nil || len(s.lines) > 0 || slices.ContainsFunc(files, belongsThere) {
			newest = max(newest, s.generation)
		}
	}
	slices.SortFunc(files, byClaim)
	if newest != 0 {
		return p.planLater(files, newest)
	}
	p.notes.lose(removedRival)
	return p.planSession(slices.DeleteFunc(slices.Clone(files), (*source).isLater))
}

// planLater keeps the first file of a generation that can be mended, or a copy that goes on from it.
// It keeps none if one that cannot be mended went further, since stale history would then pass for the whole.
func (p *planner) planLater(files []*source, generation int) error {
	var best *mended
	var broken []*source
	mends := map[*source]*mended{}
	for _, s := range files {
		if s.generation != generation {
			continue
		}
		m, err := p.mend(s)
		if err != nil {
			return err
		}
		if mends[s] = m; m == nil {
			broken = append(broken, s)
		} else if best == nil || len(m.lines) > len(best.lines) && m.startsWith(best) {
			best = m
		}
	}
	if best == nil || slices.ContainsFunc(broken, best.from.endsBefore) {
		p.notes.lose(beyondRepair)
		p.plan.Sessions = append(p.plan.Sessions, files[0].id)
		p.countLost(extentOf(withOlder(files)))
		return nil
	}
	p.countLost(extentOf(files).beyond(extentOf([]*source{best.from})))
	if usable := []session.Verdict{session.Sound, session.Heals}; best.path == best.from.path && slices.Contains(usable, best.asItIs) {
		p.stay[best.path] = true
	} else {
		p.plan.Write[best.path] = best.data
		p.plan.Sessions = append(p.plan.Sessions, best.from.id)
		p.plan.Turns.add(best.turns)
		p.plan.Prompts.add(best.prompts)
		p.notes.merge(best.notes)
	}
	older := best.from.older
	for _, s := range files {
		switch m := mends[s]; {
		case m == best:
		case s.generation < generation && filepath.Dir(s.path) == filepath.Dir(best.path):
			older = slices.Concat(older, s.older, []string{s.path})
		case m == nil || !best.startsWith(m):
			p.notes.lose(removedRival)
		default:
			p.notes.add(removedCopy)
			p.notes.lossy = p.notes.lossy || m.notes.lossy && len(m.lines) == len(best.lines)
			older = slices.Concat(older, s.older)
		}
	}
	return p.carryOlder(older, best)
}

func (p *planner) countLost(gone extent) {
	p.plan.Turns.Lost += gone.turns
	p.plan.Prompts.Lost += gone.prompts
	p.notes.lossy = p.notes.lossy || gone != extent{}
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
	paths = slices.DeleteFunc(paths, func(path string) bool { return p.root.Overlooks(session.GenerationOf(path)) })
	if slices.ContainsFunc(paths, func(path string) bool { return session.GenerationOf(path) > s.generation }) {
		return nil, lang.Error("a newer log has appeared beside it; run this again")
	}
	return slices.DeleteFunc(paths, func(path string) bool { return session.GenerationOf(path) == s.generation }), err
}

// isAtHome reports whether a file lies in the folder that its header names, under whatever name for that folder.
func (p *planner) isAtHome(s *source) bool {
	beside := filepath.Join(filepath.Dir(s.path), p.root.LogName(s.generation))
	return !p.isFlat(s.path) && p.verify(beside, p.frameLines([]line{s.header})).Problem != session.Misplaced
}

// homeOf is the folder in which a file with a header belongs.
func (p *planner) homeOf(s *source) string {
	if p.isAtHome(s) {
		return filepath.Dir(s.path)
	}
	return filepath.Dir(session.PathFor(p.root, s.id, s.header.fields.text("cwd")))
}
