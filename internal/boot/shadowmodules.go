package boot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/harness"
)

// linkModules links a folder whole, or entry by entry where something below it is removed by the draft or has been copied.
func (s *shadow) linkModules(dir string) error {
	below := func(path string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }
	// Later Harnesses add and remove links in the profile's node_modules and its scopes.
	writtenTo := !s.real.Dialect().Tested && (dir == s.real.Modules() || filepath.Dir(dir) == s.real.Modules() && strings.HasPrefix(filepath.Base(dir), "@"))
	if !writtenTo && !slices.ContainsFunc(s.copiedPlugins, below) && !slices.ContainsFunc(slices.Collect(maps.Keys(s.real.Draft)), below) {
		return link(dir, s.twin(dir))
	}
	entries, _ := os.ReadDir(dir)
	var errs []error
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !s.real.Draft.Removes(path) && !slices.Contains(s.copiedPlugins, path) {
			errs = append(errs, s.linkModules(path))
		}
	}
	return errors.Join(errs...)
}

// placePlugins copies the packages that the user added, as some keep state beside their code. One that is too large stays linked.
func (s *shadow) placePlugins() error {
	files, size := 0, int64(0)
	for _, name := range s.real.Manifest.DependencyNames() {
		pkg := s.real.Local(name)
		if pkg == nil || harness.RealPath(pkg.Dir) != filepath.Join(harness.RealPath(s.real.Modules()), name) {
			continue
		}
		ownFiles, ownSize := 0, int64(0)
		plain := fs.WalkDir(os.DirFS(pkg.Dir), ".", func(_ string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			if ownFiles, ownSize = ownFiles+1, ownSize+info.Size(); !info.Mode().IsRegular() || files+ownFiles > maxPluginFiles || size+ownSize > maxPluginBytes {
				return fs.ErrInvalid
			}
			return nil
		}) == nil
		if !plain {
			continue
		}
		if err := os.CopyFS(s.twin(pkg.Dir), os.DirFS(pkg.Dir)); err != nil {
			if err := os.RemoveAll(s.twin(pkg.Dir)); err != nil {
				return err
			}
			continue // linked, it shows the Harness whatever is wrong with it
		}
		files, size, s.copiedPlugins = files+ownFiles, size+ownSize, append(s.copiedPlugins, pkg.Dir)
	}
	return nil
}

// placeFallback reproduces the folders that block the Harness's links, and offers bundles that lie beyond the shadow's reach.
func (s *shadow) placeFallback() error {
	fallback := s.home.Fallback()
	var errs []error
	for _, entry := range s.real.ListModules(fallback) {
		if !entry.IsLink {
			errs = append(errs, os.RemoveAll(entry.Path))
		}
	}
	for _, entry := range s.real.BlockedLinks() {
		blocked := filepath.Join(fallback, entry.Name)
		errs = append(errs, os.RemoveAll(blocked), os.MkdirAll(blocked, 0o700))
	}
	for _, bundle := range s.real.Bundles {
		if offered := filepath.Join(fallback, bundle.Name); bundle.Package != nil && !bundle.Shipped && s.real.Local(bundle.Name) == nil && filepath.IsLocal(bundle.Name) {
			errs = append(errs, os.RemoveAll(offered), link(bundle.Package.Dir, offered))
		}
	}
	return errors.Join(errs...)
}
