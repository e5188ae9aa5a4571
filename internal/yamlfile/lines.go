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
	if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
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
