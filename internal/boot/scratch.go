package boot

import (
	"fmt"
	"os"
	"path/filepath"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/proc"
)

const scratchName = "dsh-doctor-trial-%d-"

// newScratch makes a private temporary folder, after removing those of Doctors that were killed.
func newScratch() (string, error) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), scratchName, &pid); err == nil && entry.IsDir() && !proc.Alive(pid) {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // it may be another user's
		}
	}
	dir, err := os.MkdirTemp("", fmt.Sprintf(scratchName, os.Getpid()))
	if err != nil {
		return "", lang.Errorf("cannot make a temporary folder for a trial boot: %w", err)
	}
	return harness.RealPath(dir), disk.MkdirPrivate(dir)
}
