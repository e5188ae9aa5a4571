package lab

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Plugin describes a package to install. With only a Name it is a working bundle of one row.
type Plugin struct {
	Name     string
	Version  string            // 1.0.0 if empty
	Row      string            // its row's id; if empty, Name less any scope and "dsh-" prefix
	Config   string            // YAML of its row's config, not indented
	Top      string            // JavaScript at module level
	Apply    string            // JavaScript inside async apply(ctx, config)
	Patch    string            // replaces the patch made from Row and Config
	Plain    bool              // an ordinary package, with no dsh.bundle and no patch
	Client   string            // source of its browser half
	Manifest map[string]any    // top-level fields to add to package.json or replace there
	Files    map[string]string // files to add or replace
	Omit     []string          // files to leave out: lib/index.js, cordis.patch.yml, ...
}

// marksVariable names the folder in which plugins note that they have applied.
const marksVariable = "LAB_MARKS"

const pluginModule = `import { writeFileSync as labWrite } from 'node:fs'
%s
export async function apply(ctx, config) {
  %s
  ;{
    const marks = process.env.%s
    if (marks) labWrite(marks + '/' + encodeURIComponent(%q), JSON.stringify({ version: %q, config }))
  }
}
`

func (p Plugin) version() string {
	return cmp.Or(p.Version, "1.0.0")
}

// slug is the name as npm spells it in a tarball's file name.
func (p Plugin) slug() string {
	return strings.NewReplacer("@", "", "/", "-").Replace(p.Name)
}

func (p Plugin) patch() string {
	id := cmp.Or(p.Row, strings.TrimPrefix(path.Base(p.Name), "dsh-"))
	patch := fmt.Sprintf("- insert:\n    - id: %s\n      name: '%s'\n", id, p.Name)
	if p.Config != "" {
		const indent = "\n        "
		patch += "      config:" + indent + strings.ReplaceAll(strings.TrimSpace(p.Config), "\n", indent) + "\n"
	}
	return cmp.Or(p.Patch, patch)
}

func (p Plugin) files() (map[string]string, error) {
	files := map[string]string{"lib/index.js": fmt.Sprintf(pluginModule, p.Top, p.Apply, marksVariable, p.Name, p.version())}
	exports := map[string]string{".": "./lib/index.js", "./package.json": "./package.json"}
	dsh := map[string]any{}
	if !p.Plain {
		files["cordis.patch.yml"] = p.patch()
		dsh["bundle"] = map[string]string{"patch": "./cordis.patch.yml"}
	}
	if p.Client != "" {
		files["lib/client.js"] = p.Client
		exports["./client"] = "./lib/client.js"
		dsh["client"] = map[string]string{"platform": "web"}
	}
	manifest := map[string]any{"name": p.Name, "version": p.version(), "type": "module", "exports": exports}
	if len(dsh) > 0 {
		manifest["dsh"] = dsh
	}
	maps.Copy(manifest, p.Manifest)
	encoded, err := json.MarshalIndent(manifest, "", "  ")
	files["package.json"] = string(encoded) + "\n"
	maps.Copy(files, p.Files)
	for _, name := range p.Omit {
		delete(files, name)
	}
	return files, err
}

// Source writes the plugin as a folder under ~/src and returns its path.
func (h *Home) Source(p Plugin) string {
	h.t.Helper()
	files, err := p.files()
	h.must(err)
	dir := filepath.Join(h.User, "src", p.slug())
	h.must(os.RemoveAll(dir))
	for name, text := range files {
		h.must(writeFile(filepath.Join(dir, name), text))
	}
	return dir
}

// Pack writes the plugin as a tarball under ~/Downloads and returns its path.
func (h *Home) Pack(p Plugin) string {
	h.t.Helper()
	files, err := p.files()
	h.must(err)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		h.must(archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		h.must(err)
	}
	h.must(archive.Close())
	h.must(zipper.Close())
	tarball := filepath.Join(h.User, "Downloads", p.slug()+"-"+p.version()+".tgz")
	h.must(writeFile(tarball, packed.String()))
	return tarball
}

// Add packs the plugins and installs them into the web profile with one dsh command.
func (h *Home) Add(plugins ...Plugin) {
	h.t.Helper()
	args := []string{"plugin", "--profile", "web", "add"}
	for _, p := range plugins {
		args = append(args, h.Pack(p))
	}
	h.Dsh(args...)
}
