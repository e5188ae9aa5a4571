//go:build !unix

package disk

import "io/fs"

// Adopt has nothing to do where a new file inherits the access of its folder.
func Adopt(string) {}

func ownLike(fs.FileInfo, string) {}
