package harness

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestResolveEqualsNode(t *testing.T) {
	setup, machine, in := realSetup(t)
	const module = "module.exports = __filename"
	install := func(dir, manifest string, files ...string) {
		if manifest != "" {
			write(t, filepath.Join(dir, ManifestName), manifest)
		}
		for _, file := range files {
			write(t, filepath.Join(dir, file), module)
		}
	}
	modules := filepath.Join(machine.Profile, ModulesName)
	shapes := map[string]string{
		"main":           `{"main":"lib/a.js"}`,
		"main-bare":      `{"main":"./lib/a"}`,
		"main-folder":    `{"main":"lib"}`,
		"main-gone":      `{"main":"dist/a.js"}`,
		"main-number":    `{"main":7}`,
		"module-only":    `{"module":"lib/a.js"}`,
		"bom":            "\ufeff" + `{"exports":{"import":"./lib/a.js"}}`,
		"not-json":       `{"main":`,
		"@acme/text":     `{"main":"lib/b.js","exports":"./lib/a.js"}`,
		"gone":           `{"main":"lib/b.js","exports":"./dist/a.js"}`,
		"no-extension":   `{"exports":"./lib/a"}`,
		"no-dot":         `{"exports":"lib/a.js"}`,
		"outside":        `{"exports":"./../main/lib/a.js"}`,
		"escaped":        `{"exports":"./lib/a%20b.js"}`,
		"null":           `{"exports":null,"main":"lib/a.js"}`,
		"empty":          `{"exports":{}}`,
		"subpaths":       `{"exports":{".":"./lib/a.js","./sub":"./lib/b.js","./lib/a.js":null}}`,
		"subpath-only":   `{"exports":{"./sub":{"import":"./lib/b.js"}}}`,
		"order":          `{"exports":{"default":"./lib/a.js","import":"./lib/b.js"}}`,
		"nested":         `{"exports":{".":{"types":"./a.d.ts","node":{"require":"./lib/a.js"},"import":{"default":"./lib/b.js"}}}}`,
		"require-only":   `{"exports":{"require":"./lib/a.js","browser":"./lib/b.js"}}`,
		"null-condition": `{"exports":{"node":null,"default":"./lib/a.js"}}`,
		"bad-condition":  `{"exports":{"import":"lib/a.js","default":"./lib/b.js"}}`,
		"fallbacks":      `{"exports":["./lib/a.js"]}`,
		"pattern":        `{"exports":{".":"./lib/a.js","./*":"./lib/*.js"}}`,
	}
	tooIntricate := []string{"fallbacks", "pattern/sub", "pattern/lib/a.js", "pattern/lib/a"}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		install(filepath.Join(modules, name), shapes[name], "lib/a.js", "lib/b.js", "lib/a b.js", "lib/index.js")
		names = append(names, name, name+"/sub", name+"/lib/a.js", name+"/lib/a")
	}
	install(modules+"/index", `{"main":"gone.js"}`, "index.js")
	install(modules+"/no-manifest", "", "index.js")
	install(modules+"/hollow", "", "other.js")
	install(modules+"/"+Scope+"dsh-llm", "{}", "index.js") // a local copy beats the Harness's own
	install(machine.Path("node_modules/above"), "{}", "index.js")
	install(machine.User+"/src/linked", "{}", "index.js")
	link(t, machine.User+"/src/linked", modules+"/linked")
	link(t, machine.User+"/src/gone", modules+"/dangling")
	install(machine.Profile, "{}", "local.cjs", "插件 1.cjs", "../up.cjs", "folder/index.js")
	names = append(names, "index", "no-manifest", "hollow", Scope+"dsh-llm", "above", "linked", "dangling", "absent", "@acme/absent", "@acme",
		Scope+"cordis", Scope+"absent", "js-yaml", "node:fs", "./local.cjs", "./local.cjs?v=2", "./local", "./插件 1.cjs", "../up.cjs", "./folder",
		machine.Profile+"/local.cjs", FileURL(machine.Profile+"/插件 1.cjs"), FileURL(machine.Profile+"/gone.cjs"), `C:\plugins\a.cjs`, "C:/plugins/a.cjs")

	// Ours comes first: it must foresee the links that the Harness has yet to make.
	p := setup.Load("web")
	var ours []Module
	for _, name := range names {
		ours = append(ours, p.Resolve(name))
	}
	for i, want := range lab.Ask[struct{ Path, Error string }](machine, in, "resolve.mjs", names) {
		got := ours[i]
		if slices.Contains(tooIntricate, names[i]) {
			want.Path, want.Error = "", "" // left to the boot
		}
		if (got.Obstacle == NoObstacle) != (want.Error == "") || want.Error == "" && RealPath(got.Path) != RealPath(want.Path) {
			t.Errorf("%s: obstacle %d, path %q; Node: %+v", names[i], got.Obstacle, got.Path, want)
		}
	}
	for name, want := range map[string]Obstacle{
		"dangling": NotInstalled, "hollow": NotInstalled, "not-json": BadPackageManifest, "require-only": NotExported, "no-dot": NotExported,
		"gone": NoSuchFile, "./local": NoSuchFile, "C:/plugins/a.cjs": WindowsPath,
	} {
		if got := p.Resolve(name).Obstacle; got != want {
			t.Errorf("%s: obstacle %d, want %d", name, got, want)
		}
	}

	var linked []string
	for _, entry := range setup.ListModules(setup.Home.Fallback()) {
		linked = append(linked, entry.Name)
	}
	slices.Sort(linked)
	if foreseen := slices.Sorted(maps.Keys(setup.Install.Linked())); !slices.Equal(foreseen, linked) {
		t.Errorf("we foresee %d links, and the Harness made %d", len(foreseen), len(linked))
	}
}

func TestOnlyAFolderInPlaceOfAManagedLinkBlocks(t *testing.T) {
	setup, _, _ := realSetup(t)
	write(t, setup.Home.Fallback()+"/"+BaseBundle+"/package.json", "{}")
	write(t, setup.Home.Fallback()+"/stranger/package.json", "{}")
	link(t, "nowhere", setup.Home.Fallback()+"/"+WebBundle)
	blocked := setup.BlockedLinks()
	if len(blocked) != 1 || blocked[0].Name != BaseBundle {
		t.Fatalf("blocked: %v", blocked)
	}
	if left := setup.With(Draft{blocked[0].Path: nil}).BlockedLinks(); len(left) > 0 {
		t.Errorf("blocked after its removal: %v", left)
	}
}
