//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// Adopt gives what root has just made to the owner of its folder, so that a user is not locked out of their own home.
func Adopt(path string) {
	if os.Geteuid() != 0 {
		return
	}
	if folder, err := os.Stat(folderOf(path) + "."); err == nil {
		ownLike(folder, path)
	}
}

func ownLike(model fs.FileInfo, path string) {
	// A snapshot made by anyone else does not know the owners.
	if owner := model.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		_ = os.Lchown(path, int(owner.Uid), int(owner.Gid)) // not every volume has owners
	}
}
