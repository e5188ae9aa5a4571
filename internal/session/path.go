package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	plainSuffix  = ".jsonl"
	packedSuffix = ".jsonl.zstd"
)

// Root is the folder in which a Harness keeps its sessions.
type Root struct {
	Dir   string
	Plain bool // compression: none
	// Generation is the highest format that the Harness reads.
	Generation int
}

// PathFor is where the Harness keeps a session of format 0. An empty cwd is none.
func PathFor(root Root, id, cwd string) string {
	if id == "." || id == ".." {
		return filepath.Join(root.Dir, projectFolder(cwd), strings.Repeat("~002E", len(id)), root.LogName(0))
	}
	return filepath.Join(root.Dir, projectFolder(cwd), escapeName(id, ""), root.LogName(0))
}

func projectFolder(cwd string) string {
	const longest = 251
	if cwd == "" {
		return "_no-cwd"
	}
	name := cmp.Or(strings.TrimLeft(escapeName(cwd, `/\:`), "-"), "root")
	return "--" + name[:min(len(name), longest)] + "--"
}

// escapeName spells each unsafe UTF-16 unit as ~XXXX, and each run of separators as one dash.
func escapeName(text, separators string) string {
	name := make([]byte, 0, len(text))
	for separated := false; text != ""; {
		char, width := utf8.DecodeRuneInString(text)
		if width == 1 && text[0] == 0xed && len(text) >= 3 { // a lone surrogate, as jsontape spells it
			char, width = 0xd000|rune(text[1]&0x3f)<<6|rune(text[2]&0x3f), 3
		}
		separator := strings.ContainsRune(separators, char)
		switch {
		case separator && separated:
		case separator:
			name = append(name, '-')
		case 'a' <= char|0x20 && char|0x20 <= 'z', '0' <= char && char <= '9', char == '.', char == '_', char == '-':
			name = append(name, byte(char))
		case char > 0xffff:
			high, low := utf16.EncodeRune(char)
			name = fmt.Appendf(name, "~%04X~%04X", high, low)
		default:
			name = fmt.Appendf(name, "~%04X", char)
		}
		text, separated = text[width:], separator
	}
	return string(name)
}

// FolderID is the id of the session that the Harness keeps in a folder of this name.
func FolderID(name string) string {
	const escapeLength = len("~0000")
	var units []uint16
	for name != "" {
		if name[0] == '~' && len(name) >= escapeLength {
			if unit, err := strconv.ParseUint(name[1:escapeLength], 16, 16); err == nil {
				units, name = append(units, uint16(unit)), name[escapeLength:]
				continue
			}
		}
		char, width := utf8.DecodeRuneInString(name)
		units, name = utf16.AppendRune(units, char), name[width:]
	}
	return string(utf16.Decode(units))
}

// generation is the N of session.vN.jsonl.zstd, 0 for the name without one, and -1 for any other file.
func generation(name string) int {
	stem, isLog := strings.CutSuffix(strings.TrimSuffix(name, ".zstd"), plainSuffix)
	if isLog && stem == "session" {
		return 0
	}
	if digits, versioned := strings.CutPrefix(stem, "session.v"); isLog && versioned {
		if number, err := strconv.ParseUint(digits, 10, 31); err == nil && digits[0] != '0' {
			return int(number)
		}
	}
	return -1
}

// inPlace also accepts another name for the same folder, through a link or in another letter case.
func inPlace(path, expected string) bool {
	if filepath.Dir(path) == filepath.Dir(expected) {
		return true
	}
	actual, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return false
	}
	wanted, err := os.Stat(filepath.Dir(expected))
	return err == nil && os.SameFile(actual, wanted)
}
