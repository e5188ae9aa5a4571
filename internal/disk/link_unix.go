//go:build unix

package disk

import (
	"io/fs"
	"os"
)

// Link makes link a symbolic link to target.
func Link(target, link string) error {
	return os.Symlink(target, link)
}

// IsLink reports whether a mode from Lstat or DirEntry.Type is that of a link.
func IsLink(mode fs.FileMode) bool {
	return mode&fs.ModeSymlink != 0
}

func linkLike(_ fs.FileInfo, target, link string) error {
	return os.Symlink(target, link)
}
