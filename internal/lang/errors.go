package lang

import "fmt"

// Error is errors.New, worded when it is shown, so it can be a sentinel.
func Error(text string) error { return &plainError{text} }

type plainError struct{ text string }

func (e *plainError) Error() string { return Word(e.text) }

// Errorf is fmt.Errorf, worded when it is shown.
func Errorf(format string, args ...any) error {
	return &formattedError{format, args, fmt.Errorf(format, args...)}
}

type formattedError struct {
	format  string
	args    []any
	english error
}

func (e *formattedError) Error() string {
	if translated := Word(e.format); translated != e.format {
		return fmt.Errorf(translated, inWords(e.args)...).Error()
	}
	return fmt.Errorf(e.format, e.args...).Error()
}

func (e *formattedError) Unwrap() error { return e.english }
