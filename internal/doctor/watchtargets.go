package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/watch"
)

// The kinds of things that are watched.
const (
	// editedFile is one that people save. Each save gets a verdict.
	editedFile watch.Kinds = 1 << iota
	// backgroundFile is written by programs, and is worth a word only if the findings change.
	backgroundFile
	profileManifest
	installedPackages
)

type targetList []watch.Target

func (l *targetList) files(kinds watch.Kinds, paths ...string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			*l = append(*l, watch.Target{Path: path, Kinds: kinds})
		}
	}
}

func (l *targetList) folder(kinds watch.Kinds, dir string) {
	*l = append(*l, watch.Target{Path: dir, Kinds: kinds, Entries: true})
}

// watchTargets lists what a scan of these subjects depends on, less what a running Harness writes all the time.
func watchTargets(setup harness.Setup, subjects []scan.Subject, allProfiles bool) (list targetList) {
	home := setup.Home
	list.files(editedFile, setup.Dotenvs()...)
	list.files(editedFile, home.Path(harness.PatchName))
	list.folder(backgroundFile, home.Path("profiles"))
	if allProfiles {
		entries, _ := os.ReadDir(home.Path("profiles")) // a folder is made before the file that makes it a profile
		for _, entry := range entries {
			if dir := home.ProfileDir(entry.Name()); harness.CheckProfileName(entry.Name()) == nil {
				list.files(backgroundFile, filepath.Join(dir, harness.ManifestName), filepath.Join(dir, harness.RootConfigName), filepath.Join(dir, harness.ModulesName))
			}
		}
	}
	for _, s := range subjects {
		list.files(editedFile|profileManifest, s.Path(harness.ManifestName))
		list.files(editedFile, s.Path(harness.PatchName), s.Path(harness.WorkspaceName), s.Path(harness.CompatibilityName),
			s.Locate(harness.SettingsPlace), s.Locate(harness.CredentialsPlace))
		list.files(backgroundFile, s.Path(harness.RootConfigName))
		list.files(installedPackages, s.Path(harness.LockfileName))
		list.folder(installedPackages, s.Modules())
		list.plugins(s)
	}
	return list
}

// plugins leaves the insides of installed packages out: on Windows, a watch there would keep pnpm from renaming them.
func (l *targetList) plugins(s scan.Subject) {
	entries := map[string][]string{}
	for _, row := range s.Rows() {
		if row.Layer.Shipped() || row.Name() == "" {
			continue
		}
		if module := s.Resolve(row.Specifier()); module.PackageName == "" {
			l.files(editedFile, module.Path)
		} else if !module.Shipped {
			entries[module.PackageName] = append(entries[module.PackageName], module.Path)
		}
	}
	for _, name := range slices.Concat(s.Manifest.DependencyNames(), s.Manifest.Bundles) {
		if bundle := s.Bundle(name); entries[name] == nil && (bundle == nil || !bundle.Shipped) {
			entries[name] = nil
		}
	}
	modules := harness.RealPath(s.Modules())
	for name, files := range entries {
		installed := filepath.Join(s.Modules(), name)
		if strings.HasPrefix(name, "@") {
			l.files(installedPackages, installed)
		}
		pkg := s.Local(name)
		if pkg == nil {
			l.files(editedFile, filepath.Join(installed, harness.ManifestName)) // a link's folder may come back
			continue
		}
		source := installed
		if _, copied := harness.Within(modules, harness.RealPath(installed)); copied {
			// pnpm hard-links the files of a file: folder, so a save there changes the installed one.
			if source = sourceFolder(s, name); source == "" {
				continue
			}
		}
		client := pkg.Text("exports", "./client") + pkg.Text("exports", "./client", "default")
		for _, path := range slices.Concat(files, pkg.Patches(), []string{pkg.File.Path, filepath.Join(pkg.Dir, client)}) {
			if rel, inside := harness.Within(pkg.Dir, path); inside && rel != "." {
				l.files(editedFile, filepath.Join(harness.RealPath(source), rel))
			}
		}
	}
}

// sourceFolder is the folder from which a file: dependency was installed, or "".
func sourceFolder(s scan.Subject, name string) string {
	dir, local := strings.CutPrefix(s.Manifest.Dependencies[name], "file:")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	if !local || !harness.Exists(filepath.Join(dir, harness.ManifestName)) {
		return ""
	}
	return dir
}

// stamp tells a save from an event that changed nothing. It is zero for a missing file.
type stamp struct {
	exists         bool
	mode           fs.FileMode
	size, modified int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{true, info.Mode(), info.Size(), info.ModTime().UnixNano()}
}

func stampsOf(targets []watch.Target) map[string]stamp {
	stamps := map[string]stamp{}
	for _, target := range targets {
		if target.Kinds&editedFile != 0 {
			stamps[target.Path] = stampOf(target.Path)
		}
	}
	return stamps
}
