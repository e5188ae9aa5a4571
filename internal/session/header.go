package session

import (
	"math"
	"path/filepath"
	"runtime"
	"strings"

	"dsh-doctor/internal/session/jsontape"
)

// Header is the first line of a log, with its keys in the Harness's order.
type Header struct {
	Type            string `json:"type"` // always "session"
	Version         int    `json:"version"`
	ID              string `json:"id"`
	CreatedAt       int64  `json:"createdAt"` // in milliseconds
	Cwd             string `json:"cwd,omitempty"`
	ParentSession   string `json:"parentSession,omitempty"`
	SeedLength      int64  `json:"seedLength,omitempty"`
	Origin          string `json:"origin,omitempty"`
	DelegationDepth int64  `json:"delegationDepth"`
	AgentPreset     string `json:"agentPreset,omitempty"`
	Seeded          bool   `json:"-"` // later formats have this in place of SeedLength
}

// ParseHeader reads a log's first line. Unless the problem is NoHeader or TooLarge, it returns the fields that are valid.
// The header of another version has an ID only if the Harness would list it.
func ParseHeader(line []byte) (Header, Problem) {
	if len(line) > MaxRowBytes {
		return Header{}, TooLarge
	}
	row, problem := parseRow(new(jsontape.Tape), line)
	if problem == TooLarge {
		return Header{}, TooLarge
	}
	version, origin, cwd, seedLength := row.Get("version"), row.Get("origin"), row.Get("cwd"), row.Get("seedLength")
	if !row.Get("type").Is("session") || version.Kind() != jsontape.Number {
		return Header{}, NoHeader
	}
	if row.Get("id").Kind() != jsontape.String || !isCount(row.Get("createdAt")) || !isCount(row.Get("delegationDepth")) ||
		origin.Exists() && !origin.Is("subagent") || !optional(row.Get("agentPreset"), jsontape.String) {
		if version.Float() != 0 {
			return Header{}, OtherVersion
		}
		return Header{}, NoHeader
	}

	header := headerOf(row)
	switch {
	case hasRetiredFields(row):
		return header, RetiredHeader
	case header.ID == "" || cwd.Exists() && header.Cwd == "":
		return header, Misplaced
	case version.Float() != 0:
		return header, OtherVersion
	case cwd.Exists() && !isAbsolute(header.Cwd), !optional(row.Get("parentSession"), jsontape.String),
		seedLength.Exists() && !seedLength.IsInt(0):
		return header, BadHeader
	}
	return header, ""
}

func headerOf(row jsontape.Value) Header {
	text := func(key string) string { return string(row.Get(key).Text()) }
	count := func(key string) int64 { number, _ := row.Get(key).Int(); return max(number, 0) }
	return Header{
		Type: "session", Version: int(count("version")), ID: text("id"), CreatedAt: count("createdAt"), Cwd: text("cwd"),
		ParentSession: text("parentSession"), SeedLength: count("seedLength"), Origin: text("origin"),
		DelegationDepth: count("delegationDepth"), AgentPreset: text("agentPreset"),
	}
}

func hasRetiredFields(row jsontape.Value) bool {
	return row.Has("sandboxMode") || row.Has("approvalPolicy")
}

// isCount refuses -0, as the Harness does in a header and nowhere else.
func isCount(value jsontape.Value) bool { return value.IsInt(0) && !math.Signbit(value.Float()) }

func optional(value jsontape.Value, kind jsontape.Kind) bool {
	return !value.Exists() || value.Kind() == kind
}

// isAbsolute is Node's path.isAbsolute, which on Windows needs no drive.
func isAbsolute(path string) bool {
	return filepath.IsAbs(path) || runtime.GOOS == "windows" && strings.IndexAny(path, `/\`) == 0
}
