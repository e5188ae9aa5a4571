package salvage

// A step is one kind of thing that a repair can do. A plan lists its steps in this order.
type step uint

const (
	movedLog step = iota
	removedCopy
	mergedCopy
	separatedCopy
	removedRival
	beyondRepair
	nothingLeft
	reframed
	correctedBit
	skippedBytes
	rebuiltHeader
	mendedHeader
	droppedRepeats
	reordered
	droppedClosers
	keptBranches
	filledGaps
	renumbered
	markedIgnorable
	mendedEvents
	mendedReferences
	pairedSteps
	answeredCalls
	refitInbox
	restoredPrompts
	restoredAnswers
	droppedEvents
)

var phrases = [...]string{
	movedLog:         "moved the log to where the Harness looks for it",
	removedCopy:      "set aside a copy that holds nothing new",
	mergedCopy:       "merged in what only a copy held",
	separatedCopy:    "gave a new id to a different session with the same id",
	removedRival:     "set aside another log of this session that cannot be merged",
	beyondRepair:     "set aside every generation of a log whose format the Doctor cannot rebuild",
	nothingLeft:      "set aside a file with nothing readable in it",
	reframed:         "wrote the log again in the Harness's format",
	correctedBit:     "corrected a flipped bit, as confirmed by the checksum",
	skippedBytes:     "skipped unreadable bytes",
	rebuiltHeader:    "rebuilt the lost header",
	mendedHeader:     "mended the header",
	droppedRepeats:   "dropped events that were written twice",
	reordered:        "put events back in order",
	droppedClosers:   "dropped the closing events of a second writer",
	keptBranches:     "kept the turns of every writer",
	filledGaps:       "put placeholders where events are missing",
	renumbered:       "renumbered events",
	markedIgnorable:  "marked events of unknown types as ignorable",
	mendedEvents:     "mended malformed events",
	mendedReferences: "mended references between events",
	pairedSteps:      "opened and closed unfinished turns and steps",
	answeredCalls:    "gave unanswered tool calls an error result",
	refitInbox:       "refitted the queue of prompts",
	restoredPrompts:  "restored prompts from the queue",
	restoredAnswers:  "restored answers from their streamed parts",
	droppedEvents:    "dropped events that could not be mended",
}

// notes records what a repair did, and whether anything was lost.
type notes struct {
	steps uint64
	lossy bool
}

func (n *notes) add(s step) { n.steps |= 1 << s }

func (n *notes) lose(s step) {
	n.add(s)
	n.lossy = true
}

func (n *notes) merge(other notes) {
	n.steps |= other.steps
	n.lossy = n.lossy || other.lossy
}

func (n *notes) phrases() (done []string) {
	for s, phrase := range phrases {
		if n.steps&(1<<s) != 0 {
			done = append(done, phrase)
		}
	}
	return done
}
