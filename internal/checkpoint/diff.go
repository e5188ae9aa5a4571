package checkpoint

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/redact"
	"dsh-doctor/internal/textenc"
)

// FileDiff is a change to one file, fit to be shown.
type FileDiff struct {
	File string `json:"file"`
	// Status is added, removed or changed.
	Status string `json:"status"`
	// Diff holds unified hunks with secrets masked. It is empty where only the encoding
	// changed, and for files that are generated or hold the user's data.
	Diff string `json:"diff,omitempty"`
}

// Diff compares the real lines and prints the masked ones, so that a changed secret shows as a change.
func (c FileChange) Diff() FileDiff {
	diff := FileDiff{File: c.Path, Status: "changed"}
	if c.Then == nil {
		diff.Status = "added"
	} else if c.Now == nil {
		diff.Status = "removed"
	}
	if !slices.Contains([]string{harness.ManifestName, harness.PatchName, harness.WorkspaceName, harness.SettingsName}, filepath.Base(c.Path)) {
		return diff
	}
	const contextLines, maxLines = 2, 200
	before, after := readable(c.Then), readable(c.Now)
	if before == "" && len(c.Then) > 0 && after != "" {
		return diff // what it was is no text
	}
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil {
		return diff
	}
	old, now := redact.Lines(before), redact.Lines(after)
	var lines []string
	shift := 0
	for _, hunk := range unified.Hunks {
		from := hunk.FromLine - 1
		lines = append(lines, lang.Sprintf("@@ line %d @@", from+1))
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				lines, shift = append(lines, "+"+now[from+shift]), shift+1
			case udiff.Delete:
				lines, from, shift = append(lines, "-"+old[from]), from+1, shift-1
			case udiff.Equal:
				masked := now[from+shift]
				if masked+"\n" == line.Content {
					masked = old[from] // a secret stays one when the edit took its key away
				}
				lines, from = append(lines, " "+masked), from+1
			}
		}
	}
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], lang.Sprintf("@@ %d more lines @@", len(lines)-maxLines))
	}
	diff.Diff = strings.Join(lines, "\n")
	return diff
}

// readable is a file's text without the differences that a diff cannot show. It is empty for what is no text.
func readable(data []byte) string {
	if textenc.IsUTF16(data) {
		data, _ = textenc.FromUTF16(data)
	}
	text := strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(strings.TrimRight(string(data), "\x00"))
	if text == "" || strings.Contains(text, "\x00") {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
