package report

import (
	"os"
	"strings"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
)

// Teach gives a filter the secrets of a setup, so that they are masked even where a plugin prints one bare, and the names for its folders.
func Teach(filter *redact.Filter, setup harness.Setup) {
	filter.Alias(setup.Project, "<project>")
	if user, err := os.UserHomeDir(); err == nil {
		filter.Alias(user, "~")
	}
	if setup.Install != nil {
		filter.Alias(setup.Install.Root(), "<installation>")
	}
	filter.Alias(string(setup.Home), "$DSH_HOME")

	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); redact.IsSecret(name, value) {
			filter.Learn(value)
		}
	}
	// Every value in the credentials file is a secret, whatever its name and however broken the file.
	for line := range strings.Lines(string(setup.Read(setup.Home.Path(harness.CredentialsName)).Data)) {
		if _, value, found := strings.Cut(line, ":"); found {
			filter.Learn(strings.Trim(value, " \t\r\n'\""))
		}
	}
	files := append(setup.Dotenvs(), setup.Home.Path(harness.CredentialsName), setup.Home.Path(harness.SettingsName), setup.Home.Path(harness.PatchName))
	for _, name := range setup.Home.Profiles() {
		files = append(files, setup.Home.Path("profiles", name, harness.PatchName))
	}
	for _, path := range files {
		filter.LearnFrom(setup.Read(path).Data)
	}
}
