package boot

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// crash is what a failed Harness said about its failure.
type crash struct {
	// headline is the error, without stack or quoted files. It is empty when the Harness died without one.
	headline string
	// dump is the output from the error on, with its stack.
	dump string
	rows []rowFailure
}

// rowFailure is the loader's complaint about one row.
type rowFailure struct {
	id, name string
	// importing is false when the module loaded and the plugin then failed.
	importing bool
	detail    string
}

var patterns = sync.OnceValue(func() (p struct{ escape, link, quotedLine, errorLine *regexp.Regexp }) {
	p.escape = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)
	p.link = regexp.MustCompile(`failed to (import|apply) loader entry (.+?) \((.*?)\): `)
	p.quotedLine = regexp.MustCompile(`^\s*(\d+ \||-*\^+\s*$)`)
	p.errorLine = regexp.MustCompile(`^\s*(\[cause\]: )?\w*(Error|Exception)( \[\w+\])?: `)
	return p
})

// readCrash finds the error that ended a Harness. It reads from the end, because plugins may log alarming things and go on.
func readCrash(output string) crash {
	lines := strings.Split(strings.ReplaceAll(patterns().escape.ReplaceAllString(output, ""), "\r", ""), "\n")
	start := lastIndex(lines, func(line string) bool {
		return strings.HasPrefix(line, "Error: dsh: ") || strings.HasPrefix(line, "dsh: fatal ") || strings.HasPrefix(line, "dsh: startup failed")
	})
	from := start
	if trailer := lastIndex(lines, func(line string) bool { return strings.HasPrefix(line, "Node.js v") }); start < 0 && trailer >= 0 {
		// Node's own dump: a file, a source line, a caret, and then what was thrown.
		caret := lastIndex(lines[:trailer], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "^") })
		thrown := slices.IndexFunc(lines[caret+1:], func(line string) bool { return strings.TrimSpace(line) != "" })
		if caret < 0 {
			thrown = lastIndex(lines[:trailer], patterns().errorLine.MatchString)
		}
		start, from = caret+1+thrown, max(caret-2, 0)
	}
	if start < 0 {
		return crash{rows: listedFailures(lines)}
	}

	c := crash{headline: message(lines[start], lines[start+1:]), dump: strings.Join(lines[from:], "\n")}
	if strings.HasSuffix(lines[start], " did not activate") {
		c.rows = listedFailures(lines)
	}
	for i := start; i < len(lines); i++ {
		links := patterns().link.FindAllStringSubmatchIndex(lines[i], -1)
		if links == nil || !patterns().errorLine.MatchString(lines[i]) {
			continue
		}
		line, last := lines[i], links[len(links)-1]
		failure := rowFailure{id: line[last[4]:last[5]], name: line[last[6]:last[7]], importing: line[last[2]:last[3]] == "import", detail: message(line[last[1]:], lines[i+1:])}
		onlyRelays := failure.name == "cordis:include" || strings.HasPrefix(failure.detail, "loader entries failed") || strings.HasPrefix(failure.detail, "loader fibers failed")
		if !onlyRelays && !slices.ContainsFunc(c.rows, func(r rowFailure) bool { return r.id == failure.id }) {
			c.rows = append(c.rows, failure)
		}
	}
	return c
}

const maxMessageLines = 12

// message is an error's first line and those that continue it, up to its stack or the first line that it quotes from a file.
func message(first string, following []string) string {
	const maxWidth = 500
	kept := []string{first}
	for _, line := range following {
		trimmed := strings.TrimSpace(line)
		if len(kept) == maxMessageLines || trimmed == "" || strings.HasPrefix(trimmed, "at ") || patterns().errorLine.MatchString(line) || patterns().quotedLine.MatchString(line) {
			break
		}
		kept = append(kept, trimmed)
	}
	for i, line := range kept {
		if len(line) > maxWidth {
			// Cut between words, so that no secret is left too short to be recognised.
			kept[i] = line[:max(strings.LastIndexByte(line[:maxWidth], ' '), 0)] + " …"
		}
	}
	return strings.Join(kept, "\n")
}

// lastWords is the end of the output of a Harness that gave no error.
func lastWords(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "dsh web: ") || strings.HasPrefix(strings.TrimSpace(line), "at ")
	})
	if len(lines) == 0 {
		return ""
	}
	lines = lines[max(len(lines)-3, 0):]
	return message(lines[0], lines[1:])
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}
