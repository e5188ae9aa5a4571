package lang

import "sync"

// entry is an English text or format, and its translation.
type entry struct{ english, chinese string }

// tables holds one table for each source package. Each zh_*.go file adds its own.
var tables [][]entry

// chinese is gathered on first use, so English pays nothing for it.
var chinese = sync.OnceValue(func() map[string]string {
	all := make(map[string]string, 2048)
	for _, table := range tables {
		for _, e := range table {
			all[e.english] = e.chinese
		}
	}
	return all
})
