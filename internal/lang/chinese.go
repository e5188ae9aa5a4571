package lang

import (
	"iter"
	"maps"
	"sync"
)

// entry is an English text or format, and its translation.
type entry struct{ english, chinese string }

// tables holds one table for each source package. Each zh_*.go file adds its own.
var tables [][]entry

// chinese is gathered on first use, so English pays nothing for it.
var chinese = sync.OnceValue(func() map[string]string { return maps.Collect(Translations()) })

// Translations yields each English text with its Chinese.
func Translations() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, table := range tables {
			for _, e := range table {
				if !yield(e.english, e.chinese) {
					return
				}
			}
		}
	}
}
