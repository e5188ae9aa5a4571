// Package harness knows what a DeepSeek Harness is: its home, its installation,
// the dialect of its version, and how it composes a profile. It only reads, and
// what is wrong with a file is data in the result, not an error.
package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dsh-doctor/internal/lang"
)

// File names that the Harness fixes.
const (
	ManifestName    = "package.json"
	PatchName       = "cordis.patch.yml"
	RootConfigName  = "cordis.yml"
	WorkspaceName   = "pnpm-workspace.yaml"
	LockfileName    = "pnpm-lock.yaml"
	ModulesName     = "node_modules"
	SettingsName    = "settings.yaml"
	CredentialsName = ".credentials.yaml"
	DotenvName      = ".env"
)

// Home is the absolute path of a Harness home.
type Home string

// HomeFrom reads a value of DSH_HOME as the Harness does, for a process with that user folder and working folder.
func HomeFrom(value, user, cwd string) Home {
	if strings.TrimSpace(value) == "" {
		value = "~/.dsh"
	}
	if value == "~" || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, `~\`) {
		value = filepath.Join(user, value[min(2, len(value)):])
	}
	if !filepath.IsAbs(value) {
		value = filepath.Join(cwd, value)
	}
	return Home(filepath.Clean(value))
}

// Path joins elements to the home.
func (h Home) Path(elements ...string) string {
	return filepath.Join(append([]string{string(h)}, elements...)...)
}

// ProfileDir is where the named profile lives.
func (h Home) ProfileDir(name string) string { return h.Path("profiles", name) }

// Fallback is the folder of links through which plugins import the Harness's own packages.
func (h Home) Fallback() string { return h.Path("profiles", ModulesName) }

// DoctorDir is where the Doctor keeps its state.
func (h Home) DoctorDir(elements ...string) string {
	return h.Path(append([]string{"doctor"}, elements...)...)
}

// Profiles lists the folders that are, or have been, a profile. A stray copy of a patch is none.
func (h Home) Profiles() []string {
	entries, _ := os.ReadDir(h.Path("profiles")) // an unreadable folder is the permission check's to report
	var names []string
	for _, entry := range entries {
		if CheckProfileName(entry.Name()) != nil {
			continue
		}
		for _, file := range []string{ManifestName, RootConfigName, ModulesName} {
			if _, err := os.Stat(h.Path("profiles", entry.Name(), file)); err == nil || errors.Is(err, fs.ErrPermission) {
				names = append(names, entry.Name())
				break
			}
		}
	}
	return names
}

// CheckProfileName refuses the names that the Harness refuses.
func CheckProfileName(name string) error {
	if name == "" || name == "." || name == ".." || name == ModulesName || strings.ContainsAny(name, "/\\\x00") {
		return lang.Errorf("%q is not a profile name: give the name of a folder in $DSH_HOME/profiles, such as web", name)
	}
	return nil
}

// Within returns path relative to dir, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// Exists reports whether path leads to something, through links too.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// RealPath resolves links, and leaves a path that leads nowhere as it is.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
