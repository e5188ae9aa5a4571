package salvage

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dsh-doctor/internal/session"
)

const headerType = "session"

// header is the first line of a new log.
type header struct {
	session.Header
	raw []byte // the line as it was read, while it still holds
}

func (h header) bytes() []byte {
	if was, problem := session.ParseHeader(h.raw); problem == "" && was == h.Header {
		return h.raw
	}
	raw, _ := json.Marshal(h.Header) // It holds only strings and integers.
	return raw
}

// headerFor keeps what is valid in a file's header, and finds the rest elsewhere.
func (p *planner) headerFor(s *source, notes *notes) header {
	if parsed, problem := session.ParseHeader(s.header.raw); problem == "" {
		return header{parsed, s.header.raw}
	}
	found := s.header.fields
	if found == nil {
		notes.lose(rebuiltHeader)
	} else {
		notes.add(mendedHeader)
	}
	h := session.Header{
		Type: headerType, ID: s.id, CreatedAt: found.count("createdAt"), ParentSession: found.text("parentSession"),
		SeedLength: max(found.count("seedLength"), 0), DelegationDepth: max(found.count("delegationDepth"), 0),
		AgentPreset: found.text("agentPreset"),
	}
	if found.text("origin") == "subagent" || found == nil && slices.ContainsFunc(s.lines, func(l line) bool { return l.kind == "subagent/descriptor" }) {
		h.Origin, h.DelegationDepth = "subagent", max(h.DelegationDepth, 1)
	}
	var storedCwd string
	if p.hints.Identity != nil {
		if cwd, createdAt, ok := p.hints.Identity(s.id); ok {
			if storedCwd = cwd; h.CreatedAt < 0 && createdAt > 0 {
				h.CreatedAt = createdAt
			}
		}
	}
	if h.CreatedAt < 0 && len(s.lines) > 0 {
		h.CreatedAt = s.lines[0].fields.count(s.lines[0].key("time"))
	}
	h.CreatedAt = max(h.CreatedAt, 0)
	if h.Cwd = cmp.Or(usableCwd(found.text("cwd")), usableCwd(storedCwd)); h.Cwd == "" {
		h.Cwd = p.cwdOfFolder(s)
	}
	return header{Header: h}
}

// usableCwd is empty for a path that the Harness refuses on this system.
func usableCwd(cwd string) string {
	if _, problem := session.ParseHeader(header{Header: session.Header{Type: headerType, ID: "any", Cwd: cwd}}.bytes()); problem != "" {
		return ""
	}
	return cwd
}

// cwdOfFolder finds a path that gives the file's project folder its name, which cannot be reversed:
// among the other sessions, or in the log itself, whose system prompt names it.
func (p *planner) cwdOfFolder(s *source) string {
	folder := p.projectOf(s.path)
	suits := func(cwd string) bool {
		return usableCwd(cwd) != "" && p.projectOf(session.PathFor(p.root, s.id, cwd)) == folder
	}
	if i := slices.IndexFunc(p.all, func(l session.Log) bool { return suits(l.Cwd) }); i >= 0 {
		return p.all[i].Cwd
	}
	name := regexp.QuoteMeta(session.FolderID(strings.Trim(folder, "-")))
	spelling, err := regexp.Compile(`[/\\]*` + strings.ReplaceAll(name, "-", `[-/\\:]+`))
	if err != nil {
		return ""
	}
	for _, l := range s.lines {
		if l.kind != requestHeader && l.kind != userMessage && l.kind != toolCall {
			continue
		}
		for _, match := range spelling.FindAll(l.raw, 16) {
			if cwd := asText(slices.Concat([]byte{'"'}, match, []byte{'"'})); suits(cwd) {
				return cwd
			}
		}
	}
	return ""
}

// projectOf names the folder under the root that a file lies in.
func (p *planner) projectOf(path string) string {
	folder := filepath.Dir(path)
	if !p.isFlat(path) {
		folder = filepath.Dir(folder)
	}
	return filepath.Base(folder)
}
