package known

import (
	"regexp"
	"slices"

	"dsh-doctor/internal/finding"
)

// Rule is something to say about certain values of a setting.
type Rule struct {
	Matches, Lacks  string
	Platform        string
	Severity        finding.Severity
	Problem, Advice string
}

// Broken returns the first of the setting's rules that a value breaks on a platform, or nil.
func (s Setting) Broken(value, platform string) *Rule {
	i := slices.IndexFunc(s.Rules, func(r Rule) bool {
		return value != "" && (r.Platform == "" || r.Platform == platform) &&
			regexp.MustCompile(r.Matches).MatchString(value) && (r.Lacks == "" || !regexp.MustCompile(r.Lacks).MatchString(value))
	})
	if i < 0 {
		return nil
	}
	return &s.Rules[i]
}
