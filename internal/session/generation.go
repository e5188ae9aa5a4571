package session

import (
	"os"
	"path/filepath"
)

// firstLater is the first of the later formats. No release wrote format 1.
const firstLater = 2

// GenerationOf is the format that a log's name claims, and -1 for any other file.
func GenerationOf(path string) int { return generation(filepath.Base(path)) }

// LogsIn lists the logs of every generation and compression in a session's folder.
func LogsIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if generation(entry.Name()) >= 0 {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}
