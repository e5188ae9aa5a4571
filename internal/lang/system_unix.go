//go:build unix

package lang

// systemLanguages is empty because the environment says it all here.
func systemLanguages() []string { return nil }
