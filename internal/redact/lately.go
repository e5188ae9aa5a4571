package redact

import "sync"

// lately spares a file with many findings from being masked once for each.
var lately maskedFiles

// maskedFiles remembers the last few. A finding may quote two, and profiles are checked side by side.
type maskedFiles struct {
	mu    sync.Mutex
	files [4]maskedFile
	next  int
}

type maskedFile struct {
	text   string
	masked func() string
}

func (m *maskedFiles) masked(text string) string { return m.find(text).masked() }

func (m *maskedFiles) find(text string) maskedFile {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, file := range m.files {
		if file.masked != nil && file.text == text {
			return file
		}
	}
	file := maskedFile{text, sync.OnceValue(func() string { return maskSpans(text, findSecrets(text, excerpt)) })}
	m.files[m.next], m.next = file, (m.next+1)%len(m.files)
	return file
}
