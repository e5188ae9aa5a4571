package scan

import (
	"path/filepath"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

func checkRowNames(s Subject) (found findings) {
	var absent []string
	for _, row := range untilFull(&found, s.Rows()) {
		if row.Name() == "" || s.State(row) != harness.On {
			continue
		}
		switch module := s.Resolve(row.Specifier()); {
		case module.Obstacle == harness.NoObstacle || s.awaitsInstall(module.PackageName) || s.mayArrive(module):
		case row.Layer.Shipped() && module.Package == nil:
			absent = append(absent, module.PackageName)
		case !row.Layer.Shipped():
			found = append(found, s.unimportable(row, module).Blaming(row.Plugin(), row.ID()))
		}
	}
	if absent != nil {
		found = append(found, s.BrokenInstallation(finding.Say("It lacks %s.", finding.List(slices.Compact(absent)))))
	}
	return found
}

func (s Subject) unimportable(row *harness.Row, module harness.Module) finding.Finding {
	fault := func(code finding.Code, cause, message, label finding.Text) finding.Finding {
		return s.Fault(s.Dialect().PluginFailureIsFatal, code, cause, message).At(RowAt(row, "name", label))
	}
	name := module.PackageName
	switch {
	case module.Obstacle == harness.WindowsPath:
		return fault(finding.PathNotURL, finding.Say("a row names a Windows path"),
			finding.Say("Node imports a row's name as a URL, and takes the drive letter for a scheme. Write it as file:///C:/…"), finding.Say("not a URL"))
	case module.Obstacle == harness.NotInstalled:
		return fault(finding.NameUnresolved, finding.Say("a row mounts %s, which is not installed", name),
			finding.Say("The Harness imports every enabled row at boot. Uninstalling a package does not remove the rows that name it."), finding.Say("not in this profile or in the Harness")).
			Try(finding.Say("Or install it (uses the network):"), finding.Command(s.PluginCommand("add", name)...))
	case module.Package == nil:
		return fault(finding.NameUnresolved, finding.Say("a row mounts a file that does not exist"),
			finding.Say("There is no file %s. A relative name starts at the profile's folder, and needs its extension.", module.Path), finding.Say("no such file"))
	case module.Obstacle == harness.BadPackageManifest:
		return fault(finding.EntryMissing, finding.Say("the package.json of %s is not valid JSON", name),
			finding.Say("Node cannot import a package whose manifest it cannot read."), finding.Say("cannot be imported"))
	case module.Obstacle == harness.NotExported:
		return fault(finding.EntryMissing, finding.Say("%s does not export what its row imports", name),
			finding.Say("The exports in its package.json offer nothing to import for %s.", row.Name()), finding.Say("not exported"))
	}
	entry, _ := filepath.Rel(module.Package.Dir, module.Path)
	return fault(finding.EntryMissing, finding.Say("%s has no built code", name),
		finding.Say("Its entry file %s is missing. A plugin installed from its sources must be built; otherwise the release is incomplete, or the file was deleted.", filepath.ToSlash(entry)),
		finding.Say("no %s in this package", filepath.ToSlash(entry)))
}
