package finding

import (
	"encoding/json"
	"slices"

	"dsh-doctor/internal/lang"
)

// Text is a sentence for the user. It keeps its format apart from its
// arguments, so that wording is chosen when it is shown, not when it is found.
type Text struct {
	format string
	args   []any
}

// Say makes a Text. An argument may itself be a Text.
func Say(format string, args ...any) Text { return Text{format, args} }

// IsZero reports whether there is nothing to say.
func (t Text) IsZero() bool { return t.format == "" }

func (t Text) String() string {
	if len(t.args) == 0 {
		return lang.Word(t.format)
	}
	return lang.Sprintf(t.format, t.args...)
}

// Then returns t followed by another sentence.
func (t Text) Then(next Text) Text {
	switch {
	case t.IsZero():
		return next
	case next.IsZero():
		return t
	}
	return Say("%s", sequence{t, next})
}

type sequence struct{ first, next Text }

func (s sequence) String() string { return lang.Join(s.first.String(), s.next.String()) }

// MarshalJSON writes the sentence as a string.
func (t Text) MarshalJSON() ([]byte, error) { return json.Marshal(t.String()) }

// UnmarshalJSON reads a sentence that was stored already worded.
func (t *Text) UnmarshalJSON(data []byte) error {
	var worded string
	err := json.Unmarshal(data, &worded)
	*t = Say("%s", worded)
	return err
}

// List words names as "a, b and c", naming only the first few of many.
func List(names []string) Text {
	const shown = 6
	switch n := len(names); {
	case n == 0:
		return Text{}
	case n == 1:
		return Say("%s", names[0])
	case n > shown:
		return Say("%s and %d more", commas(slices.Clone(names[:shown-1])), n-shown+1)
	default:
		return Say("%s and %s", commas(slices.Clone(names[:n-1])), names[n-1])
	}
}

type commas []string

func (c commas) String() string { return lang.Commas(c) }
