// Package session reads the Harness's session logs.
package session

import (
	"bytes"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// IsLogName reports whether the Harness takes a file of this name for a log, of any generation or compression.
func IsLogName(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".jsonl.zstd")
}

// HeadLength is how many bytes of a log the Harness needs to list it: the first frame, or else the first line.
func HeadLength(log io.ReaderAt) int64 {
	const blockHeaderSize, checksumSize, runLengthBlock = 3, 4, 1
	start := make([]byte, 4096)
	n, _ := log.ReadAt(start, 0)
	var header zstd.Header
	if header.Decode(start[:n]) != nil || header.Skippable {
		if end := bytes.IndexByte(start[:n], '\n'); end > 0 && start[0] == '{' {
			n = end + 1
		}
		return int64(n)
	}
	length := int64(header.HeaderSize)
	for last := false; !last; {
		var block [blockHeaderSize]byte
		if _, err := log.ReadAt(block[:], length); err != nil {
			return length + blockHeaderSize
		}
		bits := int64(block[0]) | int64(block[1])<<8 | int64(block[2])<<16
		size := bits >> 3
		if bits>>1&3 == runLengthBlock {
			size = 1
		}
		length, last = length+blockHeaderSize+size, bits&1 == 1
	}
	if header.HasCheckSum {
		length += checksumSize
	}
	return length
}
