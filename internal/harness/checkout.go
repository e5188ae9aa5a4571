package harness

import (
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/lang"
)

// Checkout is a home or one profile that is kept in a repository, away from the computer that it runs on.
type Checkout struct {
	// Dir is the home, or else the profile's folder.
	Dir string
	// Lone says that Dir is a profile with no home around it.
	Lone     bool
	Profiles []string
}

// OpenCheckout returns the setup for a home, a profile's folder, or a file in either. A profile, unless empty,
// picks one of a home's, or names a lone one.
func (s Setup) OpenCheckout(path, profile string) (Setup, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return s, err
	}
	if _, err := os.Stat(dir); err != nil {
		return s, lang.Errorf("cannot scan that path: %w; for a profile of your own home, use --profile NAME", err)
	}
	if isFile(dir) {
		dir = filepath.Dir(dir)
	}
	checkout, parent := &Checkout{Dir: dir}, filepath.Dir(dir)
	manifest := ParseManifest(s.Read(filepath.Join(dir, ManifestName)))
	switch inHome := s.checkedInProfiles(Home(dir)); {
	case inHome != nil:
		s.Home, checkout.Profiles = Home(dir), inHome
	case manifest.IsBundle() && manifest.Field("dsh", "profile") == nil:
		return s, lang.Errorf("%s is a plugin, not a profile; check it with `dsh-doctor try --clean`", path)
	case (manifest.File.Missing() || manifest.Sound() && manifest.Field("dsh") == nil) && !Exists(filepath.Join(dir, PatchName)):
		return s, lang.Errorf("%s is neither a Harness home, which has profiles/NAME, nor a profile, which has %s or a %s with dsh.profile", path, PatchName, ManifestName)
	case filepath.Base(parent) == "profiles" && (profile == "" || profile == filepath.Base(dir)):
		s.Home = Home(filepath.Dir(parent))
		checkout.Dir, checkout.Profiles = string(s.Home), []string{filepath.Base(dir)}
	default:
		// A home that does not exist has no files, so nothing of this computer's gets into the result.
		s.Home, checkout.Lone, checkout.Profiles = Home(filepath.Join(dir, ".no-home")), true, []string{filepath.Base(dir)}
		if manifest.File.Missing() {
			checkout.Profiles = []string{"web"} // a patch alone is for a profile that the Harness creates
		}
	}
	if profile != "" {
		checkout.Profiles = []string{profile}
	}
	s.Checkout, s.Project = checkout, string(s.Home)
	return s, nil
}

// checkedInProfiles also counts a stock profile of which only the patch is kept.
func (s Setup) checkedInProfiles(home Home) []string {
	names := home.Profiles()
	for name := range s.Dialect().Templates {
		if Exists(filepath.Join(home.ProfileDir(name), PatchName)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Setup) profileDir(name string) string {
	if s.Checkout != nil && s.Checkout.Lone {
		return s.Checkout.Dir
	}
	return s.Home.ProfileDir(name)
}
