package boot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
)

// Plugins keep data of their own in the home and may fail on it, so a shadow gets a copy, up to these limits.
const (
	maxMirroredFiles = 2000
	maxMirroredBytes = 64 << 20
	maxMirrorDepth   = 12
	maxPluginFiles   = 1000
	maxPluginBytes   = 16 << 20
)

// shadow is a throw-away home that behaves like the real one. Code and secrets are linked, all that
// a boot may write is copied, and the draft is applied.
type shadow struct {
	home harness.Home
	real *harness.Profile
	// origin is the user's home where real is only a Copy of it. Config may still name paths there.
	origin harness.Home
	// elsewhere holds the stand-ins for data that the profile keeps outside its home.
	elsewhere     string
	handled       map[string]bool
	copiedPlugins []string
	// copiesDotenv is for a stranger's plugin, which might write through a link.
	copiesDotenv bool
	files        int
	bytes        int64
}

// newShadow fills dir, keeping only the links that an earlier trial's Harness made there.
func newShadow(dir string, p *harness.Profile) (*shadow, error) {
	s := &shadow{home: harness.Home(filepath.Join(dir, "home")), elsewhere: filepath.Join(dir, "elsewhere"), real: p, handled: map[string]bool{}}
	return s, s.fill(s.placePlugins)
}

func (s *shadow) fill(placeCode func() error) error {
	p := s.real
	for _, name := range []string{"doctor", "profiles", "attachments", "logs"} {
		s.handled[p.Home.Path(name)] = true
	}
	err := errors.Join(os.RemoveAll(s.elsewhere), emptyExcept(string(s.home), "profiles"), emptyExcept(s.home.Path("profiles"), harness.ModulesName))
	if err != nil {
		return err
	}
	for _, step := range []func() error{s.placeFallback, s.placeData, s.placeConfig, placeCode, s.placeRest} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func emptyExcept(dir, spared string) error {
	entries, _ := os.ReadDir(dir)
	var errs []error
	for _, entry := range entries {
		if entry.Name() != spared {
			errs = append(errs, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(append(errs, os.MkdirAll(dir, 0o700))...)
}

// twin is the shadow's counterpart of a path in the real home, or "" for a path outside it.
func (s *shadow) twin(path string) string {
	if rel, inside := harness.Within(string(s.real.Home), path); inside {
		return s.home.Path(rel)
	}
	if rel, inside := harness.Within(string(s.origin), path); inside && s.origin != "" {
		return s.home.Path(rel)
	}
	return ""
}

// placeOf is where the shadow keeps one of the Harness's data places.
func (s *shadow) placeOf(place harness.DataPlace) string {
	source := s.real.Locate(place)
	if twin := s.twin(source); twin != "" {
		return twin
	}
	return filepath.Join(s.elsewhere, place.Row, filepath.Base(place.Default)+filepath.Ext(source))
}

var dataPlaces = []harness.DataPlace{harness.SettingsPlace, harness.CredentialsPlace, harness.StoragesPlace, harness.SessionsPlace}

func (s *shadow) placeData() error {
	for _, place := range dataPlaces {
		source, target := s.real.Locate(place), s.placeOf(place)
		var err error
		switch {
		case source == "" || s.real.Draft.Removes(source):
		case place == harness.CredentialsPlace:
			err = linkUnlessPipe(source, target)
		case place == harness.SessionsPlace:
			err = s.placeSessions(source, target)
		case place == harness.StoragesPlace:
			for path := range s.real.Stores() {
				err = errors.Join(err, s.copyFile(path, filepath.Join(target, filepath.Base(path))))
			}
			if s.twin(source) != "" {
				continue // plugins' own stores follow with the rest of the home
			}
		default:
			err = s.copyFile(source, target)
		}
		if s.handled[source] = true; err != nil {
			return err
		}
	}
	s.handled[s.real.Home.Path(harness.SessionsPlace.Default)] = true
	return nil
}

func (s *shadow) placeConfig() error {
	for _, path := range checkpoint.ConfigFiles(s.real) {
		if checkpoint.Matters(s.real, path) && !s.handled[path] {
			if err := s.copyFile(path, s.twin(path)); err != nil {
				return err
			}
		}
	}
	if dotenv := s.real.Home.Path(harness.DotenvName); s.real.Draft[dotenv] != nil {
		return s.copyFile(dotenv, s.twin(dotenv))
	}
	return nil
}

func (s *shadow) placeRest() error {
	s.handled[s.real.Path(harness.RootConfigName)] = true
	return errors.Join(s.mirror(s.real.Dir, 0), s.mirror(string(s.real.Home), 0))
}

// mirror copies a folder of the home, within the limits.
func (s *shadow) mirror(dir string, depth int) error {
	entries, _ := os.ReadDir(dir) // what the user cannot list, the Harness cannot either
	if err := os.MkdirAll(s.twin(dir), 0o700); err != nil {
		return err
	}
	// Files first: a loose plugin matters more than a deep cache.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return int(a.Type()&fs.ModeDir>>31) - int(b.Type()&fs.ModeDir>>31) })
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil || s.handled[path] || s.real.Draft.Removes(path) || name == ".git" || name == ".dsh-module-fallback" || strings.HasSuffix(name, ".lock"):
			continue
		case name == harness.ModulesName:
			err = s.linkModules(path)
		case info.IsDir() && disk.IsLink(entry.Type()) && leadsBack(path):
		case info.IsDir() && depth < maxMirrorDepth && s.files < maxMirroredFiles:
			s.files++
			err = s.mirror(path, depth+1)
		case !info.Mode().IsRegular():
		case name == harness.DotenvName && !s.copiesDotenv || strings.HasPrefix(name, ".credentials"):
			err = link(path, s.twin(path))
		case s.files < maxMirroredFiles && s.bytes+info.Size() <= maxMirroredBytes:
			s.files, s.bytes = s.files+1, s.bytes+info.Size()
			err = s.copyFile(path, s.twin(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leadsBack reports whether a link points at a folder that holds it. Copies of that would use up the limits.
func leadsBack(link string) bool {
	_, inside := harness.Within(harness.RealPath(link), harness.RealPath(filepath.Dir(link)))
	return inside
}

// copyFile copies a file as the draft has it. One that cannot be read is linked, so that the Harness meets the same error.
func (s *shadow) copyFile(source, target string) error {
	s.handled[source] = true
	file := s.real.ReadUpTo(source, harness.MaxStorageBytes)
	switch {
	case file.Missing():
		return nil
	case file.Err != nil:
		return linkUnlessPipe(source, target)
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(source); err == nil {
		mode |= info.Mode() & 0o100
	}
	return writeFile(target, file.Data, mode)
}

func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, mode)
}

// linkUnlessPipe puts a folder for a pipe. The Harness fails on that at once, where it would wait for a writer.
func linkUnlessPipe(source, target string) error {
	if info, err := os.Stat(source); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return os.MkdirAll(target, 0o700)
	}
	return link(source, target)
}

func link(source, target string) error {
	if !harness.Exists(source) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return disk.Link(source, target)
}

// unshadow rewrites the shadow's paths in a Harness's output to the real ones.
func (s *shadow) unshadow(output string) string {
	pairs := []string{harness.FileURL(string(s.home)), harness.FileURL(string(s.real.Home)), string(s.home), string(s.real.Home)}
	for _, place := range dataPlaces {
		if source := s.real.Locate(place); source != "" && s.twin(source) == "" {
			pairs = append(pairs, s.placeOf(place), source)
		}
	}
	return strings.NewReplacer(pairs...).Replace(output)
}
