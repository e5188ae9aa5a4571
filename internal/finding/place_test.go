package finding

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpanPointsAtTheFault(t *testing.T) {
	long := strings.Repeat("x, ", 200)
	for _, c := range []struct {
		source, fault, marked string
		line, column          int
	}{
		{"\ufeffa: b\r\n", "b", "b", 1, 4},
		{"# 注释\n名字: 值\n", "值", "值", 2, 5},
		{"a: [1,\r\n  2]\n", "[1,\r\n  2]", "[1,", 1, 4},
		{"  token: sk-4f9a7c21e8b35d60a1c2aa @\n", "@", "token: <redacted>", 1, 36},
		{"a: [" + long + "@" + long + "]", "@", "@", 1, 605},
	} {
		start := strings.Index(c.source, c.fault)
		place := Span("f", []byte(c.source), start, start+len(c.fault), Text{})
		last := []rune(place.Excerpt.Lines[len(place.Excerpt.Lines)-1])
		if place.Line != c.line || place.Column != c.column || !strings.HasPrefix(place.Excerpt.Marked, c.marked) ||
			!strings.HasPrefix(string(last[place.Excerpt.Offset:]), c.marked) || len(last) > excerptWidth+1 {
			t.Errorf("%.30q: %d:%d %+v", c.source, place.Line, place.Column, place.Excerpt)
		}
	}
}

func TestSpanSurvivesAnyOffsets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "中", "\n", "\r", "\t", " ", "\xff", "token: abcdefgh12", strings.Repeat(" ", 200)})).Draw(t, "parts"), "")
		start, end := rapid.IntRange(0, len(source)+2).Draw(t, "start"), rapid.IntRange(0, len(source)+2).Draw(t, "end")
		if place := Span("f", []byte(source), start, end, Text{}); place.Line != strings.Count(source[:min(start, len(source))], "\n")+1 {
			t.Fatalf("line %d", place.Line)
		}
	})
}

func TestCommandsPasteSafely(t *testing.T) {
	for word, want := range map[string]string{
		"dsh-notes": "dsh-notes", "@acme/clock": `"@acme/clock"`, "my profile": `"my profile"`, "a;rm": `"a;rm"`, "笔记": "笔记",
		"$(reboot)": "NAME", "`x`": "NAME", `a"b`: "NAME", "%PATH%": "NAME", "a\nb": "NAME",
	} {
		if got := Command("x", word); got != "x "+want {
			t.Errorf("%q: %s", word, got)
		}
	}
}
