package yamlfile

import "dsh-doctor/internal/lang"

// SyntaxError says where and why a file is refused.
type SyntaxError struct {
	// Offset and Length give the bytes at fault.
	Offset, Length int
	// Reason is one of the Reason constants.
	Reason string
	// Limit is set when the refusal is ours, and the Harness may accept the file.
	Limit bool
}

func (e *SyntaxError) Error() string { return lang.Word(e.Reason) }

// The causes of a SyntaxError.
const (
	ReasonUTF16          = "the file is saved as UTF-16"
	ReasonUTF16Part      = "part of the file is saved as UTF-16"
	ReasonNUL            = "the file holds NUL bytes"
	ReasonControl        = "a control character stands in this value"
	ReasonBOM            = "a byte order mark stands in the middle of the file"
	ReasonTab            = "a tab indents this line"
	ReasonWideSpace      = "a no-break or full-width space stands where YAML needs a plain one"
	ReasonIndent         = "this line is not indented like its neighbours"
	ReasonNoDash         = "this line is in a list but does not start with '- '"
	ReasonStrayDash      = "a list item stands where a key or a value belongs"
	ReasonNoColon        = "this line is neither 'key: value' nor a list item"
	ReasonNoSpace        = "a space is missing after the colon"
	ReasonWideColon      = "a full-width colon stands where YAML needs ': '"
	ReasonCurlyQuote     = "a curly quote stands where YAML needs a straight one"
	ReasonColonInValue   = "a value that contains ': ' needs quotes"
	ReasonAt             = "a value that starts with @ needs quotes"
	ReasonReserved       = "a value that starts with this character needs quotes"
	ReasonAfterValue     = "text follows a complete value"
	ReasonAfterList      = "entries follow a complete [] list"
	ReasonStrayEmpty     = "a stray [] or {} stands among the entries"
	ReasonOpenQuote      = "this quote is never closed"
	ReasonOpenBracket    = "this bracket is never closed"
	ReasonComma          = "a comma is missing or out of place"
	ReasonEscape         = "this backslash starts no valid escape; use single quotes"
	ReasonTightComment   = "a comment needs a space before its #"
	ReasonDocuments      = "a second document starts here; the Harness reads only one"
	ReasonDirective      = "this % directive is malformed or lacks its --- line"
	ReasonFence          = "a Markdown code fence is not YAML"
	ReasonConflict       = "a Git conflict marker is left in the file"
	ReasonDuplicateKey   = "this key appears twice"
	ReasonBadKey         = "this cannot be a key"
	ReasonUnknownTag     = "unknown tag; the Harness knows only !!js"
	ReasonTagMismatch    = "this value does not fit its tag"
	ReasonUnknownAlias   = "no anchor has this name; a value that starts with * needs quotes"
	ReasonCyclicAlias    = "this alias refers to a value that contains it"
	ReasonTooManyAliases = "aliases expand to too many values"
	ReasonTooManyValues  = "the file holds too many values"
	ReasonTooDeep        = "values are nested too deeply"
	ReasonMalformed      = "this is not valid YAML"
)

func refuse(start, end int, reason string) *SyntaxError {
	return &SyntaxError{Offset: start, Length: end - start, Reason: reason}
}

func overLimit(start, end int, reason string) *SyntaxError {
	err := refuse(start, end, reason)
	err.Limit = true
	return err
}
