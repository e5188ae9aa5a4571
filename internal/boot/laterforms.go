package boot

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Later Harnesses go on without a plugin that fails, and list what they left out.

var laterPatterns = sync.OnceValue(func() (p struct{ entry, skipped, token *regexp.Regexp }) {
	p.entry = regexp.MustCompile(`^(\S+) \((\S+)\): (.*)$`)
	p.skipped = regexp.MustCompile(`(?m)^dsh: (?:skipping profile bundle "(.+?)"|disabling profile plugin row "(.+?)"): (.*)$`)
	p.token = regexp.MustCompile(`(?m)^dsh web: \S*[?&]token=([\w-]+)\s`)
	return p
})

// listedFailures reads the rows under "N entries did not activate" and under "Failed plugins". Those that only wait are the probe's to report.
func listedFailures(lines []string) (rows []rowFailure) {
	add := func(id, name, first string, following []string) {
		detail, importing := strings.CutPrefix(first, "failed to import")
		if !strings.HasPrefix(first, "pending (") && !slices.ContainsFunc(rows, func(r rowFailure) bool { return r.id == id }) {
			if end := slices.IndexFunc(following, laterPatterns().entry.MatchString); end >= 0 {
				following = following[:end]
			}
			rows = append(rows, rowFailure{id, name, importing, message(withoutErrorName(strings.TrimPrefix(detail, ": ")), following)})
		}
	}
	listing := false
	for i, line := range lines {
		listing = listing || strings.HasSuffix(line, " did not activate") && strings.Contains(line, "dsh: ")
		if !listing {
			continue
		}
		ahead := lines[i+1 : min(i+1+maxMessageLines, len(lines))]
		if match := laterPatterns().entry.FindStringSubmatch(line); match != nil {
			add(match[1], match[2], match[3], ahead)
		} else if name, found := strings.CutPrefix(line, "    Package: "); found && len(ahead) > 0 {
			details := ahead[1:]
			if end := slices.IndexFunc(details, func(line string) bool { return !strings.HasPrefix(line, "    ") }); end >= 0 {
				details = details[:end]
			}
			add(strings.TrimSuffix(strings.TrimSpace(lines[i-1]), " (required)"), name, strings.TrimSpace(ahead[0]), details)
		}
	}
	return rows
}

func withoutErrorName(line string) string {
	if name := patterns().errorLine.FindString(line); name != "" {
		return line[len(name):]
	}
	return line
}

// leftOut is a bundle or a row that the Harness refused before any plugin started, so that the probe cannot see it.
type leftOut struct{ bundle, row, reason string }

func readLeftOut(output string) (list []leftOut) {
	if !strings.Contains(output, "dsh: ") {
		return nil
	}
	for _, match := range laterPatterns().skipped.FindAllStringSubmatch(output, -1) {
		list = append(list, leftOut{match[1], match[2], message(withoutErrorName(strings.TrimSpace(match[3])), nil)})
	}
	return list
}

// tokenIn reads the login token from our own child's URL line, whatever scheme and host that shows.
func tokenIn(output string) string {
	if match := laterPatterns().token.FindStringSubmatch(output); match != nil {
		return match[1]
	}
	return ""
}
