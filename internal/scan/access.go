package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

func noAccess(path string, cause finding.Text) finding.Finding {
	return NoAccess(harnessCannotStart(cause)).At(finding.InFile(path))
}

// NoAccess is the finding for a file that the user's account may not use.
func NoAccess(title finding.Text) finding.Finding {
	return finding.New(finding.Permission, title, finding.Say("This often follows a run with sudo or as administrator. No plugin is at fault.")).
		Try(finding.Say("Give your account ownership of it, with permission to read and write."), "")
}

func isLocked(dir string) bool {
	_, err := os.Stat(dir + string(filepath.Separator) + ".")
	return errors.Is(err, fs.ErrPermission)
}

// lockedFolder is the outermost folder that the user's account cannot enter, or "". All in it would otherwise seem to be missing.
func (s Subject) lockedFolder() string {
	dirs := []string{string(s.Home), s.Home.Path("profiles"), s.Home.Fallback(), s.Dir, s.Modules()}
	if len(s.Stores()) > 0 {
		dirs = append(dirs, s.Locate(harness.StoragesPlace))
	}
	for _, name := range s.Manifest.DependencyNames() {
		if s.Local(name) == nil {
			dirs = append(dirs, filepath.Join(s.Modules(), name))
		}
	}
	if i := slices.IndexFunc(dirs, isLocked); i >= 0 {
		return dirs[i]
	}
	return ""
}

func checkPermissions(s Subject) (found findings) {
	unwritable := func(path string) bool { return harness.Exists(path) && !disk.Writable(path) }
	if !disk.Writable(filepath.Join(s.Home.Fallback(), harness.Scope)) && s.linksAreStale() {
		found = append(found, noAccess(s.Home.Fallback(), finding.Say("it cannot renew its links in profiles/node_modules")))
	}
	root := s.Path(harness.RootConfigName)
	switch info, err := os.Stat(root); {
	case s.Draft.Removes(root):
	case IsEmptyFolder(root):
		found = append(found, unreadable(s.Read(root), finding.CordisYmlInvalid)...)
	case err == nil && info.IsDir():
		found = append(found, finding.New(finding.CordisYmlInvalid, s.CannotStart(finding.Say("%s is a folder", harness.RootConfigName)),
			finding.Say("The Harness writes this file anew at every start, so its content never matters, but it must be a file.")).At(finding.InFile(root)).
			Try(finding.Say("Move the folder away, then scan again:"), finding.Doctor(s.Name, "scan")))
	case err == nil && unwritable(root):
		found = append(found, noAccess(root, finding.Say("%s cannot be written", harness.RootConfigName)))
	case err != nil && unwritable(s.Dir):
		found = append(found, noAccess(s.Dir, finding.Say("the profile's folder cannot be written")))
	}
	for _, path := range []string{string(s.Home), s.Locate(harness.SessionsPlace), s.Locate(harness.StoragesPlace)} {
		if unwritable(path) {
			found = append(found, NoAccess(finding.Say("The Harness cannot save your work: a folder cannot be written")).At(finding.InFile(path)).As(finding.Warning))
		}
	}
	return found
}

// linksAreStale reports whether the next boot must write to profiles/node_modules.
func (s Subject) linksAreStale() bool {
	return s.Install != nil && s.Dialect().KeepsFallbackLinks && harness.RealPath(filepath.Join(s.Home.Fallback(), harness.CLIPackage)) != s.Install.Dir
}
