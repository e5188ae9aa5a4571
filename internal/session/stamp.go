package session

import (
	"io/fs"
	"time"
)

// stamp tells one state of a file from another without reading it. Times are in nanoseconds.
type stamp struct {
	size, modified int64
	changed        int64 // the time that no program can set, or on Windows the creation
	inode          int64
}

func stampOf(info fs.FileInfo) stamp {
	changed, inode := systemStamp(info)
	return stamp{info.Size(), info.ModTime().UnixNano(), changed, inode}
}

// settledAt reports whether any write after a moment must change the stamp.
// One in the same tick of the file system's clock would not.
func (s stamp) settledAt(moment time.Time) bool {
	for _, written := range []int64{s.modified, s.changed} {
		tick := 50 * time.Millisecond
		if written%int64(time.Second) == 0 {
			tick = 3 * time.Second // FAT counts in twos
		}
		if moment.Sub(time.Unix(0, written)).Abs() < tick {
			return false
		}
	}
	return true
}
