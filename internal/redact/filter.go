// Package redact is the one filter that all output passes. It masks secrets, hides
// paths and disarms text that a terminal would act on.
//
// It scans by hand rather than with regular expressions, so that a run which prints
// a few innocent lines has nothing to compile.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mask stands in for a secret.
const Mask = "<redacted>"

// Filter cleans text for output. It is safe for concurrent use.
type Filter struct {
	mu        sync.RWMutex
	learned   literals
	aliases   []alias
	hidePaths bool
	hideUser  bool
	userNames *regexp.Regexp
}

// New returns a filter that knows secrets by their shape alone and leaves paths as they are.
func New() *Filter {
	return &Filter{}
}

// String masks secrets, hides paths once HidePaths has been called, and neutralises terminal
// escapes, invalid UTF-8, and control and bidi characters other than \n and \t.
func (f *Filter) String(s string) string {
	f.mu.RLock()
	defer f.mu.RUnlock()

	// First, because a colour code between a key and its value would hide the pair.
	s = neutralise(s)
	if f.hidePaths {
		// A folder's name may look like a secret, and once that is masked the rest of its path would show.
		s = replacePaths(s, func(start int) (int, string) { return aliasAt(s[start:], f.aliases) })
	}
	// A replacement can change how its neighbours read, so go on until nothing moves.
	const maxPasses = 8
	for range maxPasses {
		before := s
		s = maskSpans(s, append(findSecrets(s, prose), f.learned.find(s)...))
		if f.hidePaths {
			s = hideProjectFolders(hidePaths(s, f.aliases))
		}
		if s == before {
			break
		}
	}
	if f.hideUser {
		s = f.withoutUser(s)
	}
	return s
}

// Lines returns the lines of a config file, as split at each \n and without their line ends,
// with its secrets masked. It masks more readily than String, which must spare prose.
func Lines(text string) []string {
	lines := strings.Split(lately.masked(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines
}

// IsSecret reports whether a config entry holds a literal secret. It drives a warning,
// so references, placeholders and the dummy keys of local servers do not count.
func IsSecret(key, value string) bool {
	value = strings.TrimSpace(value)
	for _, found := range findSecrets(value, prose) {
		if part := value[found.start:found.end]; !isHarmless(part) && !isWordy(part) {
			return true
		}
	}
	value = value[schemeLength(value):]
	name := readKey(key)
	switch {
	case isHarmless(value):
		return false
	case name.rank == rankSecret:
		return name.password || len(value) >= 8 && !isWordy(value)
	default:
		return name.rank != rankInnocent && tokenLength(value) == len(value) && looksGenerated(value)
	}
}
