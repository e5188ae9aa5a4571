package scan

import (
	"slices"
	"strings"
	"unicode"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/lang"
)

// ParseCodes reads finding codes in any letter case, several to a value.
func ParseCodes(values []string) (codes []finding.Code, err error) {
	// Chinese keyboards give the wide commas.
	for _, word := range strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、", r) }) {
		code := finding.Code(strings.ToUpper(strings.ReplaceAll(word, "-", "_")))
		if code.Kind().Code == "" {
			return nil, unknownCode(word, string(code))
		}
		if !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes, nil
}

func unknownCode(typed, code string) error {
	var known []string
	for _, kind := range finding.Catalogue {
		known = append(known, string(kind.Code))
	}
	meant := Closest(code, known)
	hasEveryWord := func(name string) bool {
		return !slices.ContainsFunc(strings.Split(code, "_"), func(word string) bool { return !strings.Contains(name, word) })
	}
	if i := slices.IndexFunc(known, hasEveryWord); meant == "" && i >= 0 {
		meant = known[i]
	}
	if meant == "" {
		return lang.Errorf("%q is not a finding code; a scan prints each finding's code in brackets", typed)
	}
	return lang.Errorf("%q is not a finding code; did you mean %s?", typed, meant)
}

// Ignore sets the warnings and infos with these codes aside. An error stays, since the Harness will not work whoever accepts it.
func (r *Report) Ignore(codes []finding.Code) {
	kept := []finding.Finding{}
	for _, f := range r.Issues {
		if f.Severity != finding.Error && slices.Contains(codes, f.Code) {
			r.Ignored = append(r.Ignored, f)
		} else {
			kept = append(kept, f)
		}
	}
	r.IgnoredCodes, r.Issues, r.Summary = codes, kept, finding.Count(kept)
}
