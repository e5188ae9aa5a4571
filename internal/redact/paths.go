package redact

import (
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const externalPath = "<external-path>"

// HidePaths turns the aliases on, and has any other absolute path shown as <external-path>/
// and its last element, or all from its last node_modules onward.
func (f *Filter) HidePaths() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hidePaths = true
}

func hidePaths(s string, aliases []alias) string {
	return replacePaths(s, func(start int) (int, string) { return hidePath(s, start, aliases) })
}

// replacePaths asks at the start of each path how long it is and what to show for it.
func replacePaths(s string, show func(start int) (length int, shown string)) string {
	if !strings.ContainsAny(s, `/\`) {
		return s
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		if !startsPath(s, i) {
			i++
			continue
		}
		length, shown := show(i)
		if shown != "" {
			out.WriteString(s[done:i])
			out.WriteString(shown)
			done = i + length
		}
		i += max(1, length)
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// startsPath reports whether an absolute path, or a route that looks like one, starts at i.
func startsPath(s string, i int) bool {
	before := at(s, i-1)
	switch {
	case s[i] == '/' && strings.HasSuffix(s[:i], "file://"):
		return true
	case s[i] == '/':
		return at(s, i+1) != '/' && (before <= ' ' || oneOf(before, "\"'`([{<=,:;|") || isWide(before) || followsEscape(s, i))
	case s[i] == '\\': // \\server\share
		host := skip(s[:min(len(s), i+4)], i, func(c byte) bool { return c == '\\' })
		end := skip(s, host, func(c byte) bool { return isKeyByte(c) || c == '$' })
		return host-i >= 2 && end-host >= 2 && at(s, end) == '\\' && (before <= ' ' || oneOf(before, "\"'`([=:") || isWide(before))
	}
	return driveLength(s[i:]) > 0 && (!isAlnum(before) || followsEscape(s, i))
}

// hidePath measures the path at start and returns what to show for it, or "" to leave it.
func hidePath(s string, start int, aliases []alias) (length int, shown string) {
	if length, name := aliasAt(s[start:], aliases); length > 0 {
		return length, name
	}
	length = pathLength(s[start:], at(s, start-1))
	text := s[start : start+length]
	parts := pathParts(text)
	// Chinese puts no space before a path, but its folder names also end right before a slash.
	certain := text[0] != '/' || strings.HasSuffix(s[:start], "file://")
	if len(parts) < 2 || !certain && !isSystemFolder(parts[0]) && (endsInLetter(s[:start]) || !isFilePath(parts)) {
		return length, ""
	}
	if isUserFolder(parts) {
		return length, externalPath
	}
	keep := len(parts) - 1
	for i, part := range parts {
		if part == "node_modules" {
			keep = i
		}
	}
	return length, externalPath + "/" + strings.Join(parts[keep:], "/")
}

func endsInLetter(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r >= utf8.RuneSelf && unicode.IsLetter(r)
}

func isSystemFolder(name string) bool {
	return listed(name, " home Users root tmp var usr opt etc mnt media srv private Volumes Applications Library nix snap run data ")
}

// isFilePath tells a path from a route, when its first folder is not a well-known one.
func isFilePath(parts []string) bool {
	if listed(parts[0], " api plugins assets v1 ") {
		return false
	}
	if len(parts) > 3 || slices.Contains(parts, "node_modules") || path.Ext(parts[len(parts)-1]) != "" {
		return true
	}
	_, err := os.Lstat("/" + parts[0])
	return err == nil
}

func isUserFolder(parts []string) bool {
	return len(parts) >= 2 && listed(strings.ToLower(parts[len(parts)-2]), " home users media ")
}

// pathLength measures the path that s starts with. opener is the byte before it.
func pathLength(s string, opener byte) int {
	end := skip(s, 0, isSeparator)
	end += driveLength(s[end:])
	for {
		end = skip(s, end, isSeparator)
		end += nameLength(s[end:])
		if at(s, end) == ' ' {
			end += spacedLength(s[:end], s[end:], opener)
		}
		if !isSeparator(at(s, end)) {
			// A full stop ends the sentence, and a backslash escapes the closing quote.
			return max(1, len(strings.TrimRight(s[:end], `.\`)))
		}
	}
}

// spacedLength measures how much of rest, which starts with a space, still belongs to the
// last name in the path so far, as in "Program Files (x86)".
func spacedLength(sofar, rest string, opener byte) int {
	const mostWords = 4
	windows := sofar[0] != '/'
	capitalised, end := 0, 0
	for words := 0; words < mostWords && at(rest, end) == ' '; words++ {
		word := rest[end+1:][:nameLength(rest[end+1:])]
		if word == "" || strings.Contains(word, "=") {
			break
		}
		if capitalised == end && !isLower(word[0]) && !isWide(word[0]) {
			capitalised += 1 + len(word)
		}
		end += 1 + len(word)
	}
	name := sofar[strings.LastIndexAny(sofar, `/\`)+1:]
	next := at(rest, end)
	switch {
	case isQuote(opener) && next == opener && path.Ext(name) == "":
		return end
	case isSeparator(next) && (isQuote(opener) || windows && next == '\\' || capitalised == end && path.Ext(name) == ""):
		return end
	case next != ':' && isUserFolder(pathParts(sofar[max(0, len(sofar)-len(name)-len(`\\Users\\`)):])):
		return capitalised // a family name
	}
	return 0
}

// nameLength measures the file name that s starts with, up to a space or the punctuation around it.
func nameLength(s string) int {
	depth := 0
	for i, r := range s {
		switch {
		case r == '(' || r == '[':
			depth++
		case depth > 0 && (r == ')' || r == ']'):
			depth--
		case r == '\'' && i > 0 && isLetter(at(s, i+1)): // O'Brien
		case r <= ' ', r < utf8.RuneSelf && oneOf(byte(r), "/\\\"'`<>|*?:;,)]}"), r >= utf8.RuneSelf && unicode.IsPunct(r):
			return i
		}
	}
	return len(s)
}

// driveLength measures the C: that opens a Windows path.
func driveLength(s string) int {
	if isLetter(at(s, 0)) && at(s, 1) == ':' && isSeparator(at(s, 2)) && !strings.HasPrefix(s[2:], "//") {
		return len("C:")
	}
	return 0
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

func pathParts(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == '/' || r == '\\' })
}
