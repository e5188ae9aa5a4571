package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// TreeDigest hashes the relative names, types and link targets of a folder, file or link, and so is equal for a
// tree and its clone. Contents are left out: a clone shares them with the original, where a plugin may rewrite its own files.
func TreeDigest(path string) (string, error) {
	tree := sha256.New()
	err := walk(path, func(name string, entry fs.DirEntry) (err error) {
		kind, target := "folder", ""
		switch {
		case entry.Type().IsRegular():
			kind = "file"
		case IsLink(entry.Type()):
			kind = "link"
			target, err = os.Readlink(filepath.Join(path, name))
		}
		_, _ = fmt.Fprintf(tree, "%s\x00%s\x00%s\x00", name, kind, target) // a hash takes every write
		return err
	})
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(tree.Sum(nil)), nil
}
