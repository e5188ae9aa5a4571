package session

// A log past one of these limits, or with a row of more than jsontape.MaxValues values, is not checked.
// They bound the time and memory that any file can cost.
const (
	MaxRowBytes   = 16 << 20 // real rows stay under one megabyte
	MaxFrameBytes = 1 << 30  // unpacked; a fork puts its whole history in one frame
	MaxMessages   = 250_000  // also bounds tool calls and runs of chunks; a 500 MB log has about 60,000

	maxQueued       = 10_000    // prompts waiting in the inbox at once
	maxStreamWindow = 8 << 20   // for a frame too long to unpack at once; the Harness uses 2 MiB
	maxFalseStarts  = 256 << 20 // bytes tried in vain in one search for an intact frame
	maxUnknownTypes = 256
	maxTypeBytes    = 256
)
