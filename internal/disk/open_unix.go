//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// descriptor is an open file that the poller never hears of. A scan reads hundreds of tiny files, and os.File's set-up showed in its time.
type descriptor struct {
	fd   int
	path string
}

// openSized is openRegular for one who only reads.
func openSized(path string) (io.ReadCloser, int64, error) {
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, readFlags|syscall.O_CLOEXEC, 0) })
	if err != nil {
		return nil, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var info syscall.Stat_t
	if err = syscall.Fstat(fd, &info); err == nil && info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		err = ErrNotRegular
	}
	if err != nil {
		_ = syscall.Close(fd)
		return nil, 0, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return descriptor{fd, path}, info.Size, nil
}

func (d descriptor) Read(p []byte) (int, error) {
	switch n, err := uninterrupted(func() (int, error) { return syscall.Read(d.fd, p) }); {
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: d.path, Err: err}
	case n == 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}

func (d descriptor) Close() error { return syscall.Close(d.fd) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
