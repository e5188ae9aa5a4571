package scan

import (
	"fmt"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// Incompatible is the finding for a package that the Harness leaves out. The refusal may be nil where only a boot said so.
func (s Subject) Incompatible(name string, pkg *harness.Package, refusal *harness.Refusal) finding.Finding {
	f := s.Fault(false, finding.PluginIncompatible, finding.Say("%s does not fit this Harness", name),
		finding.Say("The Harness leaves it out at every start, because of what its package.json asks for.")).Blaming(name, "").
		Try(finding.Say("Or look for a newer release (uses the network):"), finding.Command(s.PluginCommand("update", "--latest", name)...))
	if refusal == nil {
		return f
	}
	label := finding.Say("excludes %s", harness.Platform())
	if refusal.Exemptable {
		label = finding.Say("excludes %s", s.Install.Version)
		f = f.Try(finding.Say("Or run it at your own risk: in the profile's %s, map %q to [%q].", harness.CompatibilityName, fmt.Sprint(pkg.Name, "@", pkg.Version), s.Install.Version), "")
	}
	return f.At(JSONAt(pkg.File, label, refusal.Field...))
}

func checkCompatibility(s Subject) (found findings) {
	if !s.Dialect().GatesPeers {
		return nil
	}
	for _, bundle := range s.Bundles {
		if bundle.Refusal != nil {
			found = append(found, s.Incompatible(bundle.Name, bundle.Package, bundle.Refusal))
		}
	}
	for _, row := range s.Rows() {
		if module := s.Resolve(row.Specifier()); !row.Layer.Shipped() && s.State(row) != harness.Off {
			if refusal := s.Refusal(module.Package); refusal != nil && refusal.Exemptable {
				found = append(found, s.Incompatible(module.PackageName, module.Package, refusal).Blaming(row.Plugin(), row.ID()))
			}
		}
	}
	if file := s.Read(s.Path(harness.CompatibilityName)); file.Err == nil && harness.ParsePackage(file).Invalid {
		found = append(found, finding.New(finding.PluginIncompatible, finding.Say("The Harness ignores %s", harness.CompatibilityName),
			finding.Say("It must be a JSON object that maps name@version to a list of Harness versions.")).At(finding.InFile(file.Path)).Needing(finding.Manual))
	}
	return found
}

// doubt lowers the errors that rest on how a version behaves, for a Harness whose version the table does not cover.
func doubt(f finding.Finding, version string) finding.Finding {
	certain := f.Code.Kind().Outside() && !f.Code.Kind().StopsBoot() || f.Code == finding.ProfileMissing || f.Code == finding.ManifestInvalid
	if f.Severity != finding.Error || certain {
		return f
	}
	f.Message = f.Message.Then(finding.Say("This is only a warning because it holds for the versions that the Doctor knows, and %q is none of them. A boot will tell.", version))
	return f.As(finding.Warning)
}
