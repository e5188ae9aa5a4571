package yamlfile

import "strings"

// commaAfter finds the comma that follows a flow entry, or returns -1.
func (d *Doc) commaAfter(entry *Node) int {
	at := entry.End
	for {
		switch c := d.text[at]; {
		case c == ',':
			return at
		case c == '#':
			at = lineEnd(d.text, at)
		case isBlank(c) || isBreak(c):
			at++
		default:
			return -1
		}
	}
}

// addFlowEntry takes an entry on one line, after any comment lines.
func (d *Doc) addFlowEntry(c *Node, index int, entry string) []splice {
	eol := lineBreak(d.text)
	col, gap := column(d.text, c.body)+1, " "
	if c.entries() > 0 {
		if beside := c.child(min(index, c.entries()-1)).entry; startsLine(d.text, beside) {
			col = column(d.text, beside)
			gap = eol + spaces(col)
		}
	}
	ownLines := gap != " "
	if ownLines && index < c.entries() {
		return []splice{insertLines(d.text, d.commentsAbove(c, index), entry+",", col)}
	}
	if strings.ContainsAny(entry, "\r\n") || ownLines {
		entry, gap = eol+strings.TrimSuffix(shift(entry, col, eol), eol), ""
	}
	switch {
	case c.entries() == 0:
		return []splice{{c.body + 1, c.body + 1, entry}}
	case index < c.entries():
		return []splice{{c.child(index).entry, c.child(index).entry, entry + ", "}}
	}
	last := c.child(index - 1)
	at := last.End
	// A comment at the end of the last entry's line stays with that entry.
	if comma := d.commaAfter(last); ownLines && lineEnd(d.text, max(at, comma)) < c.End {
		at = lineEnd(d.text, max(at, comma))
		if comma >= 0 {
			return []splice{{at, at, entry + ","}}
		}
	}
	return []splice{{last.End, last.End, ","}, {at, at, gap + entry}}
}

func (d *Doc) removeFlowEntry(c *Node, index int, note string) []splice {
	child := c.child(index)
	start, end, comma := child.entry, child.End, d.commaAfter(child)
	var commas []splice
	if comma >= 0 && trim(d.text[end:comma]) == "" {
		end = comma + 1
	} else if comma >= 0 {
		commas = []splice{{comma, comma + 1, ""}}
	}
	ownLines := startsLine(d.text, start) && !hasContent(d.text[end:lineEnd(d.text, end)])
	switch {
	case ownLines && note != "":
		from, to := lineStart(d.text, start), nextLine(d.text, end)
		kept := commentOut(d.text[from:to], note, column(d.text, start), lineBreak(d.text))
		return append([]splice{{from, to, kept}}, commas...)
	case c.entries() == 1 && trim(d.text[c.body+1:start]+d.text[end:c.End-1]) == "":
		return []splice{{c.body + 1, c.End - 1, ""}}
	case comma < 0 && index > 0:
		before := d.commaAfter(c.child(index - 1))
		if trim(d.text[before+1:start]) == "" && !ownLines {
			return []splice{{before, end, ""}}
		}
		return []splice{{before, before + 1, ""}, cut(d.text, start, end)}
	case index+1 < c.entries() && c.child(index+1).entry < lineEnd(d.text, end):
		return []splice{{start, c.child(index + 1).entry, ""}}
	}
	return append([]splice{cut(d.text, start, end)}, commas...)
}
