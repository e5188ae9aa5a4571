package scan

import (
	"errors"
	"iter"
	"path/filepath"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// Each finding looks its place up in the file, so that thousands, or many in a huge manifest, would take minutes.
const (
	maxFindings   = 200 // of one check in one profile
	maxQuotedJSON = 256 << 10
)

func notChecked(path string, why finding.Text) findings {
	return findings{finding.New(finding.NotChecked, finding.Say("%s was not checked", filepath.Base(path)), why).At(finding.InFile(path))}
}

func tooLarge(path string) findings {
	return notChecked(path, finding.Say("It is larger than the Doctor's limit for such a file."))
}

func pastLimit(path string, reason finding.Text) findings {
	return notChecked(path, finding.Say("It is past the Doctor's limits: %s.", reason))
}

// pastLimits is nil unless the Doctor gave up on a file that the Harness may well accept.
func pastLimits(parsed harness.YAML) findings {
	switch {
	case errors.Is(parsed.File.Err, disk.ErrTooLarge):
		return tooLarge(parsed.File.Path)
	case parsed.Syntax != nil && parsed.Syntax.Limit:
		return pastLimit(parsed.File.Path, finding.Say(parsed.Syntax.Reason))
	}
	return nil
}

// untilFull yields items while found has room.
func untilFull[T any](found *findings, items []T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i, item := range items {
			if len(*found) >= maxFindings || !yield(i, item) {
				return
			}
		}
	}
}

// cutShort says so where a check may have stopped early.
func cutShort(s Subject, check string, found findings) findings {
	if len(found) < maxFindings {
		return found
	}
	return append(found, finding.New(finding.NotChecked, finding.Say("Profile %q may have more faults than are shown", s.Name),
		finding.Say("The check %s stops after %d findings. Put these right, and scan again.", check, maxFindings)).About(check))
}
