package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
	"dsh-doctor/internal/yamlfile"
)

// CannotStart words the gravest consequence for this profile.
func (s Subject) CannotStart(cause finding.Text) finding.Text {
	if s.outcome == Degraded {
		return finding.Say("Profile %q runs only in part: %s", s.Name, cause)
	}
	return finding.Say("Profile %q cannot start: %s", s.Name, cause)
}

func harnessCannotStart(cause finding.Text) finding.Text {
	return finding.Say("The Harness cannot start: %s", cause)
}

// dataRefused words the consequence of a file that a shipped row cannot read.
func (s Subject) dataRefused(cause finding.Text) finding.Text {
	if s.Dialect().PluginFailureIsFatal {
		return harnessCannotStart(cause)
	}
	return finding.Say("The Harness fails, or runs only in part: %s", cause)
}

// Fault is a finding that stops this profile where fatal, and elsewhere costs it a plugin.
func (s Subject) Fault(fatal bool, code finding.Code, cause, message finding.Text) finding.Finding {
	if fatal && s.outcome != Degraded || s.outcome == Failed {
		return finding.New(code, s.CannotStart(cause), message).As(finding.Error)
	}
	return finding.New(code, finding.Say("Profile %q runs without a plugin: %s", s.Name, cause), message).As(finding.Warning)
}

// NodeAt points at a node of a layer.
func NodeAt(layer *harness.Layer, node *yamlfile.Node, label finding.Text) finding.Place {
	return finding.Span(layer.File.Path, layer.File.Data, node.Start, node.End, label)
}

// RowAt points at one key of a row, where that was last set, or else at the row.
func RowAt(row *harness.Row, key string, label finding.Text) finding.Place {
	if setting := row.Last(key); setting != nil {
		return NodeAt(setting.Layer, setting.Value, label)
	}
	return NodeAt(row.Layer, row.Node, label)
}

// JSONAt points at a value in a JSON file, or else at the file.
func JSONAt(file harness.File, label finding.Text, path ...any) finding.Place {
	if len(file.Data) > maxQuotedJSON {
		return finding.InFile(file.Path)
	}
	if start, end, ok := jsonfile.Span(file.Data, path...); ok {
		return finding.Span(file.Path, file.Data, start, end, label)
	}
	return finding.InFile(file.Path)
}

func syntaxAt(parsed harness.YAML) finding.Place {
	e := parsed.Syntax
	return finding.Span(parsed.File.Path, parsed.File.Data, e.Offset, e.Offset+e.Length, finding.Say(e.Reason))
}

// unreadable is the finding for a file that exists and could not be read.
func unreadable(file harness.File, code finding.Code) findings {
	name, place := filepath.Base(file.Path), finding.InFile(file.Path)
	switch {
	case errors.Is(file.Err, disk.ErrTooLarge):
		return tooLarge(file.Path)
	case errors.Is(file.Err, fs.ErrPermission):
		return findings{noAccess(file.Path, finding.Say("%s cannot be read", name))}
	}
	if IsEmptyFolder(file.Path) && code != finding.CredentialsShape && code != finding.BundleInvalid {
		return findings{finding.New(code, harnessCannotStart(finding.Say("%s is an empty folder", name)),
			finding.Say("Docker leaves one when it mounts a file that does not exist.")).At(place).Needing(finding.Automatic)}
	}
	return findings{finding.New(code, harnessCannotStart(finding.Say("%s is not a readable file", name)),
		finding.Say("A folder, a pipe or a broken link stands where the Harness reads this file.")).
		At(place).Needing(finding.Manual).Try(finding.Say("Move it out of the way, then scan again:"), finding.Doctor("", "scan"))}
}

// IsEmptyFolder reports whether path is a folder with nothing in it.
func IsEmptyFolder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// Closest returns the candidate that name is most likely a slip for, or "".
func Closest(name string, candidates []string) (best string) {
	least := min(len(name)/4, 3) + 1
	// A missing scope, or a version after the name, is no distance at all.
	unscoped := func(s string) string {
		bare, _, _ := strings.Cut(s[strings.LastIndex(s, "/")+1:], "@")
		return strings.ToLower(bare)
	}
	for _, candidate := range candidates {
		if gap := len(unscoped(name)) - len(unscoped(candidate)); max(gap, -gap) >= least {
			continue
		}
		if distance := editDistance(unscoped(name), unscoped(candidate)); distance < least && candidate != name {
			best, least = candidate, distance
		}
	}
	return best
}

// editDistance counts two swapped letters as one slip.
func editDistance(a, b string) int {
	var twoAbove, above []int
	for i := 0; i <= len(a); i++ {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(twoAbove[j-2], above[j], row[j-1])
			default:
				row[j] = 1 + min(above[j-1], above[j], row[j-1])
			}
		}
		twoAbove, above = above, row
	}
	return above[len(b)]
}
