package session_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func verify(t *testing.T, root session.Root, options session.Options) []session.Log {
	t.Helper()
	logs, err := session.Verify(t.Context(), root, options)
	must(t, err)
	return logs
}

func put(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, data, 0o600))
}

const usual = "_no-cwd/s/session.jsonl.zstd"

func TestLayout(t *testing.T) {
	sound := frames(headerLine + "\n")
	type files = map[string][]byte
	type problems = map[string]session.Problem
	cases := []struct {
		name    string
		files   files
		want    problems
		harness string // the stage at which the Harness fails to open the usual log
	}{
		{"other files", files{usual: sound, usual + ".12ab.tmp": nil, "stray.jsonl": nil, "_no-cwd/s/deep/session.jsonl": nil, "_no-cwd/t/x": nil},
			problems{usual: ""}, ""},
		{"flat", files{usual: sound, "p/old.jsonl": nil}, problems{usual: "", "p/old.jsonl": session.FlatLayout}, "list"},
		{"plain copy", files{usual: sound, "_no-cwd/s/session.jsonl": nil}, problems{usual: "", "_no-cwd/s/session.jsonl": session.WrongCompression}, "list"},
		{"a folder for a log", files{usual + "/x": nil}, problems{usual: session.Unreadable}, "list"},
		{"backup copy", files{usual: sound, "backup/s/session.jsonl.zstd": sound},
			problems{usual: session.DuplicateID, "backup/s/session.jsonl.zstd": session.Misplaced}, "list"},
		{"one id in two projects", files{usual: sound, "--x--/s/session.jsonl.zstd": frames(edit(headerLine, `"id"`, `"cwd":"/x","id"`) + "\n")},
			problems{usual: session.DuplicateID, "--x--/s/session.jsonl.zstd": session.DuplicateID}, "list"},
		{"an empty namesake", files{usual: sound, "p/s/session.jsonl.zstd": nil},
			problems{usual: session.HiddenTwin, "p/s/session.jsonl.zstd": session.Empty}, "load"},
		{"generations", files{usual: sound, "p/t/session.jsonl.zstd": nil, "p/t/session.v4.jsonl.zstd": nil, "p/t/session.v10.jsonl.zstd": nil},
			problems{usual: "", "p/t/session.jsonl.zstd": session.Empty, "p/t/session.v10.jsonl.zstd": session.OtherVersion}, ""},
	}
	var questions []lab.SessionQuestion
	for _, c := range cases {
		root := session.Root{Dir: t.TempDir()}
		for name, data := range c.files {
			put(t, filepath.Join(root.Dir, name), data)
		}
		got := problems{}
		for _, log := range verify(t, root, session.Options{}) {
			got[filepath.ToSlash(log.Path[len(root.Dir)+1:])] = log.Problem
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.name, got)
		}
		questions = append(questions, lab.SessionQuestion{Path: filepath.Join(root.Dir, usual), WithOthers: true})
	}
	in := lab.Harness(t)
	for i, answer := range lab.Ask[lab.SessionAnswer](lab.NewHome(t, in), in, lab.SessionOracle, questions) {
		if answer.Stage != cases[i].harness {
			t.Errorf("%s: the Harness says %+v", cases[i].name, answer)
		}
	}
}

func TestPathsAreWhereTheHarnessLooks(t *testing.T) {
	in := lab.Harness(t)
	h := lab.NewHome(t, in)
	var paths []string
	for _, names := range [][2]string{
		{".", "/"}, {"..", "//a:\\-b/"}, {"会话 🙂~", "/--项目/🙂"}, {"a/b@[`{", "/" + strings.Repeat("长", 80)},
	} {
		header := session.Header{ID: names[0], Cwd: names[1]}
		line := edit(headerLine, `"s"`, strconv.Quote(header.ID)+`,"cwd":`+strconv.Quote(header.Cwd))
		path := h.PutSession(h.SessionRoot(), header, frames(line+"\n"))
		if paths = append(paths, path); session.FolderID(filepath.Base(filepath.Dir(path))) != header.ID {
			t.Errorf("%s does not give back the id %q", path, header.ID)
		}
	}
	lone := filepath.Join(h.SessionRoot().Dir, "_no-cwd/~D800/session.jsonl.zstd")
	put(t, lone, frames(edit(headerLine, `"s"`, `"\ud800"`)+"\n"))
	for i, answer := range h.LoadSessions(in, append(paths, lone)...) {
		if answer.Stage != "" {
			t.Errorf("case %d: %+v", i, answer)
		}
	}
	for _, log := range verify(t, h.SessionRoot(), session.Options{}) {
		if log.Verdict != session.Sound {
			t.Errorf("%+v", log)
		}
	}
}

func TestLinksCountAsForTheHarness(t *testing.T) {
	lab.NeedsLinks(t)
	root := session.Root{Dir: t.TempDir()}
	put(t, filepath.Join(root.Dir, "renamed/s/session.jsonl.zstd"), frames(headerLine+"\n"))
	must(t, disk.Link(filepath.Join(root.Dir, "renamed"), filepath.Join(root.Dir, "_no-cwd")))
	if logs := verify(t, root, session.Options{}); len(logs) != 1 || logs[0].Verdict != session.Sound {
		t.Errorf("got %+v", logs)
	}
}

func TestMissingRootAndCancellation(t *testing.T) {
	root := session.Root{Dir: filepath.Join(t.TempDir(), "sessions")}
	if logs := verify(t, root, session.Options{}); len(logs) != 0 {
		t.Errorf("got %+v", logs)
	}
	put(t, filepath.Join(root.Dir, usual), nil)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := session.Verify(ctx, root, session.Options{Progress: func(_, _ int64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAGrowingLogIsNeverDamaged(t *testing.T) {
	log := lab.NewSessionLog(3, 20_000, "/work")
	for _, root := range []session.Root{{Dir: t.TempDir()}, {Dir: t.TempDir(), Plain: true}} {
		data, path := log.Bytes(), session.PathFor(root, log.Header.ID, "/work")
		if root.Plain {
			data = log.Text()
		}
		head := session.HeadLength(bytes.NewReader(data))
		put(t, path, data[:head])
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		written := make(chan error, 1)
		go func() {
			for piece := range slices.Chunk(data[head:], 3) {
				_, _ = file.Write(piece)
			}
			written <- file.Close()
		}()
		options := session.Options{CacheDir: t.TempDir()}
		for len(written) == 0 {
			if got := verify(t, root, options)[0]; got.Problem.Stage() != session.Never {
				t.Fatalf("got %+v", got)
			}
		}
		must(t, <-written)
		if got := verify(t, root, options)[0]; got.Verdict != session.Sound || got.Size != int64(len(data)) {
			t.Errorf("at the end: got %+v", got)
		}
	}
}

func TestLongRowsAreReadSideBySide(t *testing.T) {
	root, want := session.Root{Dir: t.TempDir()}, map[string]session.Problem{}
	long := event("plan/mode", `"`+strings.Repeat("x", 700_000)+`"`)
	for i := range 12 {
		id := strconv.Itoa(i)
		header := edit(headerLine, `"s"`, `"`+id+`","padding":"`+strings.Repeat("x", i*20_000)+`"`)
		body := []string{lines(0, long, note, long), lines(0, long, long[1:]), lines(0, long) + long}[i%3]
		want[id] = []session.Problem{"", session.BadJSON, session.TornRow}[i%3]
		put(t, session.PathFor(root, id, ""), frames(header+"\n", body[:200_000], body[200_000:]))
	}
	got := map[string]session.Problem{}
	for _, log := range verify(t, root, session.Options{}) {
		got[log.ID] = log.Problem
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
