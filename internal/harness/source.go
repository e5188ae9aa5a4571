package harness

import "strings"

// SourceOf is the kind of place that a dependency's spec names: npm, link, file, git or url.
func SourceOf(spec string) string {
	switch scheme, _, hasScheme := strings.Cut(spec, ":"); {
	case scheme == "link" || scheme == "file":
		return scheme
	case scheme == "npm" || !hasScheme && !strings.Contains(spec, "/"):
		return "npm"
	case !hasScheme || scheme == "bitbucket" || strings.HasPrefix(scheme, "git") || strings.Contains(spec, ".git"):
		return "git"
	}
	return "url"
}
