package redact

import (
	"strings"
	"unicode"
)

// hideProjectFolders puts * for the folders under sessions/, such as --home-ann-thesis--, whose names spell out a path.
func hideProjectFolders(s string) string {
	if !strings.Contains(s, "--") {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); {
		end := skip(s, i+1, func(c byte) bool { return !oneOf(c, "/\\ \n\"'") })
		end = i + 1 + beforeChineseMark(s[i+1:end])
		if name := s[i+1 : end]; oneOf(s[i], `/\`) && len(name) > len("----") && strings.HasPrefix(name, "--") && strings.HasSuffix(name, "--") {
			out.WriteString(s[i:i+1] + "*")
		} else {
			out.WriteString(s[i:end])
		}
		i = end
	}
	return out.String()
}

// beforeChineseMark measures a folder's name where Chinese goes on after it with no space.
func beforeChineseMark(name string) int {
	for i, r := range name {
		if isWide(name[i]) && unicode.IsPunct(r) && strings.HasSuffix(name[:i], "--") {
			return i
		}
	}
	return len(name)
}
