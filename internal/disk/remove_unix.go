//go:build unix

package disk

import "os"

// RemoveTree removes a folder, file or link, even if a program is running from it.
func RemoveTree(path string) error { return os.RemoveAll(path) }
