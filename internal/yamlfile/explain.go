package yamlfile

import (
	"slices"
	"strings"
)

const (
	wideColon   = "："
	wideSpaces  = "\u00A0\u2002\u2003\u2007\u2009\u202F\u3000"
	curlyQuotes = "“”‘’"
)

func isFence(line string) bool {
	return strings.HasPrefix(trim(line), "```") && !strings.Contains(strings.TrimLeft(trim(line), "`"), "`")
}

func isConflictMarker(line string) bool {
	return slices.ContainsFunc([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"},
		func(marker string) bool { return startsWithWord(line, marker) })
}

// cutEmptyCollection removes a [] or {} from the start of text.
func cutEmptyCollection(text string) (rest string, found bool) {
	for _, brackets := range []string{"[]", "{}", "[ ]", "{ }"} {
		if rest, found = strings.CutPrefix(text, brackets); found {
			break
		}
	}
	return rest, found
}

func isEmptyCollection(line string) bool {
	rest, found := cutEmptyCollection(trim(line))
	return found && !hasContent(rest)
}

// explain looks on the line of a fault in layout for the slip that caused it.
func explain(text string, err *SyntaxError) *SyntaxError {
	start := lineStart(text, err.Offset)
	line := lineAt(text, err.Offset)
	switch {
	case isFence(line):
		return refuse(start, start+len(line), ReasonFence)
	case isConflictMarker(line):
		return refuse(start, start+len(line), ReasonConflict)
	}
	switch err.Reason {
	case ReasonIndent, ReasonNoDash, ReasonStrayDash, ReasonNoColon, ReasonAfterValue, ReasonOpenQuote, ReasonColonInValue:
		if at, reason := findSlip(line, err.Reason); reason != "" {
			return refuse(start+at, start+at+runeLength(line[at:]), reason)
		}
	}
	return err
}

func findSlip(line, symptom string) (at int, reason string) {
	margin := line[:len(line)-len(strings.TrimLeft(line, "- \t"+wideSpaces))]
	colon := strings.IndexByte(line, ':')
	switch {
	case symptom == ReasonOpenQuote || symptom == ReasonColonInValue:
		if at = strings.IndexAny(line, curlyQuotes); at >= 0 {
			return at, ReasonCurlyQuote
		}
	case strings.Contains(line, bom):
		return strings.Index(line, bom), ReasonBOM
	case strings.Contains(margin, "\t"):
		return strings.Index(line, "\t"), ReasonTab
	case strings.ContainsAny(margin, wideSpaces):
		return strings.IndexAny(line, wideSpaces), ReasonWideSpace
	case isEmptyCollection(line):
		return len(margin), ReasonStrayEmpty
	case symptom != ReasonNoColon && strings.Contains(line, ": "):
	case strings.Contains(line, wideColon) && (colon < 0 || strings.Index(line, wideColon) < colon):
		return strings.Index(line, wideColon), ReasonWideColon
	case colon >= 0 && strings.IndexAny(line[colon:], wideSpaces) == 1:
		return colon + 1, ReasonWideSpace
	case colon >= 0 && !startsWithWord(line[colon:], ":"):
		return colon, ReasonNoSpace
	}
	return 0, ""
}
