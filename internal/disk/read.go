// Package disk reads, replaces, links and snapshots files with the same guarantees on every system.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"dsh-doctor/internal/lang"
)

var (
	// ErrTooLarge means that a file is longer than the caller's limit.
	ErrTooLarge = lang.Error("file is too large")
	// ErrNotRegular means that a folder, pipe, socket or device stands where a file should.
	ErrNotRegular = lang.Error("not a regular file")
)

// Read returns the content of a regular file of at most limit bytes. It follows links.
func Read(path string, limit int64) ([]byte, error) {
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	if size <= limit {
		// The spare byte reveals a file that has grown, and spares the others a second read.
		data := make([]byte, 0, size+1)
		for int64(len(data)) <= limit {
			data = slices.Grow(data, 1)
			n, err := file.Read(data[len(data):cap(data)])
			data = data[:len(data)+n]
			if errors.Is(err, io.EOF) || err == nil && int64(len(data)) == size {
				return data, nil
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
}

// readFlags open without blocking, since a pipe would wait for a writer forever.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}
