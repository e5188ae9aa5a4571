package redact

import (
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
)

// alias is a short name for a folder.
type alias struct {
	parts   []string // the folder's path, split at its separators
	windows bool
	name    string
}

// Alias has dir and all below it shown under name once HidePaths has been called. The deepest
// alias wins. A filesystem root or a relative dir is ignored.
func (f *Filter) Alias(dir, name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.addAlias(dir, name)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		f.addAlias(resolved, name)
	}
}

// Rename is Alias for a folder that may already have one.
func (f *Filter) Rename(dir, name string) {
	f.mu.Lock()
	f.aliases = slices.DeleteFunc(f.aliases, func(a alias) bool { return slices.Equal(a.parts, pathParts(dir)) })
	f.mu.Unlock()
	f.Alias(dir, name)
}

func (f *Filter) addAlias(dir, name string) {
	a := alias{parts: pathParts(dir), name: name, windows: driveLength(dir) > 0 || strings.HasPrefix(dir, `\\`)}
	known := slices.ContainsFunc(f.aliases, func(other alias) bool { return other.name == name && slices.Equal(other.parts, a.parts) })
	if !known && (a.windows && len(a.parts) > 1 || strings.HasPrefix(dir, "/") && len(a.parts) > 0) {
		f.aliases = append(f.aliases, a)
		slices.SortStableFunc(f.aliases, func(a, b alias) int { return len(b.parts) - len(a.parts) })
	}
}

func aliasAt(s string, aliases []alias) (length int, name string) {
	for _, a := range aliases {
		if length := a.match(s); length > 0 {
			return length, a.name
		}
	}
	return 0, ""
}

// match measures the folder's path at the start of s, however that is spelled, or returns 0.
func (a alias) match(s string) int {
	i := 0
	for _, part := range a.parts {
		i = skip(s, i, isSeparator)
		length := a.matchPart(s[i:], part)
		if length == 0 {
			return 0
		}
		i += length
		// The name must end here, or with the full stop of a sentence.
		if end := skip(s, i, func(c byte) bool { return c == '.' }); !isSeparator(at(s, i)) && nameLength(s[end:]) > 0 {
			return 0
		}
	}
	return i
}

func (a alias) matchPart(s, part string) int {
	i := 0
	for _, r := range part {
		want := string(r)
		switch {
		case at(s, i) == '%' && hasPrefixFold(s[i:], percentEncoded(want)):
			i += len("%00") * len(want)
		case strings.HasPrefix(s[i:], want), a.windows && hasPrefixFold(s[i:], want):
			i += len(want)
		default:
			return 0
		}
	}
	return i
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// percentEncoded spells char as a file: URL may.
func percentEncoded(char string) string {
	var out strings.Builder
	for i := range len(char) {
		out.WriteString("%" + hex.EncodeToString([]byte{char[i]}))
	}
	return out.String()
}
