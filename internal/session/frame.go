package session

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	frameMagic      = "\x28\xb5\x2f\xfd"
	blockHeaderSize = 3
	checksumSize    = 4
	checksumFlag    = 0x04

	bufferSize = 256 << 10
)

// Frame is the extent of one Zstandard frame, found as the Harness finds it: from headers, without unpacking.
type Frame struct {
	Start, End int64
	// Problem is empty, TornTail if the file ends inside the frame, or NotAFrame.
	// With a problem, End is as far as the walk read.
	Problem Problem

	blocksEnd         int64 // after the last whole block
	lacksOnlyChecksum bool
}

// Reader reads the frames of one file at a time, in bounded memory. The zero value is ready for Reset.
type Reader struct {
	file  io.ReaderAt
	size  int64
	err   error
	start int64  // where held lies in the file
	ahead int64  // how much to read at once
	held  []byte // a part of the file

	unpacked        []byte
	whole, streamed *zstd.Decoder
}

// Reset turns to the first size bytes of a file, and keeps the reader's memory.
func (r *Reader) Reset(file io.ReaderAt, size int64) {
	r.file, r.size, r.err, r.start, r.ahead, r.held = file, size, nil, 0, bufferSize, r.held[:0]
}

// Err is the first failure to read. The reader takes the file to end there.
func (r *Reader) Err() error { return r.err }

// from returns the file from an offset on: at least want bytes, unless it ends sooner.
func (r *Reader) from(offset, want int64) []byte {
	if end := r.start + int64(len(r.held)); offset < r.start || offset+want > end && (end < r.size || offset > end) {
		r.fill(offset, want)
	}
	return r.held[offset-r.start:]
}

func (r *Reader) fill(offset, want int64) {
	room := max(want, r.ahead)
	if int64(cap(r.held)) < room {
		r.held = make([]byte, room)
	}
	r.start, r.held = offset, r.held[:max(0, min(room, r.size-offset))]
	if n, err := r.file.ReadAt(r.held, offset); n < len(r.held) {
		r.held, r.size = r.held[:n], offset+int64(n)
		if !errors.Is(err, io.EOF) {
			r.err = err
		}
	}
}

// Walk finds the end of the frame that starts at an offset.
func (r *Reader) Walk(offset int64) Frame {
	frame := Frame{Start: offset, blocksEnd: offset}
	stop := func(problem Problem, end int64) Frame {
		frame.Problem, frame.End = problem, min(end, r.size)
		return frame
	}
	const reservedBits = 0x18
	head := r.from(offset, int64(len(frameMagic))+1)
	switch {
	case len(head) >= len(frameMagic) && string(head[:len(frameMagic)]) != frameMagic:
		return stop(NotAFrame, offset+int64(len(frameMagic)))
	case len(head) <= len(frameMagic):
		return stop(TornTail, r.size)
	case head[len(frameMagic)]&reservedBits != 0:
		return stop(NotAFrame, offset+int64(len(frameMagic))+1)
	}
	descriptor := head[len(frameMagic)]
	offset += frameHeaderSize(descriptor)
	for last := false; !last; {
		frame.blocksEnd = offset
		next, ok := r.blockAt(offset)
		if ok && next.kind == reservedBlock {
			return stop(NotAFrame, offset+blockHeaderSize)
		}
		if offset, last = offset+blockHeaderSize+next.size, next.last; !ok || offset > r.size {
			return stop(TornTail, r.size)
		}
	}
	frame.blocksEnd = offset
	if descriptor&checksumFlag != 0 {
		offset += checksumSize
	}
	if offset > r.size {
		frame.lacksOnlyChecksum = true
		return stop(TornTail, r.size)
	}
	return stop("", offset)
}

// frameHeaderSize counts the magic, the descriptor, and the window, dictionary and size fields that it announces.
func frameHeaderSize(descriptor byte) int64 {
	size := int64(len(frameMagic)) + 1 + [4]int64{0, 1, 2, 4}[descriptor&3] + [4]int64{0, 2, 4, 8}[descriptor>>6]
	if singleSegment := descriptor&0x20 != 0; !singleSegment || descriptor>>6 == 0 {
		size++
	}
	return size
}

const (
	rawBlock      = 0
	repeatBlock   = 1
	reservedBlock = 3
)

type block struct {
	kind uint8
	size int64 // as stored
	last bool
}

func (r *Reader) blockAt(offset int64) (block, bool) {
	head := r.from(offset, blockHeaderSize)
	if len(head) < blockHeaderSize {
		return block{}, false
	}
	bits := int64(binary.LittleEndian.Uint16(head)) | int64(head[2])<<16
	b := block{kind: uint8(bits >> 1 & 3), size: bits >> 3, last: bits&1 == 1}
	if b.kind == repeatBlock {
		b.size = 1
	}
	return b, true
}
