// Package session reads the Harness's session logs, and judges them as the Harness would.
package session

import (
	"bytes"
	"io"
	"math"
	"strings"
)

// IsLogName reports whether the Harness takes a file of this name for a log, of any generation or compression.
func IsLogName(name string) bool {
	return strings.HasSuffix(name, plainSuffix) || strings.HasSuffix(name, packedSuffix)
}

// HeadLength is how many bytes of a log the Harness needs to list it: the first frame, or else the first line.
func HeadLength(log io.ReaderAt) int64 {
	reader := Reader{file: log, size: math.MaxInt64, ahead: 4096}
	start := reader.from(0, reader.ahead)
	if bytes.HasPrefix(start, []byte(frameMagic)) {
		return reader.Walk(0).End
	}
	if end := bytes.IndexByte(start, '\n'); end > 0 && start[0] == '{' {
		return int64(end) + 1
	}
	return int64(len(start))
}
