package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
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

// checkLocks finds the lock files that a killed Harness left, which make every later save fail.
func checkLocks(s Subject) (found findings) {
	const longestSave = 10 * time.Second
	credentials := s.Home.Path(harness.CredentialsName)
	locked := []string{s.Home.Path(harness.SettingsName), credentials}
	if !s.Dialect().Tested {
		locked = append(locked, s.Manifest.File.Path, s.Path(harness.CompatibilityName), s.Home.Fallback())
	}
	for _, target := range locked {
		file := s.Read(target + ".lock")
		if file.Err != nil || target == s.Home.Fallback() && !s.Dialect().KeepsFallbackLinks {
			continue
		}
		if pid, err := strconv.Atoi(strings.TrimSpace(string(file.Data))); err == nil && (proc.Alive(pid) || s.Dialect().TakesOverLocks) {
			continue
		} else if info, statErr := os.Stat(file.Path); err != nil && (statErr != nil || time.Since(info.ModTime()) < longestSave) {
			continue
		}
		f := finding.New(finding.StaleLock, finding.Say("The Harness cannot update %s: a stale lock is in the way", filepath.Base(target)),
			finding.Say("The process that held this lock is gone, and the Harness does not remove it.")).At(finding.InFile(file.Path))
		if target == credentials && s.Dialect().Login && s.Uses(harness.RowWebServer) || target == s.Home.Fallback() && s.linksAreStale() {
			f.Title, f.Severity = s.CannotStart(finding.Say("it waits in vain for the lock on %s", filepath.Base(target))), finding.Error
		}
		found = append(found, f)
	}
	return found
}

// linksAreStale reports whether the next boot must write to profiles/node_modules.
func (s Subject) linksAreStale() bool {
	return s.Install != nil && s.Dialect().KeepsFallbackLinks && harness.RealPath(filepath.Join(s.Home.Fallback(), harness.CLIPackage)) != s.Install.Dir
}
