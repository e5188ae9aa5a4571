package session

// Verdict is what a log means for its owner.
type Verdict string

const (
	Sound       Verdict = "sound"
	Heals       Verdict = "heals"       // the Harness mends it unasked: no alarm
	Hidden      Verdict = "hidden"      // the Harness leaves it out of the list in silence
	Damaged     Verdict = "damaged"     // this session fails, and no other
	Blocking    Verdict = "blocking"    // the boot or the whole list fails
	Unsupported Verdict = "unsupported" // another format version, which is not damage
	NotChecked  Verdict = "not-checked" // past a limit in limits.go
)

// Problem is the stable name of a rule that a log breaks. The empty Problem is none.
type Problem string

const (
	Unreadable       Problem = "unreadable"
	FlatLayout       Problem = "flat-layout"
	WrongCompression Problem = "wrong-compression"
	BadHeaderFrame   Problem = "bad-header-frame"
	HeaderNotAlone   Problem = "header-not-alone"
	RetiredHeader    Problem = "retired-header"
	MisnamedVersion  Problem = "misnamed-version"
	Misplaced        Problem = "misplaced"
	DuplicateID      Problem = "duplicate-id"

	Empty      Problem = "empty"
	TornHeader Problem = "torn-header"
	NoHeader   Problem = "no-header"

	OtherVersion Problem = "other-version"
	TooLarge     Problem = "too-large"

	HiddenTwin       Problem = "hidden-twin"
	BadHeader        Problem = "bad-header"
	NotAFrame        Problem = "not-a-frame"
	BadFrame         Problem = "bad-frame"
	FalseTornTail    Problem = "false-torn-tail"
	TornRow          Problem = "torn-row"
	BadJSON          Problem = "bad-json"
	BadPackedRow     Problem = "bad-packed-row"
	SeqGap           Problem = "seq-gap"
	BadEvent         Problem = "bad-event"
	BadSeed          Problem = "bad-seed"
	LegacyEvent      Problem = "legacy-event"
	UnknownEvent     Problem = "unknown-event"
	BadTurnEnd       Problem = "bad-turn-end"
	BadRequestHeader Problem = "bad-request-header"
	MissingMessageID Problem = "missing-message-id"
	BadMessage       Problem = "bad-message"
	BadSurfaceOp     Problem = "bad-surface-op"
	BadSources       Problem = "bad-sources"
	BadReplace       Problem = "bad-replace"
	ResultRewritten  Problem = "result-rewritten"

	BadInboxSplice Problem = "bad-inbox-splice"
	UnpairedStep   Problem = "unpaired-step"
	ForeignChunk   Problem = "foreign-chunk"
	Unmeasurable   Problem = "unmeasurable"
	OrphanCall     Problem = "orphan-tool-call"
	OrphanResult   Problem = "orphan-tool-result"

	TornTail Problem = "torn-tail"
	OpenTurn Problem = "open-turn"
)

// Stage is the first thing that the Harness fails to do with a log. Stages are ordered as it meets them.
type Stage int

const (
	Listing Stage = iota
	Loading
	Resuming
	Compacting
	Prompting // the model API refuses the conversation
	Never
)

type rule struct {
	problem  Problem
	verdict  Verdict
	stage    Stage
	sentence string
}

var rules = [...]rule{
	{"", Sound, Never, "The log is sound."},
	{TornTail, Heals, Never, "The last write is unfinished, and the Harness will drop it."},
	{OpenTurn, Heals, Never, "The last turn is unfinished, and the Harness will close it."},

	{Unreadable, Blocking, Listing, "It cannot be read."},
	{FlatLayout, Blocking, Listing, "The log lies directly in a project folder, not in a session folder."},
	{WrongCompression, Blocking, Listing, "The file's name does not match the configured compression."},
	{BadHeaderFrame, Blocking, Listing, "The start of the file cannot be decompressed."},
	{HeaderNotAlone, Blocking, Listing, "The first frame is not exactly one header line."},
	{RetiredHeader, Blocking, Listing, "The header holds policy fields that the Harness no longer accepts."},
	{MisnamedVersion, Blocking, Listing, "The file's name and its header give different format versions."},
	{Misplaced, Blocking, Listing, "The log is not in the folder that its header names."},
	{DuplicateID, Blocking, Listing, "Another project folder holds a session with the same id."},

	{Empty, Hidden, Listing, "The file is empty."},
	{TornHeader, Hidden, Listing, "The file ends inside its header."},
	{NoHeader, Hidden, Listing, "The first line is not a session header."},

	{OtherVersion, Unsupported, Loading, "The log is in a format version that the Doctor does not read."},
	{TooLarge, NotChecked, Loading, "A row, a frame or the conversation is past the Doctor's limits."},

	{HiddenTwin, Damaged, Loading, "Another project folder holds an unlisted log with the same id."},
	{BadHeader, Damaged, Loading, "The header's project path, parent or seed length is invalid."},
	{NotAFrame, Damaged, Loading, "Other bytes stand where a compressed frame should."},
	{BadFrame, Damaged, Loading, "A frame cannot be decompressed, or fails its checksum."},
	{FalseTornTail, Damaged, Loading, "A broken frame hides intact ones, which the next resume would delete."},
	{TornRow, Damaged, Loading, "The last whole frame ends inside a row."},
	{BadJSON, Damaged, Loading, "A row is not valid JSON."},
	{BadPackedRow, Damaged, Loading, "A row of packed chunks is malformed."},
	{SeqGap, Damaged, Loading, "Events are missing, repeated or out of order."},
	{BadEvent, Damaged, Loading, "An event lacks a required field, or has one that is not allowed."},
	{BadSeed, Damaged, Loading, "The header and the events disagree on whether the session inherits a history."},
	{LegacyEvent, Damaged, Loading, "An event has an old shape that the Harness cannot upgrade."},
	{UnknownEvent, Damaged, Loading, "An event has a type that the Harness does not know."},
	{BadTurnEnd, Damaged, Loading, "The end of a turn is malformed."},
	{BadRequestHeader, Damaged, Loading, "The recorded model settings are malformed."},
	{MissingMessageID, Damaged, Loading, "A message has no id."},
	{BadMessage, Damaged, Loading, "A message has an invalid role, source or content."},
	{BadSurfaceOp, Damaged, Loading, "An event's mark of its place in the conversation is missing or invalid."},
	{BadSources, Damaged, Loading, "A message's list of source events is invalid."},
	{BadReplace, Damaged, Loading, "A compaction does not match the messages that it replaces."},
	{ResultRewritten, Damaged, Loading, "A pruned tool result changes more than its content."},

	{BadInboxSplice, Damaged, Resuming, "The queue of waiting prompts cannot be replayed, so resuming fails."},
	{UnpairedStep, Damaged, Compacting, "Steps do not pair up, so compaction fails."},
	{ForeignChunk, Damaged, Compacting, "An answer cites events that are not its own chunks, so compaction fails."},
	{Unmeasurable, Damaged, Compacting, "The tokens of a malformed event cannot be counted, so compaction fails."},
	{OrphanCall, Damaged, Prompting, "A tool call has no result, so the model refuses every prompt."},
	{OrphanResult, Damaged, Prompting, "A tool result answers no call, so the model refuses every prompt."},
}

func (p Problem) rule() rule {
	for _, r := range &rules {
		if r.problem == p {
			return r
		}
	}
	return rule{}
}

// Sentence says what is wrong in fixed English words, which never come from a log.
func (p Problem) Sentence() string { return p.rule().sentence }

func (p Problem) Verdict() Verdict { return p.rule().verdict }

func (p Problem) Stage() Stage { return p.rule().stage }
