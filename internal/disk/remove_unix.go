//go:build unix

package disk

import (
	"os"

	"dsh-doctor/internal/failpoint"
)

// RemoveTree removes a folder, file or link, even if a program is running from it.
func RemoveTree(path string) error {
	if err := failpoint.At("tree.remove"); err != nil {
		return err
	}
	return os.RemoveAll(path)
}
