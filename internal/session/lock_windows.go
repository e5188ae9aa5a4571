package session

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// takeLock takes the semaphore that the Harness names after the lock's path. No file is there on Windows.
func takeLock(path string) (unlock func(), err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	name := windows.StringToUTF16Ptr(fmt.Sprintf(`Local\dsh-session-lock-%x`, sha256.Sum256([]byte(strings.ToLower(path)))))
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	created, _, err := kernel.NewProc("CreateSemaphoreW").Call(0, 1, 1, uintptr(unsafe.Pointer(name)))
	if created == 0 {
		return nil, err
	}
	semaphore := windows.Handle(created)
	state, err := windows.WaitForSingleObject(semaphore, 0)
	if err == nil && state != windows.WAIT_OBJECT_0 {
		err = ErrLocked
	}
	if err != nil {
		_ = windows.CloseHandle(semaphore)
		return nil, err
	}
	return func() {
		_, _, _ = kernel.NewProc("ReleaseSemaphore").Call(created, 1, 0)
		_ = windows.CloseHandle(semaphore)
	}, nil
}
