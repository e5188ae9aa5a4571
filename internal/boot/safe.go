package boot

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// safeHomeOf is kept from one start to the next, so that nothing which the Harness saves there is lost.
func safeHomeOf(home harness.Home) harness.Home { return harness.Home(home.DoctorDir("safe-mode")) }

// SafeMode is a home with only the Harness's own bundles, whose patch points at the user's data.
type SafeMode struct {
	// LeftOut are the user's files and folders that the Harness would refuse.
	LeftOut []string
	// Guessed are the user's patches that could be read only in part.
	Guessed []string
	// Bare says that all which the user has configured is left out, the model route and the agent's limits too.
	Bare bool
	// user is the profile as it is or, where a layer is broken, as it was meant.
	user *harness.Profile
}

// NewSafeMode plans a safe start for a profile, however broken its files are.
func NewSafeMode(s scan.Subject) *SafeMode {
	m := &SafeMode{user: s.Profile}
	if s.Composed() {
		return m
	}
	meant := harness.Draft{s.Manifest.File.Path: m.manifest()}
	for _, layer := range []*harness.Layer{s.Patch, s.HomePatch} {
		if path := layer.File.Path; !layer.Sound() {
			var whole bool
			if meant[path], _, whole = yamlfile.Mend(layer.File.Data, yamlfile.Patch, yamlfile.List); !whole || len(bytes.TrimSpace(layer.File.Data)) == 0 {
				meant[path], m.Guessed = guessPatch(s, layer.File), append(m.Guessed, path)
			}
		}
	}
	m.user = s.Profile.After(meant)
	// With the wrong sessions folder, the Harness would strike the user's sessions from its stores.
	if m.Guessed != nil && !harness.Exists(m.place(harness.SessionsPlace)) {
		m.leaveOut(m.place(harness.StoragesPlace))
	}
	return m
}

// guessPatch is the entries that can still be read, after those of the last healthy checkpoint.
func guessPatch(s scan.Subject, file harness.File) []byte {
	salvaged, _, _ := yamlfile.Salvage(file.Data, yamlfile.Patch, yamlfile.List, "unreadable")
	versions := []harness.File{{Data: salvaged}}
	if baseline := s.Baseline(); baseline != nil {
		versions = slices.Insert(versions, 0, baseline.Then().Read(file.Path))
	}
	entries := []any{}
	for _, version := range versions {
		items, _ := harness.ParseYAML(version, yamlfile.Patch).Root().Value().([]any)
		entries = append(entries, items...)
	}
	return asJSON(entries)
}

// Home is where safe mode keeps its own files.
func (m *SafeMode) Home() harness.Home { return safeHomeOf(m.user.Home) }

// Build lays the safe home out, and returns its profile.
func (m *SafeMode) Build() (*harness.Profile, error) {
	setup := m.user.Setup
	setup.Home, setup.Draft, setup.Overlays = m.Home(), nil, nil
	dir := setup.Home.ProfileDir(m.user.Name)
	err := errors.Join(disk.MkdirPrivate(m.user.Home.DoctorDir()), m.Clear(), os.RemoveAll(dir))
	if err == nil {
		err = errors.Join(
			disk.Write(filepath.Join(dir, harness.ManifestName), m.manifest(), 0o600),
			disk.Write(filepath.Join(dir, harness.PatchName), asJSON(m.patch()), 0o600), m.linkRest())
	}
	if slices.Contains(m.LeftOut, filepath.Join(setup.Project, harness.DotenvName)) {
		setup.Project = string(setup.Home)
	}
	return setup.Load(m.user.Name), err
}

// Clear removes the links in the safe home, and the files that stood in for the user's, with any secret saved there.
func (m *SafeMode) Clear() error {
	entries, _ := os.ReadDir(string(m.Home()))
	var errs []error
	for _, entry := range entries {
		// Windows links a file with a hard link, which looks like any file.
		if name := entry.Name(); !entry.IsDir() && (disk.IsLink(entry.Type()) || isDataPlace(name) || harness.Exists(m.user.Home.Path(name))) {
			errs = append(errs, os.Remove(m.Home().Path(name)))
		}
	}
	return errors.Join(errs...)
}

func isDataPlace(name string) bool {
	return strings.HasPrefix(name, "settings.") || slices.ContainsFunc(dataPlaces, func(place harness.DataPlace) bool { return strings.HasPrefix(name, place.Default) })
}

func (m *SafeMode) manifest() []byte {
	return asJSON(map[string]any{"private": true, "dsh": map[string]any{"profile": map[string]any{"bundles": m.bundles()}}})
}

// bundles are those that the Harness gives this profile. A custom one, whose front end is a plugin, gets the web page.
func (m *SafeMode) bundles() []string {
	if own := m.user.Template(); own != nil {
		return own
	}
	if m.user.Bundle(harness.HeadlessBundle) != nil {
		return m.user.Dialect().Templates["headless"]
	}
	return m.user.Dialect().Templates["web"]
}

// place is where the user keeps some data. Code that computes a path is no reason to go without the usual one.
func (m *SafeMode) place(place harness.DataPlace) string {
	if path := m.user.Locate(place); path != "" {
		return path
	}
	return m.user.Home.Path(place.Default)
}

func (m *SafeMode) patch() []any {
	entries := []any{}
	for _, place := range dataPlaces {
		if !m.Lacks(place) && (place != harness.SettingsPlace || m.user.Dialect().ReadsSettingsFile) {
			config := map[string]any{place.Key: m.place(place)}
			if compression := m.user.Row(place.Row).Get("config").Get("compression"); compression != nil {
				config["compression"] = compression.Value()
			}
			entries = append(entries, map[string]any{"id": place.Row, "config": config})
		}
	}
	// The user may have switched these off, in a patch that cannot be read.
	for _, id := range harness.UploadRows {
		entries = append(entries, switchOff(id))
	}
	for _, row := range m.user.Rows() {
		if m.Bare || !row.Layer.Shipped() || !harness.RoutesModel(row.ID()) && !harness.Guards(row.ID()) {
			continue
		}
		for _, key := range []string{"config", "disabled"} {
			// A guard that is switched off has usually made way for a plugin's, which is not there now.
			if last := row.Last(key); last != nil && last.Layer.Bundle == nil && (key == "config" || strings.HasPrefix(row.ID(), "tool-")) {
				entries = append(entries, map[string]any{"id": row.ID(), key: last.Value.Value()})
			}
		}
	}
	return entries
}

// linkRest offers all else in the home, such as skills, presets and attachments.
func (m *SafeMode) linkRest() error {
	home := m.user.Home
	// Sessions refer to these, so new ones must not end up in the safe home.
	var errs []error
	for _, name := range []string{"attachments", ".agent-presets", "skills"} {
		errs = append(errs, os.MkdirAll(home.Path(name), 0o700))
	}
	entries, _ := os.ReadDir(string(home))
	for _, entry := range entries {
		name := entry.Name()
		withheld := slices.Contains([]string{"doctor", "profiles", harness.PatchName, harness.ModulesName}, name) || slices.Contains(m.LeftOut, home.Path(name))
		if !isDataPlace(name) && !withheld && !harness.Exists(m.Home().Path(name)) {
			errs = append(errs, link(home.Path(name), m.Home().Path(name)))
		}
	}
	return errors.Join(errs...)
}

// Avoid leaves out the data in which a scan of the safe home found errors, and reports whether that is any more than before.
func (m *SafeMode) Avoid(found []finding.Finding) bool {
	before := len(m.LeftOut)
	candidates := m.user.Dotenvs()
	if !slices.Contains(m.bundles(), harness.WebBundle) {
		candidates = candidates[len(candidates)-1:] // a task must not run in another folder
	}
	for _, place := range dataPlaces {
		candidates = append(candidates, m.place(place))
	}
	for _, f := range found {
		if f.Severity != finding.Error || f.Code.Kind().AfterStart() && f.Code != finding.SessionCorrupt {
			continue
		}
		if f.File == m.Home().Path(harness.DotenvName) {
			f.File = m.user.Home.Path(harness.DotenvName)
		}
		for _, path := range candidates {
			if _, inside := harness.Within(path, f.File); inside {
				m.leaveOut(path)
			}
		}
	}
	return len(m.LeftOut) > before
}

// StripBare leaves out all that the user has configured, and reports whether that had not been tried.
func (m *SafeMode) StripBare() bool {
	if m.Bare {
		return false
	}
	m.Bare = true
	m.leaveOut(m.place(harness.SettingsPlace))
	return true
}

// Lacks reports whether one of the user's data places is left out, so that the safe home stands in for it.
func (m *SafeMode) Lacks(place harness.DataPlace) bool {
	return slices.Contains(m.LeftOut, m.place(place))
}

func (m *SafeMode) leaveOut(path string) {
	if slices.Contains(m.LeftOut, path) || !harness.Exists(path) {
		return
	}
	if m.LeftOut = append(m.LeftOut, path); path == m.place(harness.SessionsPlace) {
		m.leaveOut(m.place(harness.StoragesPlace)) // the stores list the sessions, and would lose them
	}
}

// Arguments drops the user's overlays, and chooses a port if they gave none: their usual one, or any if that is taken.
func (m *SafeMode) Arguments(given Arguments) Arguments {
	given.Overlays = nil
	if given.Port != NoPort || !slices.Contains(m.bundles(), harness.WebBundle) {
		return given
	}
	port := m.user.Port(NoPort)
	if port == 0 {
		port = harness.DefaultPort
	}
	if tryPort(port) != nil {
		port = 0
	}
	return given.onPort(port)
}
