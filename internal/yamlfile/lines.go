package yamlfile

import "strings"

const bom = "\uFEFF"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// textStart is the offset after a leading byte order mark.
func textStart(text string) int { return len(text) - len(strings.TrimPrefix(text, bom)) }

func lineStart(text string, at int) int {
	return max(strings.LastIndexAny(text[:at], "\r\n")+1, min(at, textStart(text)))
}

// lineEnd is the offset of the line break that follows at.
func lineEnd(text string, at int) int {
	// Two searches for one byte are much faster than one for either. The window
	// keeps a file with no LF from being searched to its end for every line.
	const window = 256
	for ; at < len(text); at += window {
		part, _, lf := strings.Cut(text[at:min(at+window, len(text))], "\n")
		if part, _, cr := strings.Cut(part, "\r"); lf || cr {
			return at + len(part)
		}
	}
	return len(text)
}

func nextLine(text string, at int) int {
	end := lineEnd(text, at)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

// previousLine is the start of the line above the one that starts at start.
func previousLine(text string, start int) int {
	if strings.HasSuffix(text[:start], "\r\n") {
		start--
	}
	return lineStart(text, start-1)
}

func lineAt(text string, at int) string { return text[lineStart(text, at):lineEnd(text, at)] }

func column(text string, at int) int { return at - lineStart(text, at) }

// splitLines keeps each line's break.
func splitLines(text string) []string {
	var lines []string
	for at := 0; at < len(text); {
		next := nextLine(text, at)
		lines = append(lines, text[at:next])
		at = next
	}
	return lines
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func trim(line string) string { return strings.Trim(line, " \t\r\n") }

func isComment(line string) bool { return strings.HasPrefix(trim(line), "#") }

func hasContent(line string) bool { return trim(line) != "" && !isComment(line) }

// startsWithWord reports whether text starts with word and then a blank or its end.
func startsWithWord(text, word string) bool {
	rest, ok := strings.CutPrefix(text, word)
	return ok && (rest == "" || isBlank(rest[0]) || isBreak(rest[0]))
}

func isDocumentMarker(line string) bool {
	return startsWithWord(line, "---") || startsWithWord(line, "...")
}

// lineBreak is the line end that text uses.
func lineBreak(text string) string {
	end := lineEnd(text, 0)
	if end == len(text) {
		return "\n"
	}
	return text[end:nextLine(text, end)]
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// startsLine reports whether only blanks stand before at on its line.
func startsLine(text string, at int) bool { return trim(text[lineStart(text, at):at]) == "" }

// shift moves every line of block right, or left if by is negative, and ends each with eol.
func shift(block string, by int, eol string) string {
	var out strings.Builder
	for _, line := range splitLines(block) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			indent := indentOf(line)
			out.WriteString(spaces(max(indent+by, 0)) + line[indent:])
		}
		out.WriteString(eol)
	}
	return out.String()
}

// commentOut turns whole lines into comments at a column, under a note.
func commentOut(block, note string, col int, eol string) string {
	var out strings.Builder
	for _, line := range splitLines(note) {
		out.WriteString(spaces(col) + "# " + trim(line) + eol)
	}
	for _, line := range splitLines(shift(block, -col, eol)) {
		if trim(line) != "" {
			out.WriteString(spaces(col) + "# ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// applySplices takes splices in file order.
func applySplices(text string, splices ...splice) string {
	var out strings.Builder
	copied := 0
	for _, s := range splices {
		out.WriteString(text[copied:max(copied, s.start)])
		out.WriteString(s.text)
		copied = max(copied, s.end)
	}
	return out.String() + text[copied:]
}
