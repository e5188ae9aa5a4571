package salvage_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
	"dsh-doctor/internal/session/salvage"
)

// sample has several turns, with tool calls and a compaction, and is no fork.
func sample(s *store) lab.SessionLog {
	for seed := uint64(0); ; seed++ {
		log := lab.NewSessionLog(seed, 150_000, filepath.Join(filepath.Dir(s.root.Dir), "my 项目-1"))
		if log.Header.SeedLength == 0 && len(prompts(rowsOf(log))) > 5 && len(said(rowsOf(log), "compaction/prune")) > 0 {
			return log
		}
	}
}

func packed(log lab.SessionLog, from, to int) []byte {
	return withFrames(log, log.Frames[from:to]).Bytes()
}

// replacing puts other bytes in the place of one frame.
func replacing(log lab.SessionLog, frame int, change func(frame []byte) []byte) []byte {
	return slices.Concat(packed(log, 0, frame), change(packed(log, frame, frame+1)), packed(log, frame+1, len(log.Frames)))
}

// editing changes every row.
func editing(log lab.SessionLog, edit func(row string) string) lab.SessionLog {
	frames := make([][]string, len(log.Frames))
	for i, rows := range log.Frames {
		for _, row := range rows {
			if row = edit(row); row != "" {
				frames[i] = append(frames[i], row)
			}
		}
	}
	return withFrames(log, frames)
}

// editingNth changes the nth row of a type, counted from 0.
func editingNth(log lab.SessionLog, kind string, n int, pattern, replacement string) lab.SessionLog {
	return editing(log, func(row string) string {
		if eventOf(row).Type != kind {
			return row
		}
		if n--; n != -1 {
			return row
		}
		return regexp.MustCompile(pattern).ReplaceAllString(row, replacement)
	})
}

func dropNth(log lab.SessionLog, kind string, n int) lab.SessionLog {
	return editingNth(log, kind, n, `.+`, "")
}

func halve(frame []byte) []byte { return frame[:len(frame)/2] }

func TestDamageThatCostsNothingIsUndoneExactly(t *testing.T) {
	for name, damage := range map[string]func(log lab.SessionLog) []byte{
		"a second writer closed the turn": func(log lab.SessionLog) []byte { return interfere(log, framesEnding(log, "tool/call")[1]).Bytes() },
		"a second writer only opened":     func(log lab.SessionLog) []byte { return interfere(log, framesEnding(log, "turn/end")[1]).Bytes() },
		"opened after every turn": func(log lab.SessionLog) []byte {
			for _, frame := range slices.Backward(framesEnding(log, "turn/end")[:4]) {
				log = interfere(log, frame)
			}
			return log.Bytes()
		},
		"a frame twice":  func(log lab.SessionLog) []byte { return withFrames(log, log.Frames[:9], log.Frames[8:]).Bytes() },
		"the log twice":  func(log lab.SessionLog) []byte { return bytes.Repeat(log.Bytes(), 2) },
		"halves swapped": func(log lab.SessionLog) []byte { return withFrames(log, log.Frames[30:], log.Frames[:30]).Bytes() },
		"one frame":      func(log lab.SessionLog) []byte { return lab.ZstdFrame(log.Text()) },
		"packed twice":   func(log lab.SessionLog) []byte { return lab.ZstdFrame(log.Bytes()) },
		"not packed":     func(log lab.SessionLog) []byte { return log.Text() },
		"plain at the end": func(log lab.SessionLog) []byte {
			return append(packed(log, 0, 9), withFrames(log, log.Frames[9:]).Text()...)
		},
		"saved by PowerShell": func(log lab.SessionLog) []byte {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+string(log.Text()))))
			return data
		},
		"pretty-printed": func(log lab.SessionLog) []byte {
			return editing(log, func(row string) string {
				var pretty bytes.Buffer
				must(t, json.Indent(&pretty, []byte(row), "", "  "))
				return pretty.String()
			}).Bytes()
		},
		"no newlines": func(log lab.SessionLog) []byte { return lab.ZstdFrame([]byte(strings.Join(rowsOf(log), ""))) },
		"a flipped bit": func(log lab.SessionLog) []byte {
			return replacing(log, 7, func(frame []byte) []byte { frame[len(frame)/2] ^= 4; return frame })
		},
		"a flipped bit in the first magic": func(log lab.SessionLog) []byte {
			return replacing(log, 0, func(frame []byte) []byte { frame[1] ^= 1; return frame })
		},
		"a wild seq": func(log lab.SessionLog) []byte {
			return editingNth(log, "step/end", 2, `"seq":\d+`, `"seq":999999`).Bytes()
		},
		"a foreign key": func(log lab.SessionLog) []byte { return editingNth(log, "step/end", 2, `^\{`, `{"by":"me",`).Bytes() },
		"a wrong step number": func(log lab.SessionLog) []byte {
			return editingNth(log, "step/end", 2, `"step":\d+`, `"step":77`).Bytes()
		},
		"retired header keys": func(log lab.SessionLog) []byte {
			return editingNth(log, "session", 0, `^\{`, `{"sandboxMode":"x",`).Bytes()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			log := sample(s)
			s.put(s.pathOf(log), damage(log))
			plan := s.mustRepair()
			if !slices.Equal(s.rowsOf(plan.Write[s.pathOf(log)]), rowsOf(log)) || !plan.Lossless || len(plan.Remove) > 0 {
				t.Errorf("the rows differ, or lossless is %t: %q", plan.Lossless, plan.Steps)
			}
		})
	}
}

// frameOfTurn returns the frame that starts a turn after the first.
func frameOfTurn(log lab.SessionLog, turn int) int { return framesEnding(log, "turn/end")[turn-2] + 1 }

func TestDamageIsMendedWithTheLeastLoss(t *testing.T) {
	type outcome struct {
		lossless         bool
		prompts, answers int // how many more there are than in the healthy log
		lostTurns        int
		lostPrompts      int
		changedRows      int // at most, or -1 if the log must be renumbered
		step             string
	}
	cases := map[string]struct {
		damage func(log lab.SessionLog) []byte
		want   outcome
	}{
		"a fork between turns": {
			func(log lab.SessionLog) []byte {
				return interfere(log, framesEnding(log, "turn/end")[0], "a", "b").Bytes()
			},
			outcome{lossless: true, prompts: 2, answers: 2, changedRows: -1, step: "every writer"}},
		"a fork inside a turn": {
			func(log lab.SessionLog) []byte { return interfere(log, framesEnding(log, "tool/call")[0], "a").Bytes() },
			outcome{lossless: true, prompts: 1, answers: 1, changedRows: -1, step: "every writer"}},
		"a writer that began again from 0": {
			func(log lab.SessionLog) []byte {
				return withFrames(log, log.Frames, [][]string{(&rival{last: event{Seq: -1, Time: 2e12}}).turn("a", plainAnswer).rows}).Bytes()
			},
			outcome{lossless: true, prompts: 1, answers: 1, step: "every writer"}},
		"an unanswered call": {
			func(log lab.SessionLog) []byte {
				r := rivalAfter(log, len(log.Frames)-1).turn("a", unansweredCall).turn("b", plainAnswer)
				return withFrames(log, log.Frames, [][]string{r.rows}).Bytes()
			},
			outcome{lossless: true, prompts: 2, answers: 2, step: "error result"}},
		"an unknown event": {
			func(log lab.SessionLog) []byte {
				return editingNth(log, "sandbox/mode", 0, "sandbox", "plugin").Bytes()
			},
			outcome{lossless: true, changedRows: 1, step: "ignorable"}},
		"a prompt without its id": {
			func(log lab.SessionLog) []byte {
				return editingNth(log, "user/message", 0, `,"id":"[^"]+"`, "").Bytes()
			},
			outcome{lossless: true, changedRows: 1, step: "malformed"}},
		"sources as a range": {
			func(log lab.SessionLog) []byte {
				return editingNth(log, "assistant/message", 1, `Seqs":\[(\d+),[\d,]+,(\d+)\]`, `Seqs":[[$1,$2]]`).Bytes()
			},
			outcome{lossless: true, changedRows: 1, step: "references"}},
		"a turn's end that only the verifier refuses": {
			func(log lab.SessionLog) []byte { return editingNth(log, "turn/end", 0, `"kind"`, `"why"`).Bytes() },
			outcome{changedRows: 1, step: "malformed"}},
		"an event that only the verifier refuses": {
			func(log lab.SessionLog) []byte { return editingNth(log, "text-chunks", 3, `"dt"`, `"gaps"`).Bytes() },
			outcome{changedRows: 2, step: "could not be mended"}},
		"half a frame": {
			func(log lab.SessionLog) []byte { return replacing(log, 2, halve) },
			outcome{changedRows: 3, step: "placeholders"}},
		"a lost prompt": {
			func(log lab.SessionLog) []byte { return dropNth(log, "user/message", 0).Bytes() },
			outcome{changedRows: 5, step: "restored prompts"}},
		"a lost prompt and its claim": {
			func(log lab.SessionLog) []byte {
				frame := frameOfTurn(log, 2)
				return withFrames(log, log.Frames[:frame], [][]string{log.Frames[frame][:1]}, log.Frames[frame+1:]).Bytes()
			},
			outcome{changedRows: 6, step: "restored prompts"}},
		"a lost claim": {
			func(log lab.SessionLog) []byte { return dropNth(log, "agent/inbox/spliced", 1).Bytes() },
			outcome{changedRows: -1, step: "queue"}},
		"a lost answer": {
			func(log lab.SessionLog) []byte { return dropNth(log, "assistant/message", 0).Bytes() },
			outcome{changedRows: 5, step: "restored answers"}},
		"a lost result": {
			func(log lab.SessionLog) []byte { return dropNth(log, "tool/result", 0).Bytes() },
			outcome{changedRows: 7, step: "error result"}},
		"the start of a turn zeroed": {
			func(log lab.SessionLog) []byte {
				return replacing(log, frameOfTurn(log, 2), func(frame []byte) []byte { return make([]byte, len(frame)) })
			},
			outcome{prompts: -1, lostPrompts: 1, changedRows: 30, step: "unreadable"}},
	}
	plans := map[string]*salvage.Plan{}
	for name, c := range cases {
		s := newStore(t)
		log := sample(s)
		s.put(s.pathOf(log), c.damage(log))
		plan := s.mustRepair()
		plans[name] = plan
		before, after := rowsOf(log), s.rowsOf(plan.Write[s.pathOf(log)])
		got := outcome{
			lossless: plan.Lossless, lostTurns: plan.Turns.Lost, lostPrompts: plan.Prompts.Lost, changedRows: c.want.changedRows, step: c.want.step,
			prompts: len(prompts(after)) - len(prompts(before)),
			answers: len(said(after, "assistant/message")) - len(said(before, "assistant/message")),
		}
		if changed := len(missing(before, after)); c.want.changedRows >= 0 && changed > c.want.changedRows {
			got.changedRows = changed
		}
		if got != c.want || !strings.Contains(strings.Join(plan.Steps, "\n"), c.want.step) {
			t.Errorf("%s:\n got %+v\nwant %+v\n%q", name, got, c.want, plan.Steps)
		}
		if gone := missing(prompts(before), prompts(after)); len(gone) != c.want.lostPrompts || waiting(after) != 0 {
			t.Errorf("%s: the prompts %q are gone, and %d wait to run again", name, gone, waiting(after))
		}
		if err := checkForThePage(after); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	checkWithHarness(t, plans)
}

func missing(before, after []string) []string {
	return slices.DeleteFunc(slices.Clone(before), func(item string) bool { return slices.Contains(after, item) })
}

func TestARivalNeverReplacesARealResult(t *testing.T) {
	s := newStore(t)
	log := sample(s)
	s.put(s.pathOf(log), interfere(log, framesEnding(log, "tool/call")[0], "a").Bytes())
	if got, want := said(s.rowsOf(s.mustRepair().Write[s.pathOf(log)]), "tool/result"), said(rowsOf(log), "tool/result"); !slices.Equal(got, want) {
		t.Errorf("results %q, want %q", got, want)
	}
}

func TestWritersThatTakeTurnsAreMergedByTime(t *testing.T) {
	s := newStore(t)
	log := lab.NewSessionLog(1, 1, filepath.Dir(s.root.Dir))
	want := prompts(rowsOf(log))
	writers := []*rival{rivalAfter(log, len(log.Frames)-1), rivalAfter(log, len(log.Frames)-1)}
	for turn := range 6 {
		writer, id := writers[turn%2], fmt.Sprint("turn", turn)
		writer.rows, writer.last.Time = nil, 2e12+int64(turn)*1000
		if turn == 1 {
			writer.add("session/end-seed", "{}")
		}
		log.Frames, want = append(log.Frames, writer.turn(id, plainAnswer).rows), append(want, id)
	}
	s.put(s.pathOf(log), log.Bytes())
	if plan := s.mustRepair(); !slices.Equal(prompts(s.rowsOf(plan.Write[s.pathOf(log)])), want) || !plan.Lossless {
		t.Errorf("prompts %q, want %q: %q", prompts(s.rowsOf(plan.Write[s.pathOf(log)])), want, plan.Steps)
	}
}

func TestWholeTurnsThatAreGoneAreCounted(t *testing.T) {
	s := newStore(t)
	log := sample(s)
	s.put(s.pathOf(log), withFrames(log, log.Frames[:frameOfTurn(log, 2)], log.Frames[frameOfTurn(log, 4):]).Bytes())
	plan := s.mustRepair()
	if want := (salvage.Tally{Kept: len(said(rowsOf(log), "turn/start")) - 2, Lost: 2}); plan.Turns != want || plan.Prompts.Lost != 2 || plan.Lossless {
		t.Errorf("turns %+v, prompts %+v, lossless %t", plan.Turns, plan.Prompts, plan.Lossless)
	}
}

func TestTheWholeBlocksOfALongTornFrameAreKept(t *testing.T) {
	s := newStore(t)
	log := lab.NewSessionLog(3, 600_000, filepath.Dir(s.root.Dir))
	whole := lab.ZstdFrame(log.Text())
	clear(whole[len(whole)*3/4:])
	s.put(s.pathOf(log), whole)
	rows, half := s.rowsOf(s.mustRepair().Write[s.pathOf(log)]), len(rowsOf(log))/2
	if len(rows) < half || !slices.Equal(rows[:half], rowsOf(log)[:half]) {
		t.Errorf("only %d of %d rows are left", len(rows), 2*half)
	}
}

func TestALostHeaderIsRebuilt(t *testing.T) {
	for name, help := range map[string]func(s *store, log *lab.SessionLog){
		"from the stores": func(s *store, log *lab.SessionLog) {
			log.Header.CreatedAt = 42
			s.hints.Identity = func(id string) (string, int64, bool) { return log.Header.Cwd, 42, id == log.Header.ID }
		},
		"from a sibling": func(s *store, log *lab.SessionLog) {
			sibling := lab.NewSessionLog(999, 1, log.Header.Cwd)
			s.put(s.pathOf(sibling), sibling.Bytes())
		},
		"from the system prompt": func(_ *store, log *lab.SessionLog) {
			cwd, _ := json.Marshal("You work in " + log.Header.Cwd + ". ")
			*log = editingNth(*log, "request/header", 0, `"system":"`, `"system":`+string(cwd[:len(cwd)-1]))
		},
	} {
		s := newStore(t)
		log := sample(s)
		help(s, &log)
		s.put(s.pathOf(log), packed(log, 1, len(log.Frames)))
		rows := s.rowsOf(s.mustRepair().Write[s.pathOf(log)])
		if len(rows) == 0 || !slices.Equal(rows[1:], rowsOf(log)[1:]) {
			t.Fatalf("%s: the log moved or changed", name)
		}
		if header, _ := session.ParseHeader([]byte(rows[0])); header != log.Header {
			t.Errorf("%s: header %+v, want %+v", name, header, log.Header)
		}
	}
}

func TestATypeThatAPluginKnowsIsLeftAlone(t *testing.T) {
	s := newStore(t)
	s.hints.KnownTypes = func(kind string) bool { return kind == "plugin/mode" }
	log := editingNth(sample(s), "sandbox/mode", 0, "sandbox", "plugin")
	s.put(s.pathOf(log), lab.ZstdFrame(log.Text()))
	if plan := s.mustRepair(); !slices.Equal(s.rowsOf(plan.Write[s.pathOf(log)]), rowsOf(log)) {
		t.Errorf("the rows changed: %q", plan.Steps)
	}
}
