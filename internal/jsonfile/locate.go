package jsonfile

import (
	"encoding/json"

	"github.com/tailscale/hujson"

	"dsh-doctor/internal/lang"
)

var errTooDeep = lang.Error("the JSON is nested more than 10000 levels deep")

// Span returns the byte range of the value at path, which is made of object keys (string)
// and array indexes (int). Of duplicate keys the last wins, as in JavaScript.
func Span(src []byte, path ...any) (start, end int, ok bool) {
	value := find(src, path)
	if value == nil {
		return 0, 0, false
	}
	return value.StartOffset, value.EndOffset, true
}

// Keys returns the keys of the object at path in file order, each once.
func Keys(src []byte, path ...any) []string {
	var keys []string
	seen := map[string]bool{}
	for _, e := range entries(find(src, path)) {
		if key, ok := e.step.(string); ok && !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}

// entry is a member of an object or an element of an array.
type entry struct {
	step  any           // its key or index
	first *hujson.Value // its name or, in an array, its value
	value *hujson.Value
}

func entries(container *hujson.Value) []entry {
	if container == nil {
		return nil
	}
	var list []entry
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			member := &c.Members[i]
			list = append(list, entry{member.Name.Value.(hujson.Literal).String(), &member.Name, &member.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			list = append(list, entry{i, &c.Elements[i], &c.Elements[i]})
		}
	}
	return list
}

func parse(src []byte) (*hujson.Value, error) {
	// This also keeps from hujson the depths that would overflow its stack.
	if !json.Valid(src) {
		if err := Check(src); err != nil {
			return nil, err
		}
		return nil, errTooDeep
	}
	root, err := hujson.Parse(src)
	return &root, err
}

func find(src []byte, path []any) *hujson.Value {
	if root, err := parse(src); err == nil {
		if value, rest := descend(root, path); len(rest) == 0 {
			return value
		}
	}
	return nil
}

// descend follows path as far as it exists, and returns the steps left over.
func descend(value *hujson.Value, path []any) (*hujson.Value, []any) {
	for ; len(path) > 0; path = path[1:] {
		var child *hujson.Value
		for _, e := range entries(value) {
			if e.step == path[0] {
				child = e.value
			}
		}
		if child == nil {
			break
		}
		value = child
	}
	return value, path
}
