package harness

import "sync"

// memo remembers answers by key. It is safe for concurrent use: two callers may both work one out, and get the same.
type memo[V any] struct {
	mutex sync.Mutex
	known map[string]V
}

func (m *memo[V]) get(key string, compute func(string) V) V {
	m.mutex.Lock()
	value, known := m.known[key]
	m.mutex.Unlock()
	if known {
		return value
	}
	value = compute(key)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if first, known := m.known[key]; known {
		return first
	}
	if m.known == nil {
		m.known = map[string]V{}
	}
	m.known[key] = value
	return value
}
