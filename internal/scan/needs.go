package scan

import (
	"bytes"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// need is what a check requires. It returns why that is lacking, or nothing.
type need func(Subject) finding.Text

func unless(met bool, reason finding.Text) finding.Text {
	if met {
		return finding.Text{}
	}
	return reason
}

func allOf(needs ...need) need {
	return func(s Subject) (reason finding.Text) {
		for _, need := range needs {
			if reason = need(s); !reason.IsZero() {
				break
			}
		}
		return reason
	}
}

// orInCheckout relaxes a need for a checkout, where a check makes do with what is at hand.
func orInCheckout(usual, relaxed need) need {
	return func(s Subject) finding.Text {
		if s.Checkout != nil {
			return relaxed(s)
		}
		return usual(s)
	}
}

var (
	faultFirst  = finding.Say("Another fault must be fixed first.")
	notThisHost = finding.Say("These checks concern the computer that runs the Harness, and not files in a repository.")
	noHarness   = finding.Say("No Harness is installed. Install one, or name it with --dsh.")

	always     = allOf()
	whole      = allOf(hasHarness, hasPlugins)
	hasBundles = allOf(whole, hasManifest)
	composed   = allOf(whole, func(s Subject) finding.Text { return unless(s.Composed(), faultFirst) })
	configured = allOf(hasHome, composed, func(s Subject) finding.Text {
		return unless(s.Settings().File.Missing() || s.Settings().IsMapOrEmpty(), faultFirst)
	})
	listsBundles = orInCheckout(hasBundles, hasManifest)
	hasRows      = orInCheckout(composed, layersAtHand)
)

func onItsHost(s Subject) finding.Text   { return unless(s.Checkout == nil, notThisHost) }
func hasManifest(s Subject) finding.Text { return unless(s.Manifest.Sound(), faultFirst) }

func hasHome(s Subject) finding.Text {
	return unless(s.Checkout == nil || !s.Checkout.Lone, finding.Say("The folder is a profile with no home around it."))
}

// hasHarness fails for the desktop app's profile too: the installation at hand is not the one that it runs on.
func hasHarness(s Subject) finding.Text {
	if s.BelongsToApp() {
		return finding.Say("The desktop app has an installation of its own.")
	}
	return unless(s.Install != nil, noHarness)
}

func hasPlugins(s Subject) finding.Text {
	return unless(!s.uninstalled(), finding.Say("The profile's plugins are not installed. Run pnpm install in its folder."))
}

func layersAtHand(s Subject) finding.Text {
	return unless((s.Manifest.Sound() || s.Manifest.File.Missing()) &&
		!slices.ContainsFunc(s.Bundles, func(b *harness.Bundle) bool { return !b.Sound() && !s.elsewhere(b) && s.Dialect().BundleFailureIsFatal }) &&
		!slices.ContainsFunc(s.Layers, func(l *harness.Layer) bool { return !l.Sound() }), faultFirst)
}

// uninstalled reports whether this is a checkout that has dependencies and no node_modules, which is no fault.
func (s Subject) uninstalled() bool {
	return s.Checkout != nil && len(s.Manifest.Dependencies) > 0 && !harness.Exists(s.Modules())
}

// elsewhere reports whether a checkout lacks a bundle only because the Harness or the plugins are not installed.
func (s Subject) elsewhere(bundle *harness.Bundle) bool {
	return s.Checkout != nil && bundle.Package == nil && (s.Install == nil && strings.HasPrefix(bundle.Name, harness.Scope) ||
		s.uninstalled() && (s.awaitsInstall(bundle.Name) || bytes.Contains(s.Lockfile().File.Data, []byte(bundle.Name+"@"))))
}

// lacksLayers reports whether rows may exist that this checkout cannot show.
func (s Subject) lacksLayers() bool { return slices.ContainsFunc(s.Bundles, s.elsewhere) }

// mayArrive reports whether what a row imports may well be there on the computer that a checkout runs on.
func (s Subject) mayArrive(module harness.Module) bool {
	switch {
	case s.Checkout == nil || module.Obstacle == harness.WindowsPath || module.Package != nil:
		return false
	case module.PackageName == "":
		_, checkedIn := harness.Within(s.Checkout.Dir, module.Path)
		return !checkedIn || s.uninstalled() && strings.Contains(module.Path, harness.ModulesName)
	case s.Install == nil:
		return true
	}
	lock := s.Lockfile().File
	return s.uninstalled() && (lock.Err != nil || bytes.Contains(lock.Data, []byte(module.PackageName+"@")))
}
