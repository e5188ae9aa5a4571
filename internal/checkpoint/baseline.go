package checkpoint

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"dsh-doctor/internal/harness"
)

// Baseline is a checkpoint opened for comparison with the present.
type Baseline struct {
	*Checkpoint
	// Manifest is the saved one.
	Manifest harness.Manifest
	// Then composes the profile from the checkpoint's files, over the packages that are installed now.
	Then    func() *harness.Profile
	content harness.Draft
}

// Open reads a checkpoint's files.
func (c *Checkpoint) Open(setup harness.Setup) (*Baseline, error) {
	if err := c.Verify(); err != nil {
		return nil, err
	}
	files := harness.Draft{}
	for _, e := range c.Files {
		if e.Type == Content {
			data, err := c.Read(e)
			if err != nil {
				return nil, err
			}
			files[c.Target(e)] = data
		}
	}
	setup.Draft = files
	manifest := harness.ParseManifest(setup.Read(filepath.Join(setup.Home.ProfileDir(c.Profile), harness.ManifestName)))
	return &Baseline{c, manifest, sync.OnceValue(func() *harness.Profile { return setup.Load(c.Profile) }), files}, nil
}

// LastHealthy opens the newest healthy checkpoint of a profile, or returns nil.
func LastHealthy(p *harness.Profile) *Baseline {
	c := NewestHealthy(p.Home, p.Name)
	if c == nil {
		return nil
	}
	baseline, _ := c.Open(p.Setup) // it was verified a moment ago; if it has gone since, there is none
	return baseline
}

// FileChange is a file as it was and as it is. Nil content means absent.
type FileChange struct {
	Path      string
	Then, Now []byte
}

// Files lists the saved files that matter and differ from now.
func (b *Baseline) Files(now *harness.Profile) (changes []FileChange) {
	for _, e := range b.Checkpoint.Files {
		path := b.Target(e)
		if e.Type != Content || !Matters(now, path) {
			continue
		}
		file := now.ReadUpTo(path, harness.MaxStorageBytes)
		if then := b.content[path]; e.Present == file.Missing() || !bytes.Equal(then, file.Data) {
			changes = append(changes, FileChange{path, then, file.Data})
		}
	}
	return changes
}

// PluginChange is how one plugin differs from the checkpoint. An empty version means absent.
type PluginChange struct {
	Name string `json:"name"`
	Then string `json:"then,omitempty"`
	Now  string `json:"now,omitempty"`
}

// Plugin compares one dependency or bundle. A nil baseline knows of no change.
func (b *Baseline) Plugin(now *harness.Profile, name string) (change PluginChange, changed bool) {
	if b == nil || !now.Manifest.Sound() {
		return change, false
	}
	describe := func(manifest harness.Manifest, version string) string {
		spec, declared := manifest.Dependencies[name]
		switch {
		case declared && version != "":
			return version
		case declared && b.Packages == nil:
			return spec
		case declared || slices.Contains(manifest.Bundles, name):
			return "listed"
		}
		return ""
	}
	installed := ""
	if pkg := now.Local(name); pkg != nil && b.Packages != nil {
		installed = pkg.Version
	}
	change = PluginChange{name, describe(b.Manifest, b.Packages[name]), describe(now.Manifest, installed)}
	return change, change.Then != change.Now || b.Manifest.Dependencies[name] != now.Manifest.Dependencies[name]
}

// Plugins lists every dependency or bundle that differs.
func (b *Baseline) Plugins(now *harness.Profile) []PluginChange {
	names := slices.Concat(b.Manifest.Bundles, now.Manifest.Bundles,
		slices.Collect(maps.Keys(b.Manifest.Dependencies)), slices.Collect(maps.Keys(now.Manifest.Dependencies)))
	slices.Sort(names)
	changes := []PluginChange{}
	for _, name := range slices.Compact(names) {
		if change, changed := b.Plugin(now, name); changed {
			changes = append(changes, change)
		}
	}
	return changes
}
