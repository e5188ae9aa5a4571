package redact

import "strings"

// hideProjectFolders puts * for the folders under sessions/, such as --home-ann-thesis--, whose names spell out a path.
func hideProjectFolders(s string) string {
	if !strings.Contains(s, "--") {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); {
		end := skip(s, i+1, func(c byte) bool { return !oneOf(c, "/\\ \n\"'") })
		if name := s[i+1 : end]; oneOf(s[i], `/\`) && len(name) > len("----") && strings.HasPrefix(name, "--") && strings.HasSuffix(name, "--") {
			out.WriteString(s[i:i+1] + "*")
		} else {
			out.WriteString(s[i:end])
		}
		i = end
	}
	return out.String()
}
