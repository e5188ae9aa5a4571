// Package finding is the vocabulary that scans, boots and repairs share.
package finding

import (
	"cmp"
	"slices"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

const (
	// Error means that the Harness will not start, or that no conversation can work.
	Error Severity = "error"
	// Warning means that something is lost or at risk.
	Warning Severity = "warning"
	// Info is worth knowing and needs nothing.
	Info Severity = "info"
)

// Recoverability says what a repair takes.
type Recoverability string

// The ways in which a finding can be repaired.
const (
	Automatic    Recoverability = "automatic"
	Confirmation Recoverability = "confirmation"
	Manual       Recoverability = "manual"
	None         Recoverability = "none"
)

// Finding is one cause, with its consequence, its place and a way out.
type Finding struct {
	Code           Code           `json:"code"`
	Severity       Severity       `json:"severity"`
	Title          Text           `json:"title"`
	Message        Text           `json:"message"`
	Profile        string         `json:"profile,omitempty"`
	Evidence       string         `json:"evidence,omitempty"`
	Recoverability Recoverability `json:"recoverability"`
	Place

	// Package is the one to blame, and Row the id of the row at fault.
	Package string `json:"package,omitempty"`
	Row     string `json:"row,omitempty"`
	// Names are the config keys, services or packages that the finding is about.
	Names   []string `json:"names,omitempty"`
	Related []Place  `json:"related,omitempty"`
	Changed Text     `json:"changed,omitzero"`
	Next    []Step   `json:"next,omitempty"`
}

// Step is something that the user can do next.
type Step struct {
	Why     Text   `json:"description"`
	Command string `json:"command,omitempty"`
}

// New makes a finding with its code's usual severity and recoverability.
func New(code Code, title, message Text) Finding {
	kind := code.Kind()
	return Finding{Code: code, Severity: kind.Severity, Recoverability: kind.Recoverability, Title: title, Message: message}
}

// At sets where the fault is.
func (f Finding) At(place Place) Finding {
	f.Place = place
	return f
}

// Blaming sets the culprit. Either name may be empty.
func (f Finding) Blaming(pkg, row string) Finding {
	f.Package, f.Row = pkg, row
	return f
}

// About sets the keys, services or packages concerned.
func (f Finding) About(names ...string) Finding {
	f.Names = names
	return f
}

// Quoting attaches what a program said.
func (f Finding) Quoting(evidence string) Finding {
	f.Evidence = evidence
	return f
}

// As sets the severity.
func (f Finding) As(severity Severity) Finding {
	f.Severity = severity
	return f
}

// Needing sets what a repair takes.
func (f Finding) Needing(r Recoverability) Finding {
	f.Recoverability = r
	return f
}

// Try adds a next step. The command may be empty.
func (f Finding) Try(why Text, command string) Finding {
	f.Next = append(slices.Clip(f.Next), Step{why, command})
	return f
}

// Identity is the same for two sightings of one fault, even after lines have moved.
func (f Finding) Identity() string {
	return strings.Join(append([]string{string(f.Code), f.Profile, f.File, f.Package, f.Row}, f.Names...), "\x00")
}

// StopsBoot reports whether the finding predicts a failed boot, so that a boot can refute it.
func (f Finding) StopsBoot() bool { return f.Severity == Error && f.Code.Kind().StopsBoot() }

// Summary counts findings by severity.
type Summary struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Info     int `json:"info"`
}

// Count summarizes findings.
func Count(findings []Finding) (s Summary) {
	for _, f := range findings {
		switch f.Severity {
		case Error:
			s.Errors++
		case Warning:
			s.Warnings++
		case Info:
			s.Info++
		}
	}
	return s
}

// Fails reports whether a command with these findings exits 1.
func (s Summary) Fails(strict bool) bool { return s.Errors > 0 || strict && s.Warnings > 0 }

// Tidy drops repeats and puts the gravest first. Equals keep their order, and the result is never nil.
func Tidy(findings []Finding) []Finding {
	seen := map[string]bool{}
	tidy := make([]Finding, 0, len(findings))
	for _, f := range findings {
		if id := f.Identity(); !seen[id] {
			seen[id] = true
			tidy = append(tidy, f)
		}
	}
	order := []Severity{Error, Warning, Info}
	slices.SortStableFunc(tidy, func(a, b Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return tidy
}
