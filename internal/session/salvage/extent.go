package salvage

import "slices"

// extent is how much of a conversation can still be read in some files, sound or not.
type extent struct{ turns, prompts int }

func (e extent) beyond(other extent) extent {
	return extent{max(e.turns-other.turns, 0), max(e.prompts-other.prompts, 0)}
}

// extentOf counts once what copies share. Generations tell one history anew, so only the fullest of them counts.
func extentOf(files []*source) (most extent) {
	for _, s := range files {
		turns, prompts := map[int64]bool{}, map[string]bool{}
		for _, peer := range files {
			if peer.generation != s.generation {
				continue
			}
			for _, l := range peer.lines {
				if l.kind == userMessage && isPrompt(l.data()) {
					prompts[l.data().text("id")] = true
				} else if l.inTurn() && !l.isChunk() {
					turns[l.data().count("turn")] = true
				}
			}
		}
		delete(turns, -1)
		most = extent{max(most.turns, len(turns)), max(most.prompts, len(prompts))}
	}
	return most
}

// withOlder adds the older generations beside the files. One that cannot be read only goes uncounted.
func withOlder(files []*source) []*source {
	all := slices.Clone(files)
	for _, s := range files {
		for _, path := range s.older {
			if older, err := glance(path); err == nil {
				all = append(all, older)
			}
		}
	}
	return all
}

// endsBefore reports whether a broken file of the same generation, or an older one beside that, shows a longer history.
func (s *source) endsBefore(broken *source) bool {
	return s.lastSeq() < broken.lastSeq() || extentOf(withOlder([]*source{broken})).beyond(extentOf([]*source{s})) != extent{}
}

func (s *source) lastSeq() int64 {
	last := int64(-1)
	for _, l := range s.lines {
		last = max(last, l.fields.count("seq"))
	}
	return last
}
