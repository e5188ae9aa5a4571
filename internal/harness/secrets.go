package harness

import (
	"os"
	"path/filepath"
	"strings"

	"dsh-doctor/internal/redact"
)

// TeachFolders gives a filter the names for the setup's folders.
func (s Setup) TeachFolders(filter *redact.Filter) {
	filter.Alias(s.Project, "<project>")
	if user, err := os.UserHomeDir(); err == nil {
		filter.Alias(user, "~")
	}
	if s.Install != nil {
		filter.Alias(s.Install.Root(), "<installation>")
	}
	filter.Alias(string(s.Home), "$DSH_HOME")
}

// TeachSecrets gives a filter the setup's secrets, so that they are masked even where a plugin prints one bare.
func (s Setup) TeachSecrets(filter *redact.Filter) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); redact.IsSecret(name, value) {
			filter.Learn(value)
		}
	}
	// Every value in the credentials file is a secret, whatever its name and however broken the file.
	for line := range strings.Lines(string(s.Read(s.Home.Path(CredentialsName)).Data)) {
		if _, value, found := strings.Cut(line, ":"); found {
			filter.Learn(strings.Trim(value, " \t\r\n'\""))
		}
	}
	files := append(s.Dotenvs(), s.Home.Path(CredentialsName), s.Home.Path(SettingsName), s.Home.Path(PatchName))
	profiles := s.Home.Profiles()
	if s.Checkout != nil {
		profiles = append(profiles, s.Checkout.Profiles...)
	}
	for _, name := range profiles {
		files = append(files, filepath.Join(s.profileDir(name), PatchName))
	}
	for _, path := range files {
		filter.LearnFrom(s.Read(path).Data)
	}
}
