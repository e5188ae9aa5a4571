package session

import (
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

// parseLaterHeader reads the first line of a log whose name claims a later format.
func parseLaterHeader(line []byte, generation int) (Header, Problem) {
	row, problem := parseRow(new(jsontape.Tape), line)
	if problem == TooLarge {
		return Header{}, TooLarge
	}
	header := headerOf(row)
	origin, seeded := row.Get("origin"), row.Get("isSeeded").Kind()
	switch {
	case hasRetiredFields(row):
		return header, RetiredHeader
	case isCount(row.Get("version")) && header.Version != generation:
		return header, MisnamedVersion
	case !row.HasOnly("type", "version", "id", "createdAt", "isSeeded", "delegationDepth", "cwd", "parentSession", "origin", "agentPreset"),
		!row.Get("type").Is("session"), header.Version != generation, row.Get("id").Kind() != jsontape.String,
		!isCount(row.Get("createdAt")), !isCount(row.Get("delegationDepth")), seeded != jsontape.True && seeded != jsontape.False,
		row.Has("cwd") && !isAbsolute(header.Cwd),
		!optional(row.Get("parentSession"), jsontape.String), !optional(row.Get("agentPreset"), jsontape.String),
		origin.Exists() && !origin.Is("subagent") && (generation < 4 || !origin.Is("side")):
		return Header{}, NoHeader
	case header.ID == "":
		return header, Misplaced
	}
	header.Seeded = seeded == jsontape.True
	return header, ""
}

func (c *Checker) isLater() bool { return c.header.Version >= firstLater }

// laterRow checks only the envelope. What an event of a later format may hold changes from release to release.
func (c *Checker) laterRow(r *row) Problem {
	if !r.isEvent() || r.is("session/end-seed") && r.data.Kind() != jsontape.Object {
		return BadEvent
	}
	if seq, ok := r.seq.Int(); !ok || seq != c.Events {
		return SeqGap
	}
	if !optional(r.sources, jsontape.Array) || !c.validSourceRanges(r.sources) {
		return BadSources
	}
	c.Events++
	switch {
	case r.is("turn/start"):
		c.Turns++
	case r.is("user/message") && r.data.Get("source").Get("kind").Is("user"):
		c.Prompts++
	case r.is("session/end-seed") && r.data.Get("inherited").Kind() == jsontape.True:
		c.inherited = true
	}
	return ""
}

// validSourceRanges accepts distinct earlier seqs in any order, or in rising order if some are [first, last] pairs.
func (c *Checker) validSourceRanges(sources jsontape.Value) bool {
	c.sorted = c.sorted[:0]
	paired, rising, previous := false, true, int64(-1)
	for item := range sources.Items() {
		ends := [2]jsontape.Value{item, item}
		if item.Kind() == jsontape.Array {
			count := 0
			for end := range item.Items() {
				ends[count%2], count = end, count+1
			}
			if paired = true; count != len(ends) {
				return false
			}
		}
		first, _ := ends[0].Int()
		last, _ := ends[1].Int()
		if !isCount(ends[0]) || !isCount(ends[1]) || first > last || last >= c.Events {
			return false
		}
		rising, previous, c.sorted = rising && first > previous, last, append(c.sorted, first)
	}
	if rising || paired {
		return rising
	}
	slices.Sort(c.sorted)
	return len(slices.Compact(c.sorted)) == len(c.sorted)
}

// laterRow drops a bad row with all that follows, where that is forgiven, until the end of a turn shows that it mattered.
func (e *examiner) laterRow(line []byte) {
	var problem Problem
	if e.dropped.problem != "" {
		problem = e.checker.parse(line)
	} else if problem = e.checker.Row(line); problem != "" {
		e.dropped = e.here(problem)
	}
	if problem == TooLarge {
		e.note(e.here(TooLarge))
	} else if !e.forgiving || e.checker.row.is("turn/end") {
		e.note(e.dropped)
	}
}
