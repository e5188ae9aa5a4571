package session

import (
	"io/fs"
	"syscall"
)

func systemStamp(info fs.FileInfo) (changed, inode int64) {
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds(), 0
}
