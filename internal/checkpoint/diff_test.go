package checkpoint

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
)

const secret = "hunter2-Zq81xLm4"

func diffOf(then, now string) string {
	return FileChange{"settings.yaml", []byte(then), []byte(now)}.Diff().Diff
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ name, then, now, want string }{
		{"change", "a: 1\nb: 2\nc: 3\nd: 4\n", "a: 1\nb: 2\nc: 3\nd: 5", "@@ line 2 @@\n b: 2\n c: 3\n-d: 4\n+d: 5"},
		{"from nothing", "", "a: 1\n", "@@ line 1 @@\n+a: 1"},
		{"line ends and mark", "a: 1\nb: 2\n", "\ufeffa: 1\r\nb: 2\r\n", ""},
		{"bare carriage returns", "a: 1\nb: 2\n", "a: 1\rb: 2\r", ""},
		{"UTF-16", "a: 1\n", "\xff\xfea\x00:\x00 \x001\x00\n\x00", ""},
	} {
		if got := diffOf(c.then, c.now); got != c.want {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
	if got := diffOf("", strings.Repeat("- a\n", 1000)); !strings.HasSuffix(got, "\n@@ 801 more lines @@") {
		t.Errorf("a long diff ends in %q", got[len(got)-30:])
	}
	for _, name := range []string{".env", ".credentials.yaml", "workspace.json", "pnpm-lock.yaml"} {
		if got := (FileChange{name, []byte("a\n"), []byte("b\n")}).Diff(); got.Diff != "" || got.Status != "changed" {
			t.Errorf("%s is shown: %+v", name, got)
		}
	}
}

func TestDiffShowsThatASecretChangedButNotTheSecret(t *testing.T) {
	for _, c := range [][2]string{
		{"apiKey: " + secret + "1\n", "apiKey: " + secret + "2\n"},
		{"password: |\n  a\n  b\n  c\n  " + secret + "\n", "password: |\n  a\n  b\n  c\n  " + secret + "2\n"},
		{"password: |\n  " + secret + "\n", "  " + secret + "\n"},
	} {
		if got := diffOf(c[0], c[1]); strings.Contains(got, secret) || !strings.Contains(got, "\n-") {
			t.Errorf("%q:\n%s", c, got)
		}
	}
}

// applyDiff replays a diff on lines, going by its line numbers.
func applyDiff(t *testing.T, then []string, diff string) (now []string) {
	at := 0
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		var start int
		if _, err := fmt.Sscanf(line, "@@ line %d @@", &start); err == nil {
			now, at = append(now, then[at:start-1]...), start-1
			continue
		}
		if line[0] != '-' {
			now = append(now, line[1:])
		}
		if line[0] != '+' {
			if at == len(then) || then[at] != line[1:] {
				t.Fatalf("%q is not line %d of %q:\n%s", line, at+1, then, diff)
			}
			at++
		}
	}
	return append(now, then[at:]...)
}

// randomEdit returns lines drawn from a pool, and the same after a few insertions and deletions.
func randomEdit(r *rand.Rand, pool []string) (then, now []string) {
	for range r.Intn(50) {
		then = append(then, pool[r.Intn(len(pool))])
	}
	now = slices.Clone(then)
	for range r.Intn(8) {
		at := r.Intn(len(now) + 1)
		if r.Intn(2) == 0 {
			now = slices.Insert(now, at, pool[r.Intn(len(pool))])
		} else {
			now = slices.Delete(now, at, min(at+r.Intn(4), len(now)))
		}
	}
	return then, now
}

func joined(lines []string, end string) string {
	return strings.Join(append(slices.Clip(lines), ""), end)
}

func TestDiffReplaysToTheNewFile(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	pool := []string{"", "a: 1", "b: 2", "  c: 3", "- d", "+ e", "# 注释", "f:", "g: [1]", "h: x"}
	for range 2000 {
		then, now := randomEdit(r, pool)
		diff := diffOf(joined(then, "\n"), joined(now, []string{"\n", "\r\n"}[r.Intn(2)]))
		if got := applyDiff(t, then, diff); !slices.Equal(got, now) {
			t.Fatalf("%q became %q, not %q:\n%s", then, got, now, diff)
		}
	}
}

func TestDiffOfAnyBytesHidesSecrets(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	pool := []string{
		"", "a: 1", "b:", "- id: c", "\xff\xfe", "\ufeff", "d: 'open", "e: [", "# 注释", "f: \x1b[0m\u2028",
		"apiKey: " + secret, `  "token": "` + secret + `",`, "password: |\n  " + secret + "\n\n  " + secret, "url: https://me:" + secret + "@example.com",
		"-----BEGIN PRIVATE KEY-----\n" + secret + "\n-----END PRIVATE KEY-----",
	}
	for range 2000 {
		then, now := randomEdit(r, pool)
		before, after := joined(then, "\n"), joined(now, []string{"\n", "\r\n", "\r"}[r.Intn(3)])
		after = after[:len(after)-r.Intn(len(after)/4+1)] + strings.Repeat("\x00", r.Intn(2))
		// A URL that is cut off before its @ shows no sign of a password.
		if diff := diffOf(before, after); strings.Contains(diff, secret) && !strings.HasSuffix(strings.TrimSuffix(after, "\x00"), "me:"+secret) {
			t.Fatalf("%q\n%q\n%s", before, after, diff)
		}
	}
}
