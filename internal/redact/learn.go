package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	shortestLiteral = 8
	shortestPhrase  = 20 // a shorter run of plain words may well be the name of something
	fragmentLength  = 12
	// Past this many literals, a secret is known only whole. A real home has a few hundred.
	maxFragments = 100_000
)

// Learn masks these values from now on, wherever they appear, also escaped or cut short.
// It ignores a value that is too short or too common to be masked without wrecking other text.
func (f *Filter) Learn(values ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, value := range values {
		for line := range strings.Lines(neutralise(value)) {
			f.learned.addSecret(strings.TrimSpace(line))
		}
	}
}

// LearnFrom learns the secrets in text such as YAML, JSON, .env or .npmrc, which need not be well formed.
func (f *Filter) LearnFrom(text []byte) {
	// Without its NULs, ASCII saved as UTF-16 reads like any other.
	config := strings.ReplaceAll(string(text), "\x00", "")
	for _, found := range findSecrets(config, harvest) {
		f.Learn(config[found.start:found.end])
	}
}

// literals is a set of strings, indexed so that the cost of a search does not grow with their number.
type literals struct {
	known   map[string]bool
	lengths map[string][]int // by the first shortestLiteral bytes
}

func (l *literals) addSecret(secret string) {
	if len(secret) < shortestLiteral || isHarmless(secret) || strings.Contains(secret, Mask) ||
		isWordy(secret) && len(secret) < shortestPhrase {
		return
	}
	quoted := strconv.Quote(secret)
	l.add(secret)
	l.add(quoted[1 : len(quoted)-1])
	l.add(url.QueryEscape(secret))
	// Parsers clip the lines that they quote, which leaves a piece of the secret without its key.
	for i := 0; i+fragmentLength <= len(secret) && len(l.known) < maxFragments; i++ {
		if fragment := secret[i : i+fragmentLength]; tokenLength(fragment) == fragmentLength && jumps(fragment) >= 2 {
			l.add(fragment)
		}
	}
}

func (l *literals) add(literal string) {
	if l.known == nil {
		l.known, l.lengths = map[string]bool{}, map[string][]int{}
	}
	l.known[literal] = true
	if head := literal[:shortestLiteral]; !slices.Contains(l.lengths[head], len(literal)) {
		l.lengths[head] = append(l.lengths[head], len(literal))
	}
}

func (l *literals) find(s string) []span {
	var spans []span
	for i := 0; l.known != nil && i+shortestLiteral <= len(s); i++ {
		for _, length := range l.lengths[s[i:i+shortestLiteral]] {
			if i+length <= len(s) && l.known[s[i:i+length]] {
				spans = append(spans, span{i, i + length})
			}
		}
	}
	return spans
}
