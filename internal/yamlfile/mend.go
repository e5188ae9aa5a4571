package yamlfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"dsh-doctor/internal/textenc"
)

// What Mend reports having done.
const (
	FixUTF16      = "converted UTF-16 to UTF-8"
	FixGBK        = "converted GBK to UTF-8"
	FixPadding    = "removed padding at the end of the file"
	FixLineEnds   = "replaced CR line ends"
	FixBOM        = "removed a byte order mark in the middle of the file"
	FixEmpty      = "added [] to a file with no entries"
	FixStrayEmpty = "removed a stray [] or {}"
	FixDocuments  = "joined several documents into one"
	FixFence      = "removed Markdown code fences"
	FixTabs       = "replaced tab indentation with spaces"
	FixWideSpace  = "replaced no-break or full-width spaces"
	FixIndent     = "lined up indentation"
	FixWideColon  = "replaced a full-width colon"
	FixSpace      = "added a missing space"
	FixCurlyQuote = "replaced curly quotes"
	FixQuote      = "put quotes around a value"
	FixTag        = "corrected a tag to !!js"
	FixBackslash  = "put a value with backslashes in single quotes"
	FixLineBreak  = "moved an appended entry to its own line"
	FixDash       = "added the missing dash of an entry"
	FixColon      = "added the missing colon of a key"
	FixUnclosed   = "closed a quote or bracket"
	FixEmptyItem  = "removed an empty list item"
	FixFlow       = "rewrote bracketed entries in the style of the others"
	FixRepeat     = "removed a repeated key"
	FixMerge      = "merged a repeated section"
)

// Mend repairs a file without losing anything or guessing at its meaning. The
// root must be a List of mappings, or a Map (which may be empty). A sound file
// comes back unchanged; ok is false if the file cannot be mended.
func Mend(src []byte, d Dialect, root Kind) (out []byte, fixes []string, ok bool) {
	m := &mender{dialect: d, root: root}
	if m.sound(string(src)) {
		return src, nil, true
	}
	text, ok := m.decode(string(src))
	if ok {
		text, ok = m.mend(text)
	}
	if !ok {
		return nil, nil, false
	}
	return []byte(text), m.fixes, true
}

// A repair stops trying once it has read this many bytes. Each reading costs at least
// readCost, and each line lineCost more, since short lines are the slowest to read.
const (
	readBudget = 24 << 20
	readCost   = 256
	lineCost   = 16
)

// A file with more lines or repeated keys is not mended, and can only be set aside whole.
const (
	maxRepairLines = 600_000
	maxRepeats     = 10_000
)

type mender struct {
	dialect   Dialect
	root      Kind
	salvaging bool
	note      string

	fixes   []string
	bom     string
	eol     string
	step    int                // the file's usual indentation
	named   bool               // the file seems to have anchors
	anchors map[string]*anchor // of the entries kept so far
	spent   int
	stuck   bool
}

func (m *mender) did(fix string) {
	if !slices.Contains(m.fixes, fix) {
		m.fixes = append(m.fixes, fix)
	}
}

func (m *mender) sound(text string) bool {
	root, err := parse(text, m.dialect)
	return err == nil && m.misshapen(root) == nil && (root != nil || m.root == Map)
}

// misshapen returns the first node that the caller could not use.
func (m *mender) misshapen(root *Node) *Node {
	if root == nil || m.root == Map && root.Kind == Null {
		return nil
	}
	if root.Kind != m.root {
		return root
	}
	if i := slices.IndexFunc(root.Items, func(item *Node) bool { return item.Kind != Map && item.Kind != Expr }); i >= 0 {
		return root.Items[i]
	}
	return nil
}

// decode brings the file to 8-bit text, or reports that it is not text.
func (m *mender) decode(src string) (text string, ok bool) {
	// 0x1A is the end-of-file mark that cmd's copy appends.
	trimmed := strings.TrimRight(src, "\x00\x1A")
	text = trimmed
	if encodingFault(src) != nil || src == bomUTF16LE {
		text = decodeUTF16Runs(trimmed)
	}
	if text != trimmed {
		m.did(FixUTF16)
	}
	if trimmed != src && (text == trimmed || len(src)-len(trimmed) > 1) {
		m.did(FixPadding)
	}
	if m.dialect == Settings && strings.Count(text, "\r") > strings.Count(text, "\r\n") {
		m.did(FixLineEnds)
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	return text, isText(text) && (trimmed != "" || src == "")
}

// mend converts from GBK only if the file cannot be mended as it is.
func (m *mender) mend(text string) (out string, ok bool) {
	decoded := m.fixes
	attempt := func(text string) (string, bool) {
		out := m.join(m.repair(text))
		return out, !m.stuck && m.sound(out)
	}
	if out, ok = attempt(text); ok || utf8.ValidString(text) {
		return out, ok
	}
	m.fixes = slices.Concat(decoded, []string{FixGBK})
	return attempt(textenc.FromGBK(text))
}

// repair works on one top-level entry at a time, so that a fault hides no other
// and the cost grows with the size of the file, not with its square. It sets
// m.stuck if it gives up.
func (m *mender) repair(text string) []line {
	m.bom, m.eol = text[:textStart(text)], lineBreak(text)
	if m.stuck = max(strings.Count(text, "\n"), strings.Count(text, "\r")) > maxRepairLines; m.stuck {
		return nil
	}
	m.anchors, m.named = map[string]*anchor{}, strings.Contains(text, ": &") || strings.Contains(text, "- &")
	lines := numberLines(text[len(m.bom):], m.eol)
	if m.stuck = len(lines) > maxRepeats && countRepeats(lines) > maxRepeats; m.stuck {
		return nil
	}
	if m.salvaging {
		markConflicts(lines)
	}
	header, body := m.tidy(lines)
	m.step = usualStep(body)
	entries := m.splitEntries(body)
	if m.repairEntries(entries); m.stuck {
		return nil
	}
	m.sweepColons(entries)
	m.anchors = nil
	return append(header, m.resolveRepeats(slices.Concat(entries...))...)
}

// Sound entries are passed over this many at a time.
const batchSize = 64

func (m *mender) repairEntries(entries [][]line) {
	for batch := range slices.Chunk(entries, batchSize) {
		if len(batch) == batchSize {
			if r := m.read(slices.Concat(batch...)); r.fault == nil && r.root != nil && !r.root.flow {
				maps.Copy(m.anchors, r.anchors)
				continue
			}
		}
		for i := range batch {
			if batch[i] = m.repairEntry(batch[i], len(entries) == 1); m.stuck {
				return
			}
		}
	}
}

// sweepColons corrects a slip that broke one entry in the others too, where it passes for text.
func (m *mender) sweepColons(entries [][]line) {
	if !slices.Contains(m.fixes, FixWideColon) && !slices.Contains(m.fixes, FixSpace) {
		return
	}
	for i, entry := range entries {
		if swept := rewrite(entry, correctColon); swept != nil && m.spent < readBudget && m.read(swept).fault == nil {
			entries[i] = swept
		}
	}
}

func (m *mender) repairEntry(entry []line, alone bool) []line {
	before := len(m.fixes)
	mended, r := m.mendEntry(entry)
	if r.fault != nil {
		m.fixes = m.fixes[:before]
		if m.salvaging {
			return m.salvageEntry(entry, mended, r)
		}
		m.stuck = true
		return entry
	}
	maps.Copy(m.anchors, r.anchors)
	if r.root != nil && r.root.flow && !alone {
		return m.toBlockStyle(mended, r)
	}
	return mended
}

// mendEntry returns its last attempt even if a fault remains.
func (m *mender) mendEntry(entry []line) ([]line, reading) {
	r := m.read(entry)
	for r.fault != nil && m.spent < readBudget {
		next := m.mendFault(entry, r)
		if next == nil {
			break
		}
		entry, r = next, m.read(next)
	}
	return entry, r
}

// mendFault applies the first rule that fits, or returns nil.
func (m *mender) mendFault(entry []line, r reading) []line {
	// GBK bytes can pass for a backslash or a bracket.
	if !utf8.ValidString(entry[r.line].text) {
		return nil
	}
	if cleaned, smudged := m.cleanMargin(entry, r); smudged {
		return cleaned
	}
	for _, rule := range []func([]line, reading) []line{
		m.dropEmpty, m.dropFlowRepeat, m.breakLine, m.respell, m.closeValue, m.retab, m.restoreColon, m.restoreDash, m.addDash, m.realign,
	} {
		if next := rule(entry, r); next != nil {
			return next
		}
	}
	return nil
}

// reading is the outcome of parsing some lines.
type reading struct {
	*builder
	root      *Node
	fault     *SyntaxError
	line, col int   // of the fault
	starts    []int // offset of each line
}

// reasonShape marks a value that parses but is not what the file must hold.
const reasonShape = "wrong shape"

func (r reading) lineOf(offset int) int {
	i, exact := slices.BinarySearch(r.starts, offset)
	if exact {
		return i
	}
	return i - 1
}

// charge counts one pass over lines against the budget.
func (m *mender) charge(lines []line) {
	for _, l := range lines {
		m.spent += len(l.text) + lineCost
	}
}

func (m *mender) read(lines []line) reading {
	var text strings.Builder
	r := reading{starts: make([]int, len(lines))}
	for i, l := range lines {
		r.starts[i] = text.Len()
		if l.aside {
			text.WriteByte('#')
		} else {
			text.WriteString(l.text)
		}
		text.WriteByte('\n')
	}
	m.spent += readCost
	m.charge(lines)
	r.builder = &builder{text: text.String(), dialect: m.dialect, inherited: m.anchors, collects: true}
	r.root, r.fault = r.read()
	if bad := m.misshapen(r.root); bad != nil {
		r.fault = refuse(bad.Start, bad.End, reasonShape)
	} else if r.fault == nil {
		r.fault = cmp.Or(m.unresolvable(r), unjoinable(lines, r))
	}
	if r.fault != nil {
		r.line = r.lineOf(r.fault.Offset)
		r.col = min(r.fault.Offset-r.starts[r.line], len(lines[r.line].text))
	}
	return r
}

// unjoinable finds what parses alone, but would not beside other entries.
func unjoinable(lines []line, r reading) *SyntaxError {
	first := nextLive(lines, -1)
	for i := first; i < len(lines); i = nextLive(lines, i) {
		rootless := r.root == nil || r.root.Kind == Null
		if isDocumentMarker(lines[i].text) || i == first && (rootless || !r.root.flow && indentOf(lines[i].text) > 0) {
			return refuse(r.starts[i], r.starts[i], reasonShape)
		}
	}
	return nil
}

// join writes the lines out, with those set aside as comments.
func (m *mender) join(lines []line) string {
	var out strings.Builder
	out.WriteString(m.bom)
	empty := true
	for i, l := range lines {
		if !l.aside {
			out.WriteString(l.text + l.eol)
			empty = empty && (!hasContent(l.text) || isHeader(l.text))
			continue
		}
		note := m.note
		if i > 0 && lines[i-1].aside {
			note = ""
		}
		out.WriteString(commentOut(strings.ReplaceAll(l.text, "\x00", "")+l.eol, note, 0, l.eol))
	}
	if empty && m.root == List {
		m.did(FixEmpty)
		out.WriteString("[]" + m.eol)
	}
	return out.String()
}
