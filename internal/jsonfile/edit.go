package jsonfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"dsh-doctor/internal/lang"
)

var errNoSuchPath = lang.Error("the JSON has no such key or index")

// Set puts value at path, creating missing parent objects. Like every edit, it follows the
// file's indentation and line ends, and leaves all other bytes as they were.
func Set(src []byte, value any, path ...any) ([]byte, error) {
	root, err := parse(src)
	if err != nil {
		return nil, err
	}
	reached, rest := descend(root, path)
	if len(rest) == 0 {
		parent, _ := descend(root, path[:max(0, len(path)-1)])
		style := layoutOf(src, root, parent)
		if len(path) == 0 {
			style.lineBreak = strings.TrimSuffix(style.lineBreak, style.unit)
		}
		text, err := style.render(value)
		if err != nil {
			return nil, err
		}
		return splice(src, reached.StartOffset, reached.EndOffset, text), nil
	}
	for i, step := range slices.Backward(rest) {
		key, ok := step.(string)
		if !ok || reached.Value.Kind() != '{' {
			return nil, errNoSuchPath
		}
		if i > 0 {
			value = map[string]any{key: value}
		}
	}
	return add(src, root, reached, len(entries(reached)), rest[0], value)
}

// Insert puts value into an array at the index that ends path. The array's length appends,
// and index 0 creates an array that is missing.
func Insert(src []byte, value any, path ...any) ([]byte, error) {
	root, err := parse(src)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 {
		return nil, errNoSuchPath
	}
	arrayPath := path[:len(path)-1]
	index, isIndex := path[len(path)-1].(int)
	array, rest := descend(root, arrayPath)
	switch {
	case isIndex && index == 0 && len(rest) > 0:
		return Set(src, []any{value}, arrayPath...)
	case !isIndex || len(rest) > 0 || array.Value.Kind() != '[' || index < 0 || index > len(entries(array)):
		return nil, errNoSuchPath
	}
	return add(src, root, array, index, index, value)
}

// Remove deletes the entry at path, with any duplicates of its key. It fails if there is none.
func Remove(src []byte, path ...any) ([]byte, error) {
	root, err := parse(src)
	if err != nil {
		return nil, err
	}
	if _, rest := descend(root, path); len(rest) > 0 || len(path) == 0 {
		return nil, errNoSuchPath
	}
	container, _ := descend(root, path[:len(path)-1])
	list := entries(container)
	var kept []byte
	for i, e := range list {
		if e.step == path[len(path)-1] {
			continue
		}
		if len(kept) > 0 {
			kept = append(kept, src[list[i-1].value.EndOffset:e.first.StartOffset]...)
		}
		kept = append(kept, src[e.first.StartOffset:e.value.EndOffset]...)
	}
	if len(kept) == 0 {
		return splice(src, container.StartOffset+1, container.EndOffset-1, ""), nil
	}
	return splice(src, list[0].first.StartOffset, list[len(list)-1].value.EndOffset, string(kept)), nil
}

// add makes value the container's entry number index, under step if that is a key.
func add(src []byte, root, container *hujson.Value, index int, step, value any) ([]byte, error) {
	style, list := layoutOf(src, root, container), entries(container)
	text, err := style.render(value)
	if err != nil {
		return nil, err
	}
	space := " "
	if minified(root) {
		space = ""
	}
	if key, ok := step.(string); ok {
		name, _ := style.render(key)
		text = name + ":" + space + text
	}
	separator := "," + cmp.Or(style.lineBreak, space)
	switch {
	case len(list) == 0:
		text = style.lineBreak + text + strings.TrimSuffix(style.lineBreak, style.unit)
		return splice(src, container.StartOffset+1, container.EndOffset-1, text), nil
	case index < len(list):
		start := list[index].first.StartOffset
		return splice(src, start, start, text+separator), nil
	default:
		end := list[index-1].value.EndOffset
		return splice(src, end, end, separator+text), nil
	}
}

func splice(src []byte, start, end int, text string) []byte {
	return slices.Concat(src[:start], []byte(text), src[end:])
}
