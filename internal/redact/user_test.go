package redact

import "testing"

func TestHideUser(t *testing.T) {
	filter := New()
	filter.HidePaths()
	filter.HideUser("Ann Lee", "张伟", "root", "")
	for text, want := range map[string]string{
		"ANN cannot sleep, says lee_2":                 "<user> cannot sleep, says <user>_2",
		"用户张伟的插件":                                      "用户<user>的插件",
		"x@file+..+home+ann+x and %2Fann%2F":           "x@file+..+home+<user>+x and %2F<user>%2F",
		"from git+ssh://git@example.com/bob/x.git.":    "from git+ssh://example.com/….",
		"git@example.com:bob/x or github:bob/x#main":   "example.com:… or github:…",
		`link:../bob/x, file:C:\Users\bob\x.tgz`:       "link:…, file:…",
		"mail bob@example.com about --home-bob-work--": "mail <user> about *",
		"the root of @scope/x@1.0.0-rc.one, --json":    "the root of @scope/x@1.0.0-rc.one, --json",
		"see https://nodejs.org, the file: URL":        "see https://nodejs.org, the file: URL",
	} {
		if got := filter.String(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
