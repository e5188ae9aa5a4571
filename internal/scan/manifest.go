package scan

import (
	"slices"
	"unicode/utf8"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
)

func checkManifest(s Subject) findings {
	m := s.Manifest
	switch {
	case m.File.Missing():
		return checkMissingManifest(s)
	case m.File.Err != nil:
		return unreadable(m.File, finding.ManifestInvalid)
	case m.Syntax != nil:
		f := finding.New(finding.ManifestInvalid, s.CannotStart(finding.Say("its package.json is not valid JSON")),
			finding.Say("The Harness reads its list of bundles from this file, and %s.", finding.Say(m.Syntax.Reason))).
			At(finding.Span(m.File.Path, m.File.Data, m.Syntax.Offset, m.Syntax.Offset+m.Syntax.Length, finding.Say(m.Syntax.Reason)))
		_, _, mendable := jsonfile.Mend(m.File.Data)
		return findings{s.automaticIf(mendable, f)}
	case !utf8.Valid(m.File.Data):
		_, fixes, _ := jsonfile.Mend(m.File.Data)
		return findings{s.automaticIf(len(fixes) > 0, finding.New(finding.ManifestInvalid, s.CannotStart(finding.Say("its package.json is not saved as UTF-8")),
			finding.Say("Node.js then imports no plugin for this profile. Editors on Windows do this when they save as ANSI or GBK.")).At(finding.InFile(m.File.Path)))}
	case m.Invalid:
		return findings{s.automaticIf(false, finding.New(finding.ManifestInvalid, s.CannotStart(finding.Say("its package.json holds no JSON object")),
			finding.Say("The Harness reads its list of bundles from this file.")).At(JSONAt(m.File, finding.Say("not an object"))))}
	case m.BundlesInvalid:
		return findings{finding.New(finding.BundlesInvalid, s.CannotStart(finding.Say("its bundle list is not a list of names")),
			finding.Say("dsh.profile.bundles in package.json must be a JSON list of package names.")).
			At(JSONAt(m.File, finding.Text{}, harness.BundlesPath()...))}
	}
	return nil
}

// automaticIf marks a broken file that can be mended, or restored, without asking.
func (s Subject) automaticIf(mendable bool, f finding.Finding) finding.Finding {
	if mendable || s.Baseline() != nil {
		return f.Needing(finding.Automatic)
	}
	return f.Needing(finding.Confirmation)
}

func checkMissingManifest(s Subject) findings {
	plugins, place := s.InstalledBundles(), finding.InFile(s.Manifest.File.Path)
	switch {
	case s.Template() == nil:
		return findings{s.automaticIf(false, finding.New(finding.ManifestMissing, s.CannotStart(finding.Say("its package.json is gone")),
			finding.Say("Without this file the Harness says that the profile does not exist.")).At(place))}
	case len(plugins) > 0 || len(s.Lockfile().Specifiers()) > 0:
		return findings{s.automaticIf(false, finding.New(finding.ManifestMissing, finding.Say("Profile %q will lose its plugins: its package.json is gone", s.Name),
			finding.Say("At its next start the Harness writes a stock package.json, which lists none of your plugins.")).At(place).About(plugins...))}
	}
	return nil
}

// checkLostPlugins notices a manifest that the Harness recreated, and bundles that are installed but not listed.
func checkLostPlugins(s Subject) (found findings) {
	m := s.Manifest
	if len(m.Dependencies) == 0 && slices.Equal(m.Bundles, s.Template()) && harness.Exists(s.Modules()) {
		locked := s.Lockfile().Specifiers()
		if lost := slices.DeleteFunc(s.InstalledBundles(), func(name string) bool { return locked[name] == "" }); len(lost) > 0 {
			return findings{finding.New(finding.ManifestReset, finding.Say("Profile %q runs without its plugins: its package.json is the stock one", s.Name),
				finding.Say("%s are still installed, and the next dsh plugin command will delete them. The Harness writes this file anew when it is missing.", finding.List(lost))).
				At(finding.InFile(m.File.Path)).About(lost...)}
		}
	}
	message := finding.Say("It is a dependency and not in the bundle list, which is how this Harness switches a bundle off. The Doctor leaves it off.")
	if s.Dialect().RelistsBundles {
		message = finding.Say("It is a dependency and not in the bundle list. The next dsh plugin command will list it again.")
	}
	for _, name := range s.UnlistedBundles() {
		found = append(found, finding.New(finding.BundleUnlisted, finding.Say("%s is installed but not mounted", name), message).
			Blaming(name, "").At(JSONAt(m.File, finding.Text{}, "dependencies", name)))
	}
	return found
}

// UnlistedBundles are the dependencies that are bundles and are not in the bundle list, under this name or their own.
func (s Subject) UnlistedBundles() []string {
	return slices.DeleteFunc(s.Manifest.DependencyNames(), func(name string) bool {
		return s.Bundle(name) != nil || !s.Local(name).IsBundle() || s.Bundle(s.Local(name).Name) != nil
	})
}

func checkRepeatedBundles(s Subject) (found findings) {
	for index, name := range untilFull(&found, s.Manifest.Bundles) {
		bundle := s.Bundle(name)
		if bundle.Index == index {
			continue
		}
		f := finding.New(finding.DuplicateBundle, s.CannotStart(finding.Say("%s is listed twice", name)),
			finding.Say("Its patch applies twice, and the Harness refuses two rows with one id.")).
			Blaming(name, "").At(JSONAt(s.Manifest.File, finding.Say("listed again"), harness.BundlesPath(index)...))
		insertsRows := harness.MarkerRow(name) != "" && s.elsewhere(bundle) || slices.ContainsFunc(s.RowsOf(bundle), func(row *harness.Row) bool { return row.ID() != "" })
		if !s.Dialect().DuplicateIDIsFatal || !insertsRows {
			f.Title, f.Message = finding.Say("%s is listed twice", name), finding.Say("Its patch applies twice.")
			f = f.As(finding.Warning)
		}
		found = append(found, f)
	}
	return found
}

// MissingCoreBundles lists the Harness's own bundles that the profile needs and lacks.
func (s Subject) MissingCoreBundles() []string {
	if slices.ContainsFunc(s.Bundles, func(b *harness.Bundle) bool { return s.elsewhere(b) && harness.MarkerRow(b.Name) == "" }) {
		return nil // that bundle may stand in for them
	}
	needed := s.Template()
	if needed == nil && (len(s.Roots) == 0 || s.Bundle(harness.WebBundle) != nil || s.Bundle(harness.HeadlessBundle) != nil) {
		needed = []string{harness.BaseBundle}
	}
	return slices.DeleteFunc(slices.Clone(needed), func(name string) bool {
		return s.Bundle(name) != nil || s.Row(harness.MarkerRow(name)) != nil
	})
}

func checkCoreBundles(s Subject) findings {
	list := func(label finding.Text) finding.Place {
		return JSONAt(s.Manifest.File, label, harness.BundlesPath()...)
	}
	if missing := s.MissingCoreBundles(); len(missing) > 0 {
		return findings{finding.New(finding.CoreBundleMissing, s.CannotStart(finding.Say("its bundle list lacks the Harness itself")),
			finding.Say("Without %s the Harness idles in silence, or plugins wait for services that never come.", finding.List(missing))).
			About(missing...).At(list(finding.Say("lacks %s", finding.List(missing))))}
	}
	if early := s.EarlyBundles(); len(early) > 0 {
		return findings{finding.New(finding.BundleOrder, finding.Say("Profile %q loses settings: its bundles are out of order", s.Name),
			finding.Say("A patch reaches only the rows of earlier bundles, so changes made by %s are dropped in silence.", finding.List(early))).
			About(early...).At(list(finding.Say("the Harness's own bundles belong first")))}
	}
	return nil
}

// EarlyBundles lists the bundles that override shipped rows before those exist.
func (s Subject) EarlyBundles() (names []string) {
	for _, skip := range s.Skipped {
		if row := s.Row(skip.Node.Get("id").Str()); skip.Reason == harness.NoSuchRow && skip.Layer.Bundle != nil && row != nil &&
			row.Layer.Shipped() && row.Layer != skip.Layer && !slices.Contains(names, skip.Layer.Owner()) {
			names = append(names, skip.Layer.Owner())
		}
	}
	return names
}
