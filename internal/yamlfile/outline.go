package yamlfile

import (
	"slices"
	"strings"
)

// line is one line of a file under repair. Such a file does not parse, so the
// repairs go by what each line looks like.
type line struct {
	text, eol string
	number    int  // in the input, from 1
	aside     bool // to become a comment
	unended   bool // no line break follows, so the file may have been cut short here
	side      conflictSide
}

func numberLines(text, eol string) []line {
	var lines []line
	for i, whole := range splitLines(text) {
		l := line{text: strings.TrimRight(whole, "\r\n"), eol: eol, number: i + 1}
		if l.unended = l.text == whole; !l.unended {
			l.eol = whole[len(l.text):]
		}
		lines = append(lines, l)
	}
	return lines
}

func (l line) live() bool { return !l.aside && hasContent(l.text) }

func (l line) with(text string) line {
	l.text = text
	return l
}

func (l line) moved(by int) line { return l.with(shift(l.text, by, "")) }

// withText returns a copy of lines in which line i reads as texts, none or several.
func withText(lines []line, i int, texts ...string) []line {
	replacement := make([]line, len(texts))
	for j, text := range texts {
		replacement[j] = lines[i].with(text)
	}
	return slices.Replace(slices.Clone(lines), i, i+1, replacement...)
}

// nextLive returns len(lines) if no content follows line i.
func nextLive(lines []line, i int) int {
	for i++; i < len(lines) && !lines[i].live(); {
		i++
	}
	return i
}

// previousLive returns -1 if no content precedes line i.
func previousLive(lines []line, i int) int {
	for i--; i >= 0 && !lines[i].live(); {
		i--
	}
	return i
}

// blockEnd is the index after the last line below i that is indented at least to col.
func blockEnd(lines []line, i, col int) int {
	for next := nextLive(lines, i); next < len(lines) && indentOf(lines[next].text) >= col; next = nextLive(lines, next) {
		i = next
	}
	return i + 1
}

// childrenEnd is the index after the last line that belongs to line i. A list may stand level with its key.
func childrenEnd(lines []line, i int) int {
	p := dissect(lines[i].text)
	end := blockEnd(lines, i, len(p.margin)+1)
	takesList := len(p.dashes) == 0 && (p.opens() || isName(p.value) && p.key == "") && p.margin != ""
	for next := nextLive(lines, end-1); takesList && next < len(lines) && strings.HasPrefix(lines[next].text, p.margin+"- "); next = nextLive(lines, end-1) {
		end = blockEnd(lines, next, len(p.margin)+1)
	}
	return end
}

// parentLine returns the line that line i stands under, or -1.
func parentLine(lines []line, i int) int {
	col := indentOf(lines[i].text)
	item := startsWithWord(lines[i].text[col:], "-")
	for i = previousLive(lines, i); i >= 0; i = previousLive(lines, i) {
		if at := indentOf(lines[i].text); at < col || at == col && item && !startsWithWord(lines[i].text[at:], "-") {
			break
		}
	}
	return i
}

// parts is a line taken apart: margin, dashes, key, value and comment.
type parts struct {
	margin     string
	dashes     []int  // their columns
	keyAt      int    // what follows the dashes
	key        string // "" if the line has none
	valueAt    int
	value      string
	afterValue string // blanks and a comment
}

func dissect(text string) parts {
	skip := func(at int) int { return len(text) - len(strings.TrimLeft(text[at:], " \t")) }
	at := skip(0)
	p := parts{margin: text[:at]}
	for startsWithWord(text[at:], "-") {
		p.dashes = append(p.dashes, at)
		at = skip(at + 1)
	}
	p.keyAt = at
	if n := keyLength(text[at:]); n > 0 {
		p.key = text[at : at+n]
		at = skip(at + n + 1)
	}
	p.valueAt = at
	p.value = strings.TrimRight(text[at:at+commentStart(text[at:])], " \t")
	p.afterValue = text[at+len(p.value):]
	return p
}

// quotedLength is the length of the quoted scalar that starts text, or 0.
func quotedLength(text string) int {
	if !startsWithAny(text, `"'`) {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if text[0] == '"' && text[i] == '\\' || text[0] == '\'' && strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return 0
}

func startsWithAny(text, chars string) bool {
	return text != "" && strings.IndexByte(chars, text[0]) >= 0
}

func commentStart(text string) int {
	for i := quotedLength(text); i < len(text); i++ {
		if text[i] == '#' && (i == 0 || isBlank(text[i-1])) {
			return i
		}
	}
	return len(text)
}

func keyLength(text string) int {
	if startsWithAny(text, "[{") {
		return 0
	}
	for i, end := quotedLength(text), commentStart(text); i < end; i++ {
		if startsWithWord(text[i:], ":") {
			return i
		}
	}
	return 0
}

// bare is the value without its tag and anchor.
func (p parts) bare() string {
	value := p.value
	for startsWithAny(value, "!&") {
		_, value, _ = strings.Cut(value, " ")
		value = trim(value)
	}
	return value
}

// opens reports whether the line leaves its value to the lines below.
func (p parts) opens() bool { return p.bare() == "" }

// opensText reports whether the lines below belong to a block or quoted scalar.
func (p parts) opensText() bool {
	value := p.bare()
	return startsWithAny(value, "|>") && strings.Trim(value[1:], "+-123456789") == "" ||
		startsWithAny(value, `"'`) && quotedLength(value) == 0 && !strings.ContainsAny(value, curlyQuotes+`\`)
}

// loose reports whether the line is neither a key nor an item.
func (p parts) loose() bool { return p.key == "" && len(p.dashes) == 0 }

// garblesRow reports whether the line looks like a row's first, with something typed around its dash.
func (p parts) garblesRow() bool {
	words := strings.Fields(p.key)
	return len(p.dashes) == 0 && len(words) > 1 && startsRow(words[len(words)-1])
}

// closed reports whether the line is a key with its whole value, so that no key can stand under it.
func (p parts) closed() bool {
	value := p.bare()
	bracketed := startsWithAny(value, "[{")
	return p.key != "" && value != "" && !p.opensText() && (!bracketed || value[len(value)-1] == closerOf(value[0]))
}

// owner is the column of the key or dash that the value belongs to.
func (p parts) owner() int {
	if p.key == "" && len(p.dashes) > 0 {
		return p.dashes[len(p.dashes)-1]
	}
	return p.keyAt
}

// rewrite passes each line that is not part of a scalar's text to change. It
// returns nil if none changed.
func rewrite(lines []line, change func(text string) string) []line {
	var changed []line
	for i := 0; i < len(lines); i++ {
		if lines[i].aside {
			continue
		}
		text := change(lines[i].text)
		if text != lines[i].text {
			if changed == nil {
				changed = slices.Clone(lines)
			}
			changed[i].text = text
		}
		if p := dissect(text); p.opensText() {
			i = blockEnd(lines, i, p.owner()+1) - 1
		}
	}
	return changed
}

// usualStep is the most common indentation of a key under another.
func usualStep(lines []line) int {
	counts := map[int]int{}
	best := defaultStep
	for i, next := nextLive(lines, -1), 0; i < len(lines); i = next {
		if next = nextLive(lines, i); next == len(lines) {
			break
		}
		p := dissect(lines[i].text)
		if step := indentOf(lines[next].text) - p.keyAt; p.opens() && step > 0 && step%2 == 0 {
			if counts[step]++; counts[step] > counts[best] {
				best = step
			}
		}
	}
	return best
}

// splitEntries cuts the lines before each top-level entry.
func (m *mender) splitEntries(lines []line) [][]line {
	var entries [][]line
	start, first, last, inInsert := 0, "", "", false
	for i, l := range lines {
		if !l.live() {
			continue
		}
		inBraces := strings.HasPrefix(first, "{") && !strings.HasSuffix(dissect(last).value, "}")
		// The rows of an insert that lost its dash may stand at the margin.
		inInsert = inInsert || startsWithWord(last, "insert:") && startsWithWord(l.text, "-")
		starts := startsWithWord(l.text, "-") && !inInsert && !slippedOut(lines, i, first) || startsWithAny(l.text, "[") && startsWithAny(first, "-[")
		if m.root == Map {
			starts = !startsWithAny(l.text, " \t]}:") && !startsWithWord(l.text, "-") && !inBraces && !interrupts(lines, i)
		}
		if starts && first != "" {
			entries, start, first = append(entries, lines[start:i:i]), i, ""
		}
		if last = l.text; first == "" {
			first = l.text
		}
	}
	return append(entries, lines[start:])
}

// slippedOut reports whether the item at line i belongs inside the patch entry above, which starts with first.
func slippedOut(lines []line, i int, first string) bool {
	p := dissect(lines[i].text)
	if p.keyAt > len("- ") {
		return isName(p.key) && !isRowKey(p.key)
	}
	return p.closed() && dissect(first).key == "insert" && hangingColumn(lines, i, parts{}) > p.keyAt+1
}

// interrupts reports whether line i stands at the margin in the middle of a section, rather than opening one.
func interrupts(lines []line, i int) bool {
	next := nextLive(lines, i)
	if next == len(lines) || indentOf(lines[next].text) == 0 {
		return false
	}
	p, below := dissect(lines[i].text), indentOf(lines[next].text)
	// A section's first key is never deeper than its later ones.
	after := nextLive(lines, blockEnd(lines, i, below)-1)
	uneven := after < len(lines) && indentOf(lines[after].text) > 0
	smudged := startsWithAny(lines[i].text[1:], " ")
	return uneven || smudged || p.opensText() && below > defaultStep || p.closed() && dissect(lines[next].text).key != "" || isStray(lines, i)
}

// isRowKey knows the keys of a patch entry, which settle some doubts about layout.
func isRowKey(key string) bool {
	return startsRow(key) || onlyInRows(key) || slices.Contains([]string{"name", "group", "isolate", "intercept"}, key)
}

// onlyInRows knows the keys that a plugin's config is unlikely to have.
func onlyInRows(key string) bool { return key == "config" || key == "disabled" || key == "inject" }

func startsRow(key string) bool { return key == "id" || key == "insert" }
