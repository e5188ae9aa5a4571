package jsontape

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is a value's JSON type.
type Kind uint8

const (
	Absent Kind = iota // JavaScript's undefined
	Null
	False
	True
	Number
	String
	Array
	Object
)

// MaxSafeInteger is the last integer that JavaScript can tell from the next.
const MaxSafeInteger = 1<<53 - 1

// Value is a place on a tape. The zero Value is absent, and every method accepts a value of any kind.
type Value struct {
	tape *Tape
	at   int
}

func (v Value) Kind() Kind {
	if v.at == 0 {
		return Absent
	}
	return Kind(v.tape.nodes[v.at].word & kindMask)
}

// Exists reports whether the value is there, even as null.
func (v Value) Exists() bool { return v.at != 0 }

// Nullish reports whether JavaScript would throw on reading a property of the value.
func (v Value) Nullish() bool { return v.Kind() <= Null }

// Raw is the value as written.
func (v Value) Raw() []byte {
	if v.at == 0 {
		return nil
	}
	n := &v.tape.nodes[v.at]
	return v.tape.text[n.start:n.end]
}

// Around is the value as written, before and after a part of it.
func (v Value) Around(part Value) (before, after []byte) {
	whole, hole := v.tape.nodes[v.at], v.tape.nodes[part.at]
	return v.tape.text[whole.start:hole.start], v.tape.text[hole.end:whole.end]
}

// last is the final node of the value at a place.
func (t *Tape) last(at int) int {
	if word := t.nodes[at].word; Kind(word&kindMask) >= Array {
		return int(word >> wordShift)
	}
	return at
}

// Items yields the elements of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		for at, last := v.at+1, v.tape.last(v.at); at <= last && yield(Value{v.tape, at}); {
			at = v.tape.last(at) + 1
		}
	}
}

// Members yields the keys and values of an object as written, repeats included.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for at, last := v.at+1, v.tape.last(v.at); at <= last && yield(v.tape.key(at), Value{v.tape, at + 1}); {
			at = v.tape.last(at+1) + 1
		}
	}
}

// key is Text for comparing with ASCII, where invalid UTF-8 makes no difference.
func (t *Tape) key(at int) []byte {
	n := &t.nodes[at]
	if n.word&escaped != 0 {
		return Value{t, at}.Text()
	}
	return t.text[n.start+1 : n.end-1]
}

// Get is an object's last member of that name.
func (v Value) Get(name string) (found Value) {
	for key, value := range v.Members() {
		if string(key) == name {
			found = value
		}
	}
	return found
}

// Has reports whether the value is an object with all of these keys.
func (v Value) Has(names ...string) bool {
	return v.Kind() == Object && !slices.ContainsFunc(names, func(name string) bool { return !v.Get(name).Exists() })
}

// HasOnly reports whether the value is an object with no key but these.
func (v Value) HasOnly(names ...string) bool {
	for key := range v.Members() {
		if !slices.Contains(names, string(key)) {
			return false
		}
	}
	return v.Kind() == Object
}

// HasExactly reports whether the value is an object with these keys and no other.
func (v Value) HasExactly(names ...string) bool { return v.HasOnly(names...) && v.Has(names...) }

// Float is a number's value, or NaN.
func (v Value) Float() float64 {
	if v.Kind() != Number {
		return math.NaN()
	}
	if word := v.tape.nodes[v.at].word; word&short != 0 {
		return float64(word >> wordShift)
	}
	number, _ := strconv.ParseFloat(string(v.Raw()), 64) // out of range gives an infinity, as in JavaScript
	return number
}

// Int is the value of a safe integer, however it is spelled.
func (v Value) Int() (int64, bool) {
	if v.at != 0 {
		if word := v.tape.nodes[v.at].word; word&short != 0 {
			return word >> wordShift, true
		}
	}
	if number := v.Float(); number == math.Trunc(number) && math.Abs(number) <= MaxSafeInteger {
		return int64(number), true
	}
	return 0, false
}

// IsInt reports whether the value is a safe integer of at least minimum.
func (v Value) IsInt(minimum int64) bool {
	number, ok := v.Int()
	return ok && number >= minimum
}

// Is reports whether the value is this ASCII string.
func (v Value) Is(text string) bool { return v.Kind() == String && string(v.tape.key(v.at)) == text }

// IsText reports whether the value is a string that is not empty.
func (v Value) IsText() bool { return v.Kind() == String && len(v.Raw()) > len(`""`) }

// Truthy is the value as a JavaScript condition.
func (v Value) Truthy() bool {
	kind := v.Kind()
	return kind == True || kind >= Array || v.IsText() || kind == Number && v.Float() != 0
}

// Text is a string's content, or nil. A lone surrogate takes three bytes, like its neighbours in Unicode.
func (v Value) Text() []byte {
	if v.Kind() != String {
		return nil
	}
	n := &v.tape.nodes[v.at]
	raw := v.tape.text[n.start+1 : n.end-1]
	if n.word&escaped == 0 && utf8.Valid(raw) {
		return raw
	}
	return unescape(raw)
}

func unescape(raw []byte) []byte {
	text := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		char, width := utf8.DecodeRune(raw)
		switch {
		case char != '\\':
		case raw[1] != 'u':
			char, width = rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, raw[1])]), 2
		default:
			char, width = hexUnit(raw[2:6]), 6
			if len(raw) >= 12 && raw[6] == '\\' && raw[7] == 'u' {
				if pair := utf16.DecodeRune(char, hexUnit(raw[8:12])); pair != utf8.RuneError {
					char, width = pair, 12
				}
			}
		}
		if utf16.IsSurrogate(char) {
			text = append(text, 0xe0|byte(char>>12), 0x80|byte(char>>6)&0x3f, 0x80|byte(char)&0x3f)
		} else {
			text = utf8.AppendRune(text, char)
		}
		raw = raw[width:]
	}
	return text
}
