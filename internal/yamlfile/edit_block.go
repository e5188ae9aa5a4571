package yamlfile

import "strings"

// insertLines puts block at a column, before the line that starts at at.
func insertLines(text string, at int, block string, col int) splice {
	eol := lineBreak(text)
	lines := shift(block, col, eol)
	if at > textStart(text) && !isBreak(text[at-1]) {
		lines = eol + lines
	}
	return splice{at, at, lines}
}

// cut deletes a span, and its line if nothing else stands there.
func cut(text string, start, end int) splice {
	if startsLine(text, start) && trim(text[end:lineEnd(text, end)]) == "" {
		return splice{lineStart(text, start), nextLine(text, end), ""}
	}
	return splice{start, end, ""}
}

// blanksBefore is where the blanks that end at at begin.
func blanksBefore(text string, at int) int { return len(strings.TrimRight(text[:at], " \t")) }

// step is how far the file indents a mapping under its key.
func (d *Doc) step() int {
	if step := d.firstStep(d.Root); step > 0 {
		return step
	}
	return defaultStep
}

func (d *Doc) firstStep(n *Node) int {
	if n.flow || n.alias {
		return 0
	}
	for i := range n.entries() {
		child := n.child(i)
		if n.Kind == Map && child.Kind == Map && !child.flow && !child.alias {
			return column(d.text, child.body) - column(d.text, child.entry)
		}
		if step := d.firstStep(child); step > 0 {
			return step
		}
	}
	return 0
}

// commentsAbove is the start of the comment lines attached to an entry. Those
// that are indented further belong to the entry before.
func (d *Doc) commentsAbove(c *Node, index int) int {
	entry := c.child(index).entry
	floor := max(c.head, textStart(d.text))
	if index > 0 {
		floor = c.child(index - 1).End
	}
	start := lineStart(d.text, entry)
	for start > floor && startsLine(d.text, entry) {
		above := previousLine(d.text, start)
		if line := d.text[above:start]; above < floor || !isComment(line) || indentOf(line) > column(d.text, entry) {
			break
		}
		start = above
	}
	return start
}

// afterComments is the start of the first line below c and the comments that close it.
func (d *Doc) afterComments(c *Node) int {
	end, col := nextLine(d.text, c.End), column(d.text, c.body)
	for at := end; at < len(d.text); at = nextLine(d.text, at) {
		line := lineAt(d.text, at)
		if isComment(line) && (c == d.Root || indentOf(line) > col) {
			end = nextLine(d.text, at)
		} else if trim(line) != "" {
			break
		}
	}
	return end
}

func (d *Doc) addBlockEntry(c *Node, index int, block string) []splice {
	col := column(d.text, c.body)
	if index == c.entries() {
		return []splice{insertLines(d.text, d.afterComments(c), block, col)}
	}
	if entry := c.child(index).entry; !startsLine(d.text, entry) {
		return []splice{{entry, entry, strings.TrimLeft(shift(block, col, lineBreak(d.text)), " ") + spaces(col)}}
	}
	return []splice{insertLines(d.text, d.commentsAbove(c, index), block, col)}
}

// fillEmptyRoot puts a block entry in place of a top-level [] or {}.
func (d *Doc) fillEmptyRoot(block string) []splice {
	open, end := d.Root.body, d.Root.End
	add := insertLines(d.text, nextLine(d.text, end), block, 0)
	brackets := []splice{cut(d.text, open, open+1), cut(d.text, end-1, end)}
	if trim(d.text[open+1:end-1]) == "" {
		brackets = []splice{cut(d.text, open, len(d.text)-len(strings.TrimLeft(d.text[end:], " \t")))}
	}
	if last := brackets[len(brackets)-1]; last.end == add.start && last.start == lineStart(d.text, last.start) {
		add.text = shift(block, 0, lineBreak(d.text))
	}
	return append(brackets, add)
}

func (d *Doc) removeBlockEntry(c *Node, index int, note string) []splice {
	child, eol := c.child(index), lineBreak(d.text)
	col := column(d.text, child.entry)
	removal := splice{lineStart(d.text, child.entry), nextLine(d.text, child.End), ""}
	if note != "" {
		removal.text = commentOut(spaces(col)+d.text[child.entry:removal.end], note, col, eol)
	}
	if !startsLine(d.text, child.entry) {
		if note == "" && index+1 < c.entries() && trim(d.text[removal.end:c.child(index+1).entry]) == "" {
			return []splice{{child.entry, c.child(index + 1).entry, ""}}
		}
		removal.start, removal.text = blanksBefore(d.text, child.entry), eol+removal.text
	}
	empty := renderFlow(&Node{Kind: c.Kind})
	switch {
	case c.entries() > 1:
		return []splice{removal}
	case c == d.Root:
		removal.text += empty + eol
		return []splice{removal}
	default:
		return []splice{{c.head, c.head, " " + empty}, removal}
	}
}

func (d *Doc) replaceBlockValue(old Pair, value *Node) []splice {
	n := old.Value
	inline, ownLine := value.entries() == 0, n.Start > lineEnd(d.text, n.lead)
	col := column(d.text, n.entry) + d.step()
	removal := splice{n.lead, n.End, ""}
	if ownLine {
		removal = cut(d.text, n.Start, n.End)
	}
	switch {
	case !inline:
		block := insertLines(d.text, nextLine(d.text, n.End), renderBlock(value, d.step()), col)
		return []splice{removal, block}
	case ownLine:
		return []splice{{n.lead, n.lead, " " + renderFlow(value)}, removal}
	case n.Start == n.End:
		return []splice{{n.lead, n.End, " " + renderFlow(value)}}
	default:
		return []splice{{n.Start, n.End, renderFlow(value)}}
	}
}
