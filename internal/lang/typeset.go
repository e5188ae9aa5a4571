package lang

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Chinese punctuation brings its own space. A line neither starts with a closing mark nor ends with an opening one.
const (
	closing = "，。、；：？！）》」"
	opening = "（《「"
)

// Join puts one sentence after another, with a space where the first needs one.
func Join(first, next string) string {
	if last, _ := utf8.DecodeLastRuneInString(first); strings.ContainsRune(closing, last) {
		return first + next
	}
	return first + " " + next
}

// Commas lists names with no "and" before the last.
func Commas(names []string) string {
	if inChinese.Load() {
		return strings.Join(names, "、")
	}
	return strings.Join(names, ", ")
}

// Pieces cuts a text that has no spaces wherever a line may break. Names and paths stay whole, Chinese ones too.
func Pieces(text string) (pieces []string) {
	start, inName, last := 0, startsName(text), rune(0)
	for i, r := range text {
		atMark := strings.ContainsRune(closing, last) || strings.ContainsRune(opening, r)
		if isMark(last) {
			inName = startsName(text[i:])
		}
		inProse := !inName && (unicode.Is(unicode.Han, last) && unicode.IsLetter(r) || unicode.IsLetter(last) && unicode.Is(unicode.Han, r))
		if i > 0 && (atMark || inProse) && !strings.ContainsRune(closing, r) && !strings.ContainsRune(opening, last) {
			pieces, start = append(pieces, text[start:i]), i
		}
		last = r
	}
	return append(pieces, text[start:])
}

func isMark(r rune) bool { return r >= utf8.RuneSelf && strings.ContainsRune(closing+opening, r) }

// startsName reports whether the text up to the next Chinese mark is a path, a file's name or a quotation.
func startsName(text string) bool {
	if end := strings.IndexFunc(text, isMark); end >= 0 {
		text = text[:end]
	}
	return strings.ContainsAny(text, `/\"._-`)
}

// inWords spells out the durations among the arguments of a translated format.
func inWords(args []any) []any {
	worded := make([]any, len(args))
	for i, arg := range args {
		if duration, ok := arg.(time.Duration); ok {
			arg = Sprintf("%g seconds", duration.Seconds())
		}
		worded[i] = arg
	}
	return worded
}
