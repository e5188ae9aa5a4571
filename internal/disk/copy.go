package disk

import "os"

// CopyFile copies a regular file, with its mode, to dst, which must not exist. The two share nothing.
func CopyFile(src, dst string) error { return copyFile(src, dst) }

// LinkLike makes a link of the same kind as the link at model. Its target need not exist yet.
func LinkLike(model, target, link string) error {
	info, err := os.Lstat(model)
	if err != nil {
		return err
	}
	return linkLike(info, target, link)
}
