package harness

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"dsh-doctor/internal/parallel"
	"dsh-doctor/internal/yamlfile"
)

// Profile is a profile as the Harness would compose it. Once loaded, it is safe for concurrent use.
type Profile struct {
	Setup
	Name, Dir string
	Manifest  Manifest
	// Bundles holds each listed name once.
	Bundles []*Bundle
	// Layers are in the order in which they apply, a bundle that is listed twice only once.
	Layers           []*Layer
	Patch, HomePatch *Layer
	// Tree is composed from the layers that are sound.
	Tree

	composed bool
	byName   map[string]*Bundle
	finder   finder
	// packages are by folder, and locals by name.
	packages, locals memo[*Package]
	modules          memo[Module]
}

// Bundle is a name in the manifest's bundle list.
type Bundle struct {
	Name string
	// Index is where the name first stands in the list.
	Index int
	// Package is nil when the name leads nowhere.
	Package *Package
	Shipped bool
	Layers  []*Layer
	// Refusal is set when the Harness finds the bundle incompatible.
	Refusal *Refusal
}

// Sound reports whether the Harness can read the bundle and its patches.
func (b *Bundle) Sound() bool {
	return len(b.Layers) > 0 && !bytes.HasPrefix(b.Package.File.Data, []byte("\ufeff")) &&
		!slices.ContainsFunc(b.Layers, func(l *Layer) bool { return !l.Sound() })
}

// Load reads and composes the named profile.
func (s Setup) Load(name string) *Profile {
	p := &Profile{Setup: s, Name: name, Dir: s.profileDir(name), finder: finder{draft: s.Draft}, byName: map[string]*Bundle{}}
	p.Manifest = ParseManifest(s.Read(p.Path(ManifestName)))
	oldHeadless := name == "headless" && slices.Equal(p.Manifest.Bundles, []string{BaseBundle, WebBundle, HeadlessBundle})
	if p.Manifest.File.Missing() || oldHeadless {
		p.Manifest.Bundles = p.Template() // the Harness writes this list before it reads
	}

	for index, listed := range p.Manifest.Bundles {
		if p.byName[listed] == nil {
			p.byName[listed] = &Bundle{Name: listed, Index: index}
			p.Bundles = append(p.Bundles, p.byName[listed])
		}
	}
	parallel.Each(p.Bundles, func(_ int, bundle *Bundle) { p.readBundle(bundle) })
	p.Patch, p.HomePatch = s.readLayer(ProfileLayer, nil, p.Path(PatchName)), s.readLayer(HomeLayer, nil, s.Home.Path(PatchName))
	for _, bundle := range p.Bundles {
		p.Layers = append(p.Layers, bundle.Layers...)
	}
	p.Layers = append(p.Layers, p.Patch, p.HomePatch)
	for _, path := range s.Overlays {
		p.Layers = append(p.Layers, s.readLayer(OverlayLayer, nil, path))
	}
	if !p.Dialect().BundleFailureIsFatal {
		p.Layers = slices.DeleteFunc(p.Layers, func(l *Layer) bool { return l.Bundle != nil && (!l.Bundle.Sound() || l.Bundle.Refusal != nil) })
	}
	p.Tree, p.composed = compose(p.Layers), p.layersAreWhole()
	if !p.Dialect().DuplicateIDIsFatal {
		p.letLastRowsWin()
	}
	if p.Dialect().AnchorsPaths {
		for _, row := range p.Rows() {
			row.anchor()
		}
	}
	return p
}

// After loads the profile as it would be after changes.
func (p *Profile) After(changes Draft) *Profile { return p.With(changes).Load(p.Name) }

func (s Setup) readLayer(kind LayerKind, bundle *Bundle, path string) *Layer {
	return &Layer{Kind: kind, Bundle: bundle, YAML: s.readPatch(path, bundle != nil && bundle.Shipped)}
}

func (s Setup) readPatch(path string, shipped bool) YAML {
	read := func() YAML { return ParseYAML(s.Read(path), yamlfile.Patch) }
	if !shipped {
		return read()
	}
	cached, _ := s.Install.layers.LoadOrStore(path, sync.OnceValue(read))
	return cached.(func() YAML)()
}

// readBundle looks in the installation first, then in the profile.
func (p *Profile) readBundle(bundle *Bundle) {
	name, dir := bundle.Name, ""
	if p.Install != nil {
		dir = p.finder.find(p.Install.Dir, name)
	}
	shipped := dir != "" && strings.HasPrefix(name, Scope)
	for _, modules := range filepath.SplitList(os.Getenv("NODE_PATH")) {
		if dir == "" && modules != "" {
			dir = p.finder.in(modules, name)
		}
	}
	if dir == "" {
		dir = p.finder.find(p.Dir, name)
	}
	if bundle.Package, bundle.Shipped = p.packageIn(dir), shipped; !shipped {
		bundle.Refusal = p.Refusal(bundle.Package)
	}
	if bundle.Package != nil && (p.Dialect().PatchLists || bundle.Package.Text("dsh", "bundle", "patch") != "") {
		for _, path := range bundle.Package.Patches() {
			bundle.Layers = append(bundle.Layers, p.readLayer(BundleLayer, bundle, path))
		}
	}
}

// Path is a file in the profile's folder.
func (p *Profile) Path(name string) string { return filepath.Join(p.Dir, name) }

// Modules is the profile's own node_modules.
func (p *Profile) Modules() string { return p.Path(ModulesName) }

// Lockfile reads the profile's pnpm lockfile.
func (p *Profile) Lockfile() Lockfile {
	return ParseLockfile(p.ReadUpTo(p.Path(LockfileName), 8*MaxConfigBytes))
}

// Template is the bundle list with which the Harness creates this profile, or nil for a custom one.
func (p *Profile) Template() []string { return p.Dialect().Templates[p.Name] }

// BelongsToApp reports whether this is the desktop app's profile. The app has an installation of its own, and dsh cannot start it.
func (p *Profile) BelongsToApp() bool { return strings.EqualFold(p.Name, p.Dialect().AppProfile) }

// Bundle is the listed bundle with that name, or nil.
func (p *Profile) Bundle(name string) *Bundle { return p.byName[name] }

// Composed reports whether every layer went into the tree, so that what it lacks is really absent.
func (p *Profile) Composed() bool { return p.composed }

func (p *Profile) layersAreWhole() bool {
	return (p.Manifest.Sound() || p.Manifest.File.Missing()) &&
		!slices.ContainsFunc(p.Bundles, func(b *Bundle) bool { return !b.Sound() && (b.Shipped || p.Dialect().BundleFailureIsFatal) }) &&
		!slices.ContainsFunc(p.Layers, func(l *Layer) bool { return !l.Sound() })
}

// InstalledBundles lists the bundles in the profile's node_modules, whatever the manifest says.
func (p *Profile) InstalledBundles() (names []string) {
	for _, entry := range p.ListModules(p.Modules()) {
		if p.Local(entry.Name).IsBundle() && p.ShippedDir(entry.Name) == "" {
			names = append(names, entry.Name)
		}
	}
	return names
}

// PluginCommand is the user's command line for `dsh plugin` on this profile.
func (p *Profile) PluginCommand(args ...string) []string {
	return p.Install.CommandLine(append([]string{"plugin", "--profile", p.Name}, args...)...)
}
