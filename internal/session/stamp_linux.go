package session

import (
	"io/fs"
	"syscall"
)

func systemStamp(info fs.FileInfo) (changed, inode int64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano(), int64(stat.Ino)
}
