package redact

import (
	"regexp"
	"strings"
	"sync"
)

var namedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:name|key)["']?: *["']?([\w-]+)["']?[\s,]*["']?value["']?: *["']?([^\r\n"'},]+)`)
})

// namedValues finds secrets in pairs such as {name: X-Api-Key, value: …}, where the telling name is itself a value.
func (s *scanner) namedValues() {
	if !strings.Contains(s.text, "value") {
		return
	}
	for _, match := range namedValue().FindAllStringSubmatchIndex(s.text, -1) {
		if readKey(s.text[match[2]:match[3]]).rank == rankSecret && !isHarmless(s.text[match[4]:match[5]]) {
			s.spans = append(s.spans, span{match[4], match[5]})
		}
	}
}
