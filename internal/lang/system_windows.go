package lang

import "golang.org/x/sys/windows"

// systemLanguages are the user's display languages, best first.
func systemLanguages() []string {
	tags, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME) // without them, English
	return tags
}
