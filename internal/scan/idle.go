package scan

import (
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/known"
)

// checkOtherNames covers the second names that do not stop a boot. Those that do are duplicates, or missing packages.
func checkOtherNames(s Subject) (found findings) {
	for _, name := range s.Manifest.DependencyNames() {
		pkg := s.Local(name)
		if pkg == nil || pkg.Name == "" {
			continue
		}
		place := func() finding.Place {
			return JSONAt(s.Manifest.File, finding.Say("the package %s", pkg.Name), "dependencies", name)
		}
		if s.Bundle(name) == nil && s.Bundle(pkg.Name) != nil && pkg.IsBundle() && s.Dialect().RelistsBundles {
			found = append(found, finding.New(finding.SpareAlias, finding.Say("%s is also installed as %s", pkg.Name, name),
				finding.Say("The next dsh plugin command will mount both names, and its patch will then apply twice.")).Blaming(name, "").About(pkg.Name).At(place()))
		} else if plugin := known.Formerly(name); plugin != nil && pkg.Name != plugin.Package && s.Local(plugin.Package) != nil {
			found = append(found, finding.New(finding.FormerNameTaken, finding.Say("%s is not a second name of %s", name, plugin.Package),
				finding.Say("%s once had that name, but what is installed under it is the package %s. The Doctor leaves it alone.", plugin.Package, pkg.Name)).
				Blaming(name, "").At(place()))
		}
	}
	return found
}

func checkInactiveDependencies(s Subject) (found findings) {
	for _, name := range s.Manifest.DependencyNames() {
		if s.Bundle(name) != nil || !isPlainPlugin(s.Local(name)) || strings.HasPrefix(name, harness.Scope) || s.isWanted(name) {
			continue
		}
		found = append(found, finding.New(finding.InactiveDependency, finding.Say("%s is installed, and no row mounts it", name),
			finding.Say("It is a plugin that declares no dsh.bundle, so installing it is not enough. Unless an agent preset or --patch mounts it, it does nothing.")).
			Blaming(name, "").At(JSONAt(s.Manifest.File, finding.Say("never loaded"), "dependencies", name)).
			Try(finding.Say("To use it, insert a row with its name in the profile's cordis.patch.yml. Otherwise remove it:"), finding.Command(s.PluginCommand("remove", name)...)))
	}
	return found
}

// isPlainPlugin goes by what a package declares, since its name proves nothing.
func isPlainPlugin(pkg *harness.Package) bool {
	return pkg != nil && !pkg.IsBundle() && (pkg.Field("dsh") != nil || pkg.Field("peerDependencies", harness.Scope+"cordis") != nil)
}

// isWanted reports whether a row names a package, or another dependency builds on it.
func (s Subject) isWanted(name string) bool {
	return slices.ContainsFunc(s.Rows(), func(row *harness.Row) bool { return harness.PackageNameOf(row.Name()) == name }) ||
		slices.ContainsFunc(s.Manifest.DependencyNames(), func(other string) bool {
			pkg := s.Local(other)
			return pkg != nil && (pkg.Field("dependencies", name) != nil || pkg.Field("peerDependencies", name) != nil)
		})
}
