package salvage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"dsh-doctor/internal/session/jsontape"
)

// object is a JSON object whose values keep their bytes, so that an edit changes nothing beside it.
type object map[string]json.RawMessage

var tapes = sync.Pool{New: func() any { return new(jsontape.Tape) }}

// parsed hands read the value of a JSON text, which is absent if the text is not valid.
func parsed[T any](raw []byte, read func(jsontape.Value) T) T {
	tape := tapes.Get().(*jsontape.Tape)
	defer tapes.Put(tape)
	value, err := tape.Parse(raw)
	if err != nil {
		value = jsontape.Value{}
	}
	return read(value)
}

// asObject is nil for any other value.
func asObject(raw []byte) object {
	return parsed(raw, func(value jsontape.Value) (o object) {
		if value.Kind() == jsontape.Object {
			o = object{}
		}
		for key, member := range value.Members() {
			o[string(key)] = member.Raw()
		}
		return o
	})
}

// asList is nil for any other value.
func asList(raw []byte) []json.RawMessage {
	return parsed(raw, func(value jsontape.Value) (items []json.RawMessage) {
		if value.Kind() == jsontape.Array {
			items = []json.RawMessage{}
		}
		for item := range value.Items() {
			items = append(items, item.Raw())
		}
		return items
	})
}

func asText(raw []byte) string {
	return parsed(raw, func(value jsontape.Value) string { return string(value.Text()) })
}

func asInt(raw []byte) (n int64, ok bool) {
	parsed(raw, func(value jsontape.Value) bool { n, ok = value.Int(); return ok })
	return n, ok
}

func (o object) has(key string) bool               { return o[key] != nil }
func (o object) child(key string) object           { return asObject(o[key]) }
func (o object) list(key string) []json.RawMessage { return asList(o[key]) }
func (o object) text(key string) string            { return asText(o[key]) }

// count is the value of key if that is an integer from zero up, and otherwise -1.
func (o object) count(key string) int64 {
	if n, ok := asInt(o[key]); ok && n >= 0 {
		return n
	}
	return -1
}

// with returns a copy in which key has the value, or is absent if the value is nil.
func (o object) with(key string, value any) object {
	changed := make(object, len(o)+1)
	maps.Copy(changed, o)
	if delete(changed, key); value != nil {
		changed[key] = encode(value)
	}
	return changed
}

// ensure returns the object itself if key already holds the text, and otherwise a copy in which it does.
func (o object) ensure(key, text string) object {
	if o.text(key) == text {
		return o
	}
	return o.with(key, text)
}

func (o object) equal(other object) bool {
	return maps.EqualFunc(o, other, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}

// only returns a copy without the other keys.
func (o object) only(keys ...string) object {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(key string, _ json.RawMessage) bool { return !slices.Contains(keys, key) })
	return kept
}

// members builds an object from keys and values in turn.
func members(pairs ...any) object {
	o := object{}
	for pair := range slices.Chunk(pairs, 2) {
		o[pair[0].(string)] = encode(pair[1])
	}
	return o
}

// leadingKeys come first and in this order, as in the Harness's own rows.
var leadingKeys = []string{"type", "seq", "seq0", "time", "time0", "version", "turn", "step", "data"}

func encode(value any) json.RawMessage {
	switch value := value.(type) {
	case json.RawMessage:
		return value
	case object:
		place := func(key string) uint { return uint(slices.Index(leadingKeys, key)) }
		keys := slices.Sorted(maps.Keys(value))
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
		return join('{', '}', keys, func(key string) []byte { return slices.Concat(encode(key), []byte{':'}, value[key]) })
	case []object:
		return join('[', ']', value, func(item object) []byte { return encode(item) })
	case []json.RawMessage:
		return join('[', ']', value, func(item json.RawMessage) []byte { return item })
	}
	raw, _ := json.Marshal(value) // Only strings, booleans and integers get here.
	return raw
}

func join[T any](open, shut byte, items []T, render func(T) []byte) []byte {
	out := []byte{open}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, render(item)...)
	}
	return append(out, shut)
}

// sameValue compares two JSON texts by meaning.
func sameValue(a, b []byte) bool {
	var first, second any
	return bytes.Equal(a, b) || json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}
