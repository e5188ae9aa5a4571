package scan

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
)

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
