package scan

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
)

const maxPackedFileBytes = 32 << 20

// CheckMounted finds that an installed package does nothing in the profile.
func (s Subject) CheckMounted(name string) []finding.Finding {
	pkg := s.Local(name)
	if pkg == nil || pkg.IsBundle() || s.isWanted(name) {
		return nil
	}
	message := finding.Say("Its package.json declares no dsh.bundle.patch and nothing else of a plugin, so the Harness would never load it. Check the name.")
	if isPlainPlugin(pkg) {
		message = finding.Say("It is a plugin that declares no dsh.bundle.patch, so installing it is not enough: a row in the profile's cordis.patch.yml must mount it.")
	}
	return findings{finding.New(finding.NotABundle, finding.Say("%s is not a bundle, so installing it does nothing", name), message).
		Blaming(name, "").At(finding.InFile(pkg.File.Path))}
}

// CheckPacked looks at an installed package for what its author should not publish. It also returns the secrets, to be masked.
func (s Subject) CheckPacked(name string) (found []finding.Finding, secrets []string) {
	pkg := s.Local(name)
	if pkg == nil {
		return nil, nil
	}
	for _, rel := range ownFiles(pkg.Dir) {
		file := s.ReadUpTo(filepath.Join(pkg.Dir, rel), maxPackedFileBytes)
		if file.Err != nil {
			found = append(found, notChecked(file.Path, finding.Say("It is unreadable, or too large to search for secrets."))...)
			continue
		}
		var places []finding.Place
		text, sightings := secretsIn(file)
		for _, sighting := range sightings {
			secrets = append(secrets, sighting.Value)
			if place := finding.Position(file.Path, text, sighting.Offset); len(places) == 0 || places[len(places)-1].Line != place.Line {
				places = append(places, place)
			}
		}
		if places != nil {
			f := finding.New(finding.SecretPacked, finding.Say("%s would publish a secret in %s", name, rel),
				finding.Say("Anyone who gets the package can read it. Keep it out of the packed files, and replace it if it was ever published.")).Blaming(name, "").At(places[0])
			f.Related = places[1:]
			found = append(found, f)
		}
	}
	return append(found, s.packedCore(name, pkg)...), secrets
}

// secretsIn returns the text that the offsets count in.
func secretsIn(file harness.File) ([]byte, []redact.Sighting) {
	name := filepath.Base(file.Path)
	isSample := slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(name))
	if !isSample && (strings.HasPrefix(name, harness.DotenvName) || filepath.Ext(name) == harness.DotenvName || name == ".npmrc" || name == harness.CredentialsName) {
		text := bytes.ReplaceAll(file.Data, []byte{0}, nil) // PowerShell saves these as UTF-16
		return text, redact.InAssignments(string(text))
	}
	if bytes.IndexByte(file.Data, 0) >= 0 {
		return nil, nil
	}
	return file.Data, redact.InSource(string(file.Data))
}

// packedCore covers the copies that checkCoreCopies does not: those that only the package itself would load.
func (s Subject) packedCore(name string, pkg *harness.Package) (found findings) {
	places := map[string]finding.Place{}
	for _, entry := range s.ListScope(filepath.Join(pkg.Dir, harness.ModulesName), harness.Scope) {
		places[entry.Name] = finding.InFile(entry.Path)
	}
	for dependency := range pkg.Section("dependencies") {
		places[dependency] = JSONAt(pkg.File, finding.Say("belongs in peerDependencies"), "dependencies", dependency)
	}
	reported := checkCoreCopies(s)
	for _, core := range slices.Sorted(maps.Keys(places)) {
		holdsState := core == harness.Scope+"cordis" || strings.HasPrefix(core, harness.CLIPackage)
		if holdsState && s.ShippedDir(core) != "" && !slices.ContainsFunc(reported, func(f finding.Finding) bool { return slices.Contains(f.Names, core) }) {
			found = append(found, finding.New(finding.CorePacked, finding.Say("%s brings its own copy of %s", name, core),
				finding.Say("The Harness has this package, and two copies do not share state. List it under peerDependencies only.")).
				Blaming(name, "").About(core).At(places[core]))
		}
	}
	return found
}

// ExplainPacking relates findings to the author's folder: to the lines of its package.json, and to files that packing left out.
func (s Subject) ExplainPacking(found []finding.Finding, name, folder string) {
	pkg := s.Local(name)
	if pkg == nil {
		return
	}
	omitted := slices.DeleteFunc(ownFiles(folder), func(rel string) bool { return harness.Exists(filepath.Join(pkg.Dir, rel)) })
	for i, f := range found {
		if f.File == pkg.File.Path && f.Line > 0 {
			f.Place = beforePacking(f.Place, pkg.File, s.Read(filepath.Join(folder, harness.ManifestName)))
			found[i] = f
		}
		if f.Package != name || f.Severity != finding.Error || f.Code == finding.SecretPacked {
			continue
		}
		said := filepath.ToSlash(f.Message.String() + f.Evidence)
		if f.Excerpt != nil {
			said += f.Excerpt.Marked
		}
		if missed := slices.DeleteFunc(slices.Clone(omitted), func(rel string) bool { return filepath.Ext(rel) == "" || !strings.Contains(said, rel) }); len(missed) > 0 {
			found[i] = f.Try(finding.Say("Your folder has %s, and packing leaves it out. Check \"files\" in package.json, .npmignore and .gitignore.", finding.List(missed)), "")
		} else if pkg.Field("scripts") != nil && (f.Code == finding.EntryMissing || f.Code == finding.BrowserHalfBroken) {
			found[i] = f.Try(finding.Say("If a script builds this file, run that first: try packs the folder as it is."), "")
		}
	}
}

// beforePacking moves a place from the manifest that pnpm wrote, one key a line, to that key in the author's.
func beforePacking(place finding.Place, packed, source harness.File) finding.Place {
	lines := strings.Split(string(packed.Data), "\n")
	key, _, _ := strings.Cut(strings.TrimSpace(lines[place.Line-1]), `": `)
	pattern := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(key, "")) + `"\s*:\s*`)
	earlier, matches := len(pattern.FindAllString(strings.Join(lines[:place.Line-1], "\n"), -1)), pattern.FindAllIndex(source.Data, -1)
	if earlier >= len(matches) {
		return finding.InFile(source.Path)
	}
	start := matches[earlier][1]
	if place.Excerpt == nil {
		return finding.Position(source.Path, source.Data, start)
	}
	return finding.Span(source.Path, source.Data, start, start+len(place.Excerpt.Marked), place.Excerpt.Label)
}

// ownFiles lists a package's files by their slashed, relative names, less its dependencies and history.
func ownFiles(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(rel string, entry fs.DirEntry, err error) error { // it returns no error
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == harness.ModulesName || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files = append(files, rel)
		}
		return nil
	})
	return files
}
