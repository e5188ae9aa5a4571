package scan

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// SourcePath is the file or folder that a link: or file: dependency comes from, else "".
func (s Subject) SourcePath(name string) string {
	scheme, path, _ := strings.Cut(s.Manifest.Dependencies[name], ":")
	switch {
	case scheme != "link" && scheme != "file" || strings.HasPrefix(path, "~"):
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return s.Path(path)
}

// IsLinked reports whether a dependency is a link to a checkout.
func (s Subject) IsLinked(name string) bool {
	return strings.HasPrefix(s.Manifest.Dependencies[name], "link:")
}

// awaitsInstall reports whether a dependency is declared and absent, which checkDependencies reports.
func (s Subject) awaitsInstall(name string) bool {
	_, declared := s.Manifest.Dependencies[name]
	return declared && s.Local(name) == nil
}

func checkDependencies(s Subject) (found findings) {
	var needed, spare []string
	for _, name := range untilFull(&found, s.Manifest.DependencyNames()) {
		if !s.awaitsInstall(name) {
			continue
		}
		bundle := s.Bundle(name)
		stops := bundle != nil && bundle.Package == nil || slices.ContainsFunc(s.Rows(), func(row *harness.Row) bool {
			return harness.PackageNameOf(row.Name()) == name && s.State(row) == harness.On && s.Resolve(row.Specifier()).Obstacle == harness.NotInstalled
		})
		switch {
		case s.IsLinked(name) && s.SourcePath(name) != "" && !harness.Exists(filepath.Join(s.SourcePath(name), harness.ManifestName)):
			found = append(found, s.missingPackages(stops, finding.BrokenLink, finding.Say("%s is linked to a folder that is gone", name),
				finding.Say("The dependency points at a checkout that was moved or deleted."), name))
		case stops:
			needed = append(needed, name)
		default:
			spare = append(spare, name)
		}
	}
	for i, names := range [][]string{needed, spare} {
		if len(names) == 0 {
			continue
		}
		cause := finding.Say("%s is not installed", names[0])
		if len(names) > 1 {
			cause = finding.Say("%d packages are not installed", len(names))
		}
		message := finding.Say("package.json depends on %s, and node_modules has no copy.", finding.List(names))
		found = append(found, s.missingPackages(i == 0, finding.DependencyMissing, cause, message, names...).
			Try(finding.Say("Or let pnpm download what is missing:"), finding.Command(s.PluginCommand("install")...)))
	}
	return found
}

func (s Subject) missingPackages(stops bool, code finding.Code, cause, message finding.Text, names ...string) finding.Finding {
	f := s.Fault(s.Dialect().BundleFailureIsFatal, code, cause, message)
	if !stops {
		f = finding.New(code, finding.Say("In profile %q, %s", s.Name, cause), message.Then(finding.Say("Nothing loads it at boot."))).As(finding.Warning)
	}
	if len(names) == 1 {
		f.Package = names[0]
	}
	return f.About(names...).At(JSONAt(s.Manifest.File, finding.Say("not in node_modules"), "dependencies", names[0]))
}

func checkBundles(s Subject) (found findings) {
	unlisted := sync.OnceValue(s.UnlistedBundles)
	for _, bundle := range untilFull(&found, s.Bundles) {
		if bundle.Sound() || s.elsewhere(bundle) || bundle.Refusal != nil || bundle.Package == nil && s.awaitsInstall(bundle.Name) {
			continue
		}
		if bundle.Shipped && bundle.Package.IsBundle() || bundle.Package == nil && slices.Contains(s.Template(), bundle.Name) {
			found = append(found, s.BrokenInstallation(finding.Say("Its own bundle %s is missing or unreadable.", bundle.Name)))
		} else {
			found = append(found, s.unsoundBundle(bundle, unlisted)...)
		}
	}
	return found
}

// BrokenInstallation is the finding for a fault that no change to the profile can repair.
func (s Subject) BrokenInstallation(detail finding.Text) finding.Finding {
	return Reinstall(finding.New(finding.InstallationBroken, harnessCannotStart(finding.Say("its installation is broken")),
		detail.Then(finding.Say("Your profile and plugins are not at fault, and resetting them will not help."))).At(finding.InFile(s.Install.Dir)))
}

func (s Subject) unsoundBundle(bundle *harness.Bundle, unlisted func() []string) findings {
	name := bundle.Name
	listed := func(label finding.Text) finding.Place {
		return JSONAt(s.Manifest.File, label, harness.BundlesPath(bundle.Index)...)
	}
	fault := func(code finding.Code, cause, message finding.Text) finding.Finding {
		return s.Fault(s.Dialect().BundleFailureIsFatal, code, cause, message).Blaming(name, "")
	}
	switch {
	case bundle.Package == nil:
		message := finding.Say("The Harness loads every listed bundle at boot, and this one is not a dependency either.")
		if meant := Closest(name, slices.Concat(unlisted(), s.Template())); meant != "" && s.Bundle(meant) == nil {
			message = message.Then(finding.Say("Did you mean %s?", meant))
		}
		return findings{fault(finding.DependencyMissing, finding.Say("the bundle %s is not installed", name), message).
			At(listed(finding.Say("not in this profile or in the Harness"))).
			Try(finding.Say("Or keep the bundle and install it (uses the network):"), finding.Command(s.PluginCommand("add", name)...))}
	case errors.Is(bundle.Package.File.Err, disk.ErrTooLarge):
		return tooLarge(bundle.Package.File.Path)
	case bundle.Package.Invalid || strings.HasPrefix(string(bundle.Package.File.Data), "\ufeff"):
		return findings{fault(finding.BundleInvalid, finding.Say("the package.json of %s is not valid JSON", name),
			finding.Say("The Harness reads it strictly, and refuses even a byte order mark.")).At(finding.InFile(bundle.Package.File.Path))}
	case !bundle.Package.IsBundle():
		return findings{fault(finding.BundleInvalid, finding.Say("%s is listed as a bundle and is not one", name),
			finding.Say("Its package.json declares no dsh.bundle.patch. A plain plugin is mounted by a row in cordis.patch.yml.")).
			At(listed(finding.Say("declares no dsh.bundle")))}
	}
	if bundle.Layers == nil {
		return findings{fault(finding.BundleInvalid, finding.Say("%s was made for a newer Harness", name),
			finding.Say("Its dsh.bundle.patch is a list, and this Harness takes only one file.")).At(JSONAt(bundle.Package.File, finding.Text{}, "dsh", "bundle", "patch"))}
	}
	layer := bundle.Layers[slices.IndexFunc(bundle.Layers, func(l *harness.Layer) bool { return !l.Sound() })]
	if skipped := pastLimits(layer.YAML); skipped != nil {
		return skipped
	}
	if layer.File.Err != nil && !layer.File.Missing() {
		return unreadable(layer.File, finding.BundleInvalid)
	}
	if layer.File.Missing() {
		return findings{fault(finding.BundleInvalid, finding.Say("%s lacks its patch file", name),
			finding.Say("Its package.json names %s, which is not in the installed package.", filepath.Base(layer.File.Path))).
			At(JSONAt(bundle.Package.File, finding.Say("no such file"), "dsh", "bundle", "patch"))}
	}
	message, place := describeUnsoundPatch(layer)
	return findings{fault(finding.BundleInvalid, finding.Say("the patch file of %s is not valid", name), message).At(place)}
}

func checkSources(s Subject) (found findings) {
	var local, remote []string
	for _, name := range s.Manifest.DependencyNames() {
		switch harness.SourceOf(s.Manifest.Dependencies[name]) {
		case "link", "file":
			local = append(local, name)
		case "git", "url":
			remote = append(remote, name)
		}
	}
	if local != nil {
		found = append(found, finding.New(finding.ExternalPluginSource, finding.Say("Installed from this computer: %s", finding.List(local)),
			finding.Say("A reinstall works only while those files and folders stay where they are.")).At(finding.InFile(s.Manifest.File.Path)).About(local...))
	}
	if remote != nil {
		found = append(found, finding.New(finding.NonRegistryDependency, finding.Say("Installed from outside the npm registry: %s", finding.List(remote)),
			finding.Say("A reinstall may bring other code, and a package from git must be built on install.")).At(finding.InFile(s.Manifest.File.Path)).About(remote...))
	}
	return found
}

func checkFallback(setup harness.Setup) findings {
	var names []string
	for _, entry := range setup.BlockedLinks() {
		names = append(names, entry.Name)
	}
	if names == nil {
		return nil
	}
	return findings{finding.New(finding.FallbackNotLink, harnessCannotStart(finding.Say("profiles/node_modules has copies where links belong")),
		finding.Say("The Harness keeps a link to each of its packages there, and stops at a real folder: %s. Copying or syncing a home can turn links into folders.", finding.List(names))).
		At(finding.InFile(setup.Home.Fallback()))}
}
