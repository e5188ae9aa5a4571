// Package jsontape validates JSON exactly as JSON.parse does, and indexes it in the same pass without allocating.
// encoding/json is several times slower, refuses deep nesting and matches keys in another way.
package jsontape

import (
	"encoding/binary"
	"math/bits"

	"dsh-doctor/internal/lang"
)

// MaxValues is how many keys and values one text may hold.
const MaxValues = 1 << 20

var (
	ErrSyntax  = lang.Error("not valid JSON")
	ErrTooMany = lang.Error("too many JSON values")
)

// Tape is reusable memory for one text at a time. The zero value is ready.
type Tape struct {
	text  []byte
	nodes []node // in text order, each key before its value; node 0 stands for an absent value
}

// node is one key or value, at text[start:end].
type node struct {
	start, end uint32
	// The low byte is the Kind and its flag. The rest is a short integer's value or a container's last node.
	// While a container is open, it is the container around it.
	word int64
}

const (
	kindMask  = 0x0f
	escaped   = 0x10 // a string with a backslash
	short     = 0x20 // a number whose value is in the word
	wordShift = 8

	shortDigits = 15 // always a safe integer
	spareNodes  = 4  // node 0, and those added between two checks of the limit
)

// Parse indexes text, which must be under 4 GiB. The values last until the next Parse.
func (t *Tape) Parse(text []byte) (Value, error) {
	// Room for a value in every two bytes spares the copies that growing step by step would leave behind.
	if room := min(len(text)/2, MaxValues) + spareNodes; cap(t.nodes) < room {
		t.nodes = make([]node, 0, min(2*room, MaxValues+spareNodes))
	}
	t.text = text
	if err := t.index(text); err != nil {
		return Value{}, err
	}
	return Value{t, 1}, nil
}

// index is a state machine, since recursion would put a limit on depth.
func (t *Tape) index(text []byte) error {
	nodes := t.nodes[:0]
	nodes = append(nodes, node{})
	var (
		i, start, open int
		word           int64
		closer         byte
	)

value:
	if len(nodes) > MaxValues {
		t.nodes = nodes
		return ErrTooMany
	}
	if i = skipSpace(text, i); uint(i) >= uint(len(text)) {
		return ErrSyntax
	}
	start = i
	switch c := text[i]; c {
	case '"':
		i, word = scanString(text, i+1)
	case '{', '[':
		word, closer = int64(Array), c+2
		if c == '{' {
			word = int64(Object)
		}
		nodes = append(nodes, node{start: uint32(i), word: int64(open)<<wordShift | word})
		open = len(nodes) - 1
		if i = skipSpace(text, i+1); i < len(text) && text[i] == closer {
			goto next
		}
		goto member
	case 't':
		i, word = scanWord(text, i, "true"), int64(True)
	case 'f':
		i, word = scanWord(text, i, "false"), int64(False)
	case 'n':
		i, word = scanWord(text, i, "null"), int64(Null)
	default:
		i, word = scanNumber(text, i)
	}
	if i < 0 {
		return ErrSyntax
	}
	nodes = append(nodes, node{uint32(start), uint32(i), word})

next:
	if i = skipSpace(text, i); uint(i) >= uint(len(text)) || open == 0 {
		t.nodes = nodes
		if open != 0 || i < len(text) {
			return ErrSyntax
		}
		return nil
	}
	if c := text[i]; c != ',' {
		if c != closer {
			return ErrSyntax
		}
		i++
		container := &nodes[open]
		open = int(container.word >> wordShift)
		container.end, container.word = uint32(i), int64(len(nodes)-1)<<wordShift|container.word&kindMask
		closer = text[nodes[open].start] + 2 // in ASCII, each closing bracket is two after its opening one
		goto next
	}
	i++

member:
	if closer == ']' {
		goto value
	}
	if start = skipSpace(text, i); uint(start) >= uint(len(text)) || text[start] != '"' {
		return ErrSyntax
	}
	if i, word = scanString(text, start+1); i < 0 {
		return ErrSyntax
	}
	nodes = append(nodes, node{uint32(start), uint32(i), word})
	if i = skipSpace(text, i); uint(i) >= uint(len(text)) || text[i] != ':' {
		return ErrSyntax
	}
	i++
	goto value
}

func skipSpace(text []byte, i int) int {
	for uint(i) < uint(len(text)) && text[i] <= ' ' && (text[i] == ' ' || text[i] == '\t' || text[i] == '\r' || text[i] == '\n') {
		i++
	}
	return i
}

// The scanners return the index after the value, or -1.

func scanWord(text []byte, i int, word string) int {
	if end := i + len(word); end <= len(text) && string(text[i:end]) == word {
		return end
	}
	return -1
}

// scanString starts after the opening quote. Invalid UTF-8 passes, since Node decodes it to U+FFFD first.
func scanString(text []byte, i int) (int, int64) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word := int64(String)
	for {
		// Eight bytes at a time, up to a quote, a backslash or a control character.
		for i+8 <= len(text) {
			x := binary.LittleEndian.Uint64(text[i : i+8])
			if stops := ((x ^ 0x02*ones - 0x21*ones) | (x ^ '\\'*ones - ones)) &^ x & highs; stops != 0 {
				i += bits.TrailingZeros64(stops) >> 3
				break
			}
			i += 8
		}
		if uint(i) >= uint(len(text)) {
			return -1, 0
		}
		switch c := text[i]; {
		case c == '"':
			return i + 1, word
		case c == '\\':
			width := escapeWidth(text[i:])
			if width == 0 {
				return -1, 0
			}
			i, word = i+width, word|escaped
		case c < ' ':
			return -1, 0
		default:
			i++
		}
	}
}

func escapeWidth(text []byte) int {
	if len(text) < 2 {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(text) >= 6 && hexUnit(text[2:6]) >= 0 {
			return 6
		}
	}
	return 0
}

// hexUnit reads hexadecimal digits, or returns -1.
func hexUnit(digits []byte) (unit rune) {
	for _, c := range digits {
		switch letter := c | 0x20; {
		case c-'0' <= 9:
			unit = unit<<4 | rune(c-'0')
		case letter-'a' <= 5:
			unit = unit<<4 | rune(letter-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

func scanNumber(text []byte, i int) (int, int64) {
	negative := text[i] == '-'
	if negative {
		i++
	}
	first := i
	var value int64
	for ; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
		value = value*10 + int64(text[i]-'0')
	}
	if i == first || i-first > 1 && text[first] == '0' {
		return -1, 0
	}
	if i < len(text) && (text[i] == '.' || text[i]|0x20 == 'e') {
		return scanFraction(text, i), int64(Number)
	}
	if negative || i-first > shortDigits {
		return i, int64(Number)
	}
	return i, value<<wordShift | short | int64(Number)
}

// scanFraction reads what may follow a number's whole part.
func scanFraction(text []byte, i int) int {
	if text[i] == '.' {
		i = scanDigits(text, i+1)
	}
	if i < 0 || i == len(text) || text[i]|0x20 != 'e' {
		return i
	}
	if i++; i < len(text) && (text[i] == '+' || text[i] == '-') {
		i++
	}
	return scanDigits(text, i)
}

func scanDigits(text []byte, first int) int {
	i := first
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	if i == first {
		return -1
	}
	return i
}
