package salvage

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/session"
)

// A source is a file that holds all or part of a session.
type source struct {
	*findings
	log    session.Log
	path   string
	data   []byte
	id     string
	header line // zero if it is lost

	generation int
	older      []string // the lower generations in its folder, which share its fate
}

func (p *planner) isFlat(path string) bool {
	return filepath.Dir(filepath.Dir(path)) == filepath.Clean(p.root.Dir)
}

// idByName is the session that a file's place claims for it.
func (p *planner) idByName(path string) string {
	if p.isFlat(path) {
		return cmp.Or(session.FolderID(strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zstd"), ".jsonl")), headerType)
	}
	return session.FolderID(filepath.Base(filepath.Dir(path)))
}

func readLog(path string) ([]byte, error) {
	data, err := disk.Read(path, MaxBytes)
	if errors.Is(err, disk.ErrTooLarge) {
		return nil, ErrTooLarge
	}
	return data, err
}

func (p *planner) read(log session.Log) (*source, error) {
	if log.Verdict == session.Unsupported {
		return nil, ErrOtherVersion
	}
	data, err := readLog(log.Path)
	if err != nil {
		return nil, err
	}
	s := &source{log: log, path: log.Path, data: data}
	if s.findings, err = examine(data); err != nil {
		return nil, err
	}
	isHeader := func(l line) bool { return l.kind == headerType && !l.fields.has("seq") }
	if i := slices.IndexFunc(s.lines, isHeader); i >= 0 {
		s.header = s.lines[i]
		s.lines = slices.DeleteFunc(s.lines, isHeader)
	}
	version := int(max(s.header.fields.count("version"), 0))
	if s.generation = max(session.GenerationOf(s.path), 0); p.isFlat(s.path) && s.header.fields != nil {
		s.generation = version
	}
	if max(version, s.generation) > 0 && !p.root.ReadsLater(s.generation) {
		return nil, ErrOtherVersion
	}
	if s.older, err = p.olderThan(s); err != nil {
		return nil, err
	}
	s.id = cmp.Or(s.header.fields.text("id"), p.idByName(log.Path))
	if s.header.fields == nil && !s.isLater() {
		s.id = cmp.Or(p.originalOf(s), s.id)
	}
	return s, nil
}

// originalOf is the id of the session that a file without a header was copied from, if any:
// its name goes on from that id, as in ID-bak, and the two share a message.
func (p *planner) originalOf(s *source) string {
	for _, log := range p.all {
		if log.ID == "" || log.ID == s.id || !strings.HasPrefix(s.id, log.ID) {
			continue
		}
		original, err := glance(log.Path)
		if err != nil {
			continue
		}
		known := original.messages()
		for message := range s.messages() {
			if known[message] {
				return log.ID
			}
		}
	}
	return ""
}

// glance reads a file only for comparison.
func glance(path string) (*source, error) {
	data, err := readLog(path)
	if err != nil {
		return nil, err
	}
	found, err := examine(data)
	return &source{findings: found, generation: session.GenerationOf(path)}, err
}

// gather reads a log and every file that competes with it for an id or a place, and groups them by session.
func (p *planner) gather(first session.Log) (map[string][]*source, error) {
	sessions := map[string][]*source{}
	seen := map[string]bool{first.Path: true}
	for queue := []session.Log{first}; len(queue) > 0; queue = queue[1:] {
		s, err := p.read(queue[0])
		if err != nil {
			return nil, lang.Errorf("%s: %w", queue[0].Path, err)
		}
		sessions[s.id] = append(sessions[s.id], s)
		for _, other := range p.all {
			if !seen[other.Path] && (other.ID == s.id || p.idByName(other.Path) == s.id) {
				seen[other.Path], queue = true, append(queue, other)
			}
		}
	}
	return sessions, nil
}

// byClaim orders the files of one id, the one with the best claim to it first.
func byClaim(a, b *source) int {
	claim := func(s *source) int {
		switch {
		case s.header.fields == nil:
			return 0
		case slices.Contains([]session.Problem{session.FlatLayout, session.WrongCompression, session.Misplaced}, s.log.Problem):
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(claim(b), claim(a)), cmp.Compare(len(b.lines), len(a.lines)),
		b.log.ModTime.Compare(a.log.ModTime), cmp.Compare(a.path, b.path))
}

// sameSession tells a copy from another session with the same id.
func sameSession(a, b *source) bool {
	differs := func(key string) bool {
		return a.header.fields.has(key) && b.header.fields.has(key) && !sameValue(a.header.fields[key], b.header.fields[key])
	}
	return !differs("createdAt") && !differs("cwd")
}

// messages identifies everything that was said or queued in a file, however it is numbered and packed.
func (s *source) messages() map[string]bool {
	said := map[string]bool{}
	note := func(message object) { said[message.text("id")+string(message["content"])] = true }
	for _, l := range s.lines {
		switch {
		case l.isMessage() && l.data().has("message"):
			note(l.data().child("message"))
		case l.isMessage():
			note(l.data())
		case l.kind == inboxSplice:
			for _, item := range l.data().list("inserted") {
				note(asObject(item))
			}
		}
	}
	return said
}

// adds reports whether a copy holds a message that the original lacks.
func (s *source) adds(original *source) bool {
	known := original.messages()
	for message := range s.messages() {
		if !known[message] {
			return true
		}
	}
	return false
}
