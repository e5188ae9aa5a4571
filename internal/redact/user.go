package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const userMask = "<user>"

// HideUser masks these account names wherever they stand as a word, and whatever else tends to name a person:
// mail addresses, the paths of URLs, and the places that dependencies come from.
func (f *Filter) HideUser(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var words []string
	for _, name := range names {
		// "Ann Lee" and "ann.lee" also turn up in halves.
		for _, word := range append(strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == '.' }), name) {
			if utf8.RuneCountInString(word) > 1 && !isGenericAccount(word) {
				words = append(words, regexp.QuoteMeta(neutralise(word)))
			}
		}
	}
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	if f.hideUser = true; words != nil {
		f.userNames = regexp.MustCompile("(?i)" + strings.Join(words, "|"))
	}
}

// isGenericAccount spares the names that identify nobody, and whose masking would wreck ordinary sentences.
func isGenericAccount(name string) bool {
	return listed(strings.ToLower(name), " root user admin administrator home node runner app web dev test ubuntu debian arch linux git dsh deepseek harness doctor ")
}

type rewrite struct {
	pattern *regexp.Regexp
	with    string
}

var personalShapes = sync.OnceValue(func() []rewrite {
	const rest = "[^\\s\"'`)\\]，。；、）]*[^\\s\"'`)\\].,;:，。；、）：]"
	return []rewrite{
		{regexp.MustCompile(`(?i)\b((?:https?|wss?|ssh|git)://)[^\s/]*@`), "$1"},
		{regexp.MustCompile(`(?i)\b((?:https?|wss?|ssh|git)://[^\s/]+/)` + rest), "$1…"},
		{regexp.MustCompile(`\bgit@([\w.-]+):` + rest), "$1:…"},
		{regexp.MustCompile(`\b(github|gitlab|bitbucket|gist):[\w-]` + rest), "$1:…"},
		{regexp.MustCompile(`\b(link|file|portal):[^\s/]` + rest), "$1:…"},
		{regexp.MustCompile(`(^|[^\w./\\+-])[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b`), "$1" + userMask},
		{regexp.MustCompile(`(^|[\s"'(，。；、：（])--[^\s"'/\\-][^\s"'/\\]*--`), "$1*"},
	}
})

func (f *Filter) withoutUser(s string) string {
	for _, shape := range personalShapes() {
		s = shape.pattern.ReplaceAllString(s, shape.with)
	}
	if f.userNames == nil {
		return s
	}
	var out strings.Builder
	done := 0
	for _, match := range f.userNames.FindAllStringIndex(s, -1) {
		start, end := match[0], match[1]
		startsWord := isWide(s[start]) || !isLetter(at(s, start-1)) || at(s, start-3) == '%' || followsEscape(s, start)
		if startsWord && (isWide(s[end-1]) || !isLetter(at(s, end))) {
			out.WriteString(s[done:start] + userMask)
			done = end
		}
	}
	return out.String() + s[done:]
}
