package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/lang"
)

// CloneTree snapshots a folder, file or link at dst, which must not exist. Links are recreated,
// not followed; pipes, sockets and devices are left out. Files are hard-linked where the volume
// allows, except for those that get rewritten in place: src itself, and pnpm's state.
func CloneTree(src, dst string) error {
	return clone(src, dst, func(_, _ string) bool { return false })
}

func clone(src, dst string, isThere func(from, to string) bool) error {
	if inside, err := filepath.Rel(src, dst); err == nil && filepath.IsLocal(inside) {
		return &os.LinkError{Op: "clone", Old: src, New: dst, Err: lang.Error("the copy would lie inside the original")}
	}
	if err := MkdirPrivate(filepath.Dir(dst)); err != nil {
		return err
	}
	return walk(src, func(name string, entry fs.DirEntry) error {
		from, to := filepath.Join(src, name), filepath.Join(dst, name)
		if isThere(from, to) {
			return nil
		}
		if err := failpoint.At("tree.clone"); err != nil {
			return err
		}
		if entry.Type().IsRegular() && !rewrittenInPlace(name) && os.Link(from, to) == nil {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err = copyEntry(from, to, info); err == nil {
			ownLike(info, to)
		}
		return err
	})
}

func copyEntry(from, to string, info fs.FileInfo) error {
	switch {
	case info.Mode().IsRegular():
		return CopyFile(from, to)
	case info.IsDir():
		// The owner must be able to fill the clone, and to remove it later.
		mode := info.Mode() | 0o700
		if err := os.Mkdir(to, mode.Perm()); err != nil {
			return err
		}
		_ = os.Chmod(to, mode) // undoes the umask, on a volume that has modes
		return nil
	}
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return linkLike(info, target, to)
}

// walk visits the folders, files and links of a tree in sorted order, by relative name.
func walk(root string, visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(filepath.Clean(root), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !entry.Type().IsRegular() && !IsLink(entry.Type()) {
			return err
		}
		name, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		return visit(filepath.ToSlash(name), entry)
	})
}

func rewrittenInPlace(name string) bool {
	return name == ".pnpm/lock.yaml" || strings.HasPrefix(name, ".") && !strings.Contains(name, "/")
}

// CopyFile copies a regular file, with its mode, to dst, which must not exist. The two share nothing.
func CopyFile(src, dst string) error {
	from, info, err := openRegular(src)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(dst, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Chmod(info.Mode()), to.Close())
}
