package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// TreeDigest hashes the relative names, types, link targets and file contents of a folder,
// file or link. A tree and its clone have the same digest.
func TreeDigest(path string) (string, error) {
	tree := sha256.New()
	buffer := make([]byte, 64<<10)
	err := walk(path, func(name string, entry fs.DirEntry) (err error) {
		kind, content := "folder", ""
		switch {
		case entry.Type().IsRegular():
			kind = "file"
			content, err = fileDigest(filepath.Join(path, name), buffer)
		case IsLink(entry.Type()):
			kind = "link"
			content, err = os.Readlink(filepath.Join(path, name))
		}
		fmt.Fprintf(tree, "%s\x00%s\x00%s\x00", name, kind, content)
		return err
	})
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(tree.Sum(nil)), nil
}

func fileDigest(path string, buffer []byte) (string, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.CopyBuffer(hash, io.LimitReader(file, info.Size()), buffer)
	return hex.EncodeToString(hash.Sum(nil)), err
}
