package session_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"dsh-doctor/internal/session"
)

const longestSeed = 4000

// FuzzFrames checks that any bytes get a verdict, and that a frame found in them is one to a plain decoder too.
func FuzzFrames(f *testing.F) {
	for _, c := range fileCases() {
		if len(c.data) < longestSeed {
			f.Add(c.data, c.plain)
		}
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	must(f, err)
	var reader session.Reader
	f.Fuzz(func(t *testing.T, data []byte, plain bool) {
		if _, log := (ruleCase{data: data, plain: plain}).judge("root"); log.Verdict == "" || log.Offset > int64(len(data)) {
			t.Fatalf("got %+v", log)
		}
		if length := session.HeadLength(bytes.NewReader(data)); length > int64(len(data)) {
			t.Fatalf("a head of %d bytes", length)
		}
		reader.Reset(bytes.NewReader(data), int64(len(data)))
		for frame := reader.NextIntact(0); frame.Problem == ""; frame = reader.NextIntact(frame.End) {
			var got []byte
			reader.Unpack(frame, func(text []byte) bool { got = append(got, text...); return true })
			if want, err := decoder.DecodeAll(data[frame.Start:frame.End], nil); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%+v unpacks to %d bytes, want %d: %v", frame, len(got), len(want), err)
			}
		}
	})
}

// FuzzRows checks that the checker survives any rows, even after refusing some, and agrees with the verifier.
func FuzzRows(f *testing.F) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	must(f, err)
	for _, c := range rowCases() {
		if text, _ := decoder.DecodeAll(c.data, nil); len(text) < longestSeed {
			f.Add(text[len(headerLine)+1 : len(text)-1])
		}
	}
	head := frames(headerLine + "\n")
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) > 100_000 {
			return
		}
		checker, first := session.NewChecker(session.Header{ID: "s"}), session.Never
		for line := range bytes.SplitSeq(text, []byte("\n")) {
			first = min(first, checker.Row(line).Stage())
		}
		last, _ := checker.Finish()
		_, log := ruleCase{data: slices.Concat(head, rawFrame(string(text)+"\n", 0))}.judge("root")
		if log.Problem.Stage() != min(first, last.Stage()) {
			t.Fatalf("the checker fails at stage %d and then with %q, the verifier with %+v", first, last, log)
		}
	})
}
