// Package dotenv reads a .env file as Node 24's util.parseEnv does, oddities included.
package dotenv

import "strings"

// Entry is one assignment. Bytes that are not UTF-8 stay as they are, where Node shows U+FFFD.
type Entry struct {
	Name, Value string
	// Start and End span the assignment from its name, or "export", to the end of its last line,
	// with any comment there but without the line end.
	Start, End int
}

const space = " \t\n"

// Parse returns all assignments in file order; the last of a name wins. As in Node, a byte order
// mark becomes part of the first name, and UTF-16 is not decoded.
func Parse(src []byte) []Entry {
	// Node drops every carriage return before it parses.
	text := strings.TrimRight(strings.ReplaceAll(string(src), "\r", ""), space)
	offsets := offsetMap{src: src}
	var entries []Entry
	for rest := strings.TrimLeft(text, space); rest != ""; {
		start := len(text) - len(strings.TrimLeft(rest, " \t"))
		entry, after, ok := next(rest)
		if ok {
			end := len(strings.TrimRight(text[:len(text)-len(after)], space))
			entry.Start, entry.End = offsets.of(start), offsets.of(end-1)+1
			entries = append(entries, entry)
		}
		rest = after
	}
	return entries
}

// next reads an assignment, or skips something else. Whether the following line loses its
// indentation matters: if it keeps it, a "#" there does not start a comment.
func next(text string) (entry Entry, rest string, ok bool) {
	if text[0] == '\n' || text[0] == '#' {
		_, rest, _ = strings.Cut(text, "\n")
		return entry, rest, false
	}
	stop := strings.IndexAny(text, "=\n")
	if stop < 0 {
		return entry, "", false
	}
	name, rest := strings.Trim(text[:stop], space), text[stop+1:]
	if text[stop] == '=' && (rest == "" || rest[0] == '\n') {
		return Entry{Name: name}, rest, true
	}
	rest = strings.TrimLeft(rest, space)
	if text[stop] == '\n' || name == "" {
		return entry, rest, false
	}
	entry.Name = strings.TrimLeft(strings.TrimPrefix(name, "export "), space)
	entry.Value, rest = value(rest)
	return entry, rest, true
}

func value(text string) (value, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	quote := text[:1]
	if !strings.ContainsAny(quote, "\"'`") {
		line, _, _ = strings.Cut(line, "#")
		return strings.Trim(line, space), strings.TrimLeft(rest, space)
	}
	value, after, closed := strings.Cut(text[1:], quote)
	if !closed {
		return line, strings.TrimLeft(rest, space)
	}
	if quote == `"` {
		value = strings.ReplaceAll(value, `\n`, "\n")
	}
	_, rest, _ = strings.Cut(after, "\n")
	return value, rest
}

// offsetMap turns rising offsets into the text without carriage returns into offsets into src.
type offsetMap struct {
	src       []byte
	pos, kept int
}

func (m *offsetMap) of(offset int) int {
	for ; m.kept < offset || m.src[m.pos] == '\r'; m.pos++ {
		if m.src[m.pos] != '\r' {
			m.kept++
		}
	}
	return m.pos
}
