package salvage

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"dsh-doctor/internal/session"
)

const (
	frameMagic = "\x28\xb5\x2f\xfd"
	// maxWork bounds the bytes that are unpacked or tried for one file.
	maxWork = 1 << 30
	// maxTrialWork bounds the bytes that are unpacked in search of flipped bits. It covers one frame of 8 kB.
	maxTrialWork = 512 << 20
)

// findings is what can be read from one file, whatever its name says about its format.
type findings struct {
	lines    []line
	notes    notes
	cutShort bool // the file ends in unreadable bytes

	work, trialWork int64
	piece           session.Reader // reads one damaged stretch
}

func (f *findings) skip() {
	f.notes.lose(skippedBytes)
	f.cutShort = true
}

func examine(data []byte) (*findings, error) {
	f := &findings{work: maxWork, trialWork: maxTrialWork}
	if f.readFrames(data, false); f.work <= 0 {
		return nil, ErrTooLarge
	}
	return f, nil
}

// readFrames reads every intact frame, and what is certain in the stretches between them.
func (f *findings) readFrames(data []byte, nested bool) {
	var reader session.Reader
	reader.Reset(bytes.NewReader(data), int64(len(data)))
	var text []byte // of frames that follow each other, since a row may span them
	flush := func() {
		if bytes.HasPrefix(text, []byte(frameMagic)) && !nested {
			f.readFrames(text, true)
		} else {
			f.readText(text)
		}
		text = nil
	}
	collect := func(piece []byte) bool {
		text, f.work = append(text, piece...), f.work-int64(len(piece))
		return f.work > 0
	}
	for offset := int64(0); offset < int64(len(data)) && f.work > 0; {
		frame, certain := reader.Walk(offset), len(text)
		problem := frame.Problem
		if problem == "" {
			problem = reader.Unpack(frame, collect)
		}
		switch problem {
		case "":
			offset = frame.End
			continue
		case session.TooLarge:
			f.work = 0
		}
		text, f.work = text[:certain], f.work-min(frame.End-offset, 1<<20)
		damaged := data[offset:]
		if next := bytes.Index(damaged[1:], []byte(frameMagic)); next >= 0 {
			damaged = damaged[:next+1]
		}
		switch offset += int64(len(damaged)); {
		case f.correctBit(damaged, collect):
			f.notes.add(correctedBit)
		case bytes.HasPrefix(damaged, []byte(frameMagic)):
			f.readTorn(damaged, collect)
			flush()
			f.skip()
		default:
			flush()
			f.readText(damaged)
		}
	}
	flush()
}

func (f *findings) walk(piece []byte) session.Frame {
	f.piece.Reset(bytes.NewReader(piece), int64(len(piece)))
	return f.piece.Walk(0)
}

// readTorn reads the whole blocks of a frame that stops short or turns into zeros. A frame that is all there
// and yet fails yields nothing, because any of its bytes may be the wrong one.
func (f *findings) readTorn(damaged []byte, collect func([]byte) bool) {
	const longerThanPacked = 32
	written, _, _ := bytes.Cut(damaged, make([]byte, longerThanPacked))
	if frame := f.walk(written); frame.Problem == session.TornTail {
		f.piece.UnpackTorn(frame, collect)
	}
}

// correctBit looks for the one flipped bit without which a frame passes its checksum.
func (f *findings) correctBit(damaged []byte, collect func([]byte) bool) bool {
	const descriptor, checksumFlag, leastCost = len(frameMagic), 0x04, 256
	size := int64(len(damaged))
	cost := 8 * size * max(size, leastCost)
	if cost > f.trialWork || len(damaged) <= descriptor ||
		bits.OnesCount32(binary.LittleEndian.Uint32(damaged)^binary.LittleEndian.Uint32([]byte(frameMagic))) > 1 {
		return false
	}
	f.trialWork -= cost
	trial := bytes.Clone(damaged)
	for bit := range 8 * size {
		trial[bit/8] ^= 1 << (bit % 8)
		if frame := f.walk(trial); frame.Problem == "" && frame.End == size && trial[descriptor]&checksumFlag != 0 {
			unpacked := 0
			measure := func(text []byte) bool { unpacked += len(text); return unpacked < session.MaxRowBytes }
			if problem := f.piece.Unpack(frame, measure); unpacked >= session.MaxRowBytes || problem != "" && unpacked > 0 {
				return false // A frame that unpacks to this much is too slow to try again and again.
			} else if problem == "" {
				return f.piece.Unpack(frame, collect) == ""
			}
		}
		trial[bit/8] ^= 1 << (bit % 8)
	}
	return false
}
