package session

import (
	"bytes"
	"errors"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"dsh-doctor/internal/lang"
)

const (
	unpackedSize  = 512 << 10
	harnessWindow = 128 << 20 // the largest that libzstd accepts
)

// Unpack passes the text of a whole frame to emit, until that returns false. The result is empty, BadFrame or TooLarge.
// A piece of text lasts only for the call. A long frame comes in several, before its checksum is known.
func (r *Reader) Unpack(frame Frame, emit func(text []byte) bool) Problem {
	if r.whole == nil {
		r.unpacked = make([]byte, unpackedSize)
		r.whole = newDecoder(zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(harnessWindow))
	}
	length := frame.End - frame.Start
	if length <= bufferSize {
		packed := r.from(frame.Start, length)
		if text, err := r.whole.DecodeAll(packed[:min(length, int64(len(packed)))], r.unpacked[:0]); err == nil {
			emit(text)
			return ""
		} else if !errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return BadFrame
		}
	}
	return r.stream(frame, emit)
}

// UnpackTorn passes on what the Harness recovers from a torn frame: the text of its whole blocks and of a last
// uncompressed one, or nothing at all if they do not unpack. The result is empty or TooLarge.
func (r *Reader) UnpackTorn(frame Frame, emit func(text []byte) bool) Problem {
	if frame.blocksEnd == frame.Start || frame.blocksEnd > frame.End {
		return ""
	}
	switch r.stream(frame, func([]byte) bool { return true }) {
	case BadFrame:
		return ""
	case TooLarge:
		return TooLarge
	}
	more := true
	r.stream(frame, func(text []byte) bool { more = emit(text); return more })
	if last, ok := r.blockAt(frame.blocksEnd); more && ok && !frame.lacksOnlyChecksum && last.kind == rawBlock {
		emit(r.from(frame.blocksEnd+blockHeaderSize, last.size))
	}
	return ""
}

var errTorn = lang.Error("the file ends inside a frame")

// tornEnd tells the end of the file from a broken block, for which the decoder also reports an early end.
type tornEnd struct{}

func (tornEnd) Read([]byte) (int, error) { return 0, errTorn }

// streamSource is the frame under a header that suits streaming: a torn frame needs no checksum, and a window is cut
// down to maxStreamWindow. Few frames reach further back than that, but one that does will fail through no fault of its own.
func (r *Reader) streamSource(frame Frame) (source io.Reader, narrowed bool) {
	const descriptorAt, windowAt = len(frameMagic), len(frameMagic) + 1
	var header zstd.Header
	head := r.from(frame.Start, zstd.HeaderMaxSize)
	if header.Decode(head[:min(len(head), zstd.HeaderMaxSize)]) != nil {
		return io.NewSectionReader(r.file, frame.Start, frame.End-frame.Start), false
	}
	head = bytes.Clone(head[:header.HeaderSize])
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if narrowed = window > maxStreamWindow && window <= harnessWindow; narrowed && !header.SingleSegment {
		head[windowAt] = byte(bits.Len(maxStreamWindow>>11) << 3)
	}
	if frame.lacksOnlyChecksum {
		head[descriptorAt], frame.End = head[descriptorAt]&^checksumFlag, frame.blocksEnd
	}
	blocks := frame.Start + int64(len(head))
	return io.MultiReader(bytes.NewReader(head), io.NewSectionReader(r.file, blocks, frame.End-blocks), tornEnd{}), narrowed
}

func (r *Reader) stream(frame Frame, emit func(text []byte) bool) Problem {
	packed, narrowed := r.streamSource(frame)
	if r.streamed == nil {
		r.streamed = newDecoder(zstd.WithDecoderMaxMemory(maxStreamWindow))
	}
	out := limitedText{emit: emit}
	err := r.streamed.Reset(packed)
	if err == nil {
		_, err = r.streamed.WriteTo(&out)
	}
	switch {
	case out.length > MaxFrameBytes:
		return TooLarge
	case err == nil || errors.Is(err, errTorn) || errors.Is(err, io.ErrShortWrite):
		return ""
	case narrowed:
		return TooLarge
	}
	return BadFrame
}

type limitedText struct {
	emit   func(text []byte) bool
	length int64
}

func (l *limitedText) Write(text []byte) (int, error) {
	if l.length += int64(len(text)); l.length > MaxFrameBytes || !l.emit(text) {
		return 0, io.ErrShortWrite
	}
	return len(text), nil
}

// newDecoder starts no goroutine, so it needs no Close.
func newDecoder(options ...zstd.DOption) *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, append(options, zstd.WithDecoderConcurrency(1))...) // only bad options fail
	return decoder
}

// NextIntact finds the first frame at or after an offset that is whole and unpacks to some text.
// If there is none, the result's Problem is NotAFrame, or TooLarge if the search was given up.
func (r *Reader) NextIntact(offset int64) Frame {
	const leastCost = 4096
	for wasted := int64(0); wasted <= maxFalseStarts; offset++ {
		rest := r.from(offset, int64(len(frameMagic)))
		if len(rest) < len(frameMagic) {
			return Frame{Start: r.size, End: r.size, Problem: NotAFrame}
		}
		skip := bytes.Index(rest, []byte(frameMagic))
		if skip < 0 {
			offset += int64(len(rest) - len(frameMagic))
			continue
		}
		offset += int64(skip)
		frame, length := r.Walk(offset), int64(0)
		if frame.Problem == "" && r.Unpack(frame, func(text []byte) bool { length += int64(len(text)); return true }) == "" && length > 0 {
			return frame
		}
		wasted += leastCost + frame.End - frame.Start + length
	}
	return Frame{Start: offset, End: offset, Problem: TooLarge}
}
