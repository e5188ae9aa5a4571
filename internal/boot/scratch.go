package boot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/proc"
)

const scratchName = "dsh-doctor-trial-%d-"

// RemoveAbandoned ends the trials of Doctors that were killed, and removes their shadow homes.
func RemoveAbandoned(home harness.Home) {
	parent := scratchParent(home)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), scratchName, &pid); err == nil && entry.IsDir() && !proc.Alive(pid) {
			proc.EndOrphans(pid)
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // it may be another user's
		}
	}
}

// newScratch makes a private temporary folder.
func newScratch(home harness.Home) (string, error) {
	RemoveAbandoned(home)
	dir, err := os.MkdirTemp(scratchParent(home), fmt.Sprintf(scratchName, os.Getpid()))
	if err != nil {
		return "", lang.Errorf("cannot make a temporary folder for a trial boot: %w", err)
	}
	return harness.RealPath(dir), disk.ShutOutOthers(dir)
}

// scratchParent is the temporary folder, unless that is on another Windows drive than the home:
// most accounts can link the credentials file only with a hard link, which cannot leave its drive.
func scratchParent(home harness.Home) string {
	drive := func(path string) string { return filepath.VolumeName(harness.RealPath(path)) }
	if own := home.DoctorDir("tmp"); !strings.EqualFold(drive(os.TempDir()), drive(string(home))) && harness.Exists(string(home)) && disk.MkdirPrivate(own) == nil {
		return own
	}
	return os.TempDir()
}
