package finding

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"dsh-doctor/internal/redact"
)

// Place is a spot in a file. Lines and columns count from 1, columns in characters.
type Place struct {
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Column  int      `json:"column,omitempty"`
	Excerpt *Excerpt `json:"excerpt,omitempty"`
}

// Excerpt quotes the line at fault, last, after the one above it. Secrets are already masked.
type Excerpt struct {
	Lines []string `json:"lines"`
	// Marked is the part of the last line to point at, which starts Offset characters in.
	Marked string `json:"marked"`
	Offset int    `json:"offset"`
	Label  Text   `json:"label,omitzero"`
}

const excerptWidth = 160

// InFile is a whole file or folder.
func InFile(path string) Place { return Place{File: path} }

// Position is a byte offset in source, with nothing quoted: for files that hold only secrets or user data.
func Position(path string, source []byte, offset int) Place {
	before := source[:min(offset, len(source))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Place{File: path, Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(bytes.TrimPrefix(line, []byte("\ufeff"))) + 1}
}

// Span is the bytes from start to end in source, quoted as far as the end of their first line.
func Span(path string, source []byte, start, end int, label Text) Place {
	place := Position(path, source, start)
	masked := redact.Lines(strings.TrimPrefix(string(source), "\ufeff"))
	if bytes.IndexByte(source, 0) >= 0 || place.Line > len(masked) {
		return place
	}
	line := []rune(masked[place.Line-1])
	marked, _, _ := strings.Cut(string(source[min(start, len(source)):min(max(start, end), len(source))]), "\n")
	marked, offset := strings.TrimRight(marked, "\r"), place.Column-1
	if offset > len(line) || !strings.HasPrefix(string(line[offset:]), marked) {
		// Masking moved or hid the spot, so point at the whole line.
		marked = strings.TrimSpace(string(line))
		offset = len(line) - utf8.RuneCountInString(strings.TrimLeft(string(line), " \t"))
	}
	if skip := offset - excerptWidth/2; skip > 0 && len(line) > excerptWidth {
		line, offset = append([]rune("…"), line[skip:]...), offset-skip+1
	}
	excerpt := &Excerpt{Lines: []string{clip(line, excerptWidth)}, Marked: clip([]rune(marked), excerptWidth-offset), Offset: offset, Label: label}
	if place.Line > 1 && strings.TrimSpace(masked[place.Line-2]) != "" {
		excerpt.Lines = append([]string{clip([]rune(masked[place.Line-2]), excerptWidth)}, excerpt.Lines...)
	}
	place.Excerpt = excerpt
	return place
}

func clip(text []rune, width int) string {
	if len(text) <= width {
		return string(text)
	}
	return string(text[:max(width, 0)]) + "…"
}
