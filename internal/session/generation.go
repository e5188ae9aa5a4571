package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The later formats share one header and one envelope of rows. No release wrote format 1.
const firstLater, lastLater = 2, 4

// ReadsLater reports whether a format is a later one that both this Harness and the Doctor read.
func (r Root) ReadsLater(generation int) bool {
	return firstLater <= generation && generation <= min(r.Generation, lastLater)
}

// LogName is what this Harness calls a log of that generation.
func (r Root) LogName(generation int) string {
	stem := "session"
	if generation > 0 {
		stem = fmt.Sprintf("session.v%d", generation)
	}
	if r.Plain {
		return stem + plainSuffix
	}
	return stem + packedSuffix
}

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

// Overlooks reports whether this Harness passes a generation by. One of format 0 knows a single name, and after a
// downgrade reads that log. Later ones take the highest generation for the live log even if they must refuse it.
func (r Root) Overlooks(generation int) bool { return r.Generation == 0 && generation > 0 }

// highest holds two generations of a folder: the highest of all, and the highest that the Harness reads.
type highest struct{ present, read int }

func (h highest) with(root Root, generation int) highest {
	if h.present = max(h.present, generation); !root.Overlooks(generation) {
		h.read = max(h.read, generation)
	}
	return h
}

func (h highest) has(generation int) bool { return generation == h.present || generation == h.read }

// Live keeps, of each folder, the highest generation and the highest that this Harness reads.
func Live(root Root, logs []Log) []Log {
	live := make(map[string]highest, len(logs))
	for _, log := range logs {
		folder := filepath.Dir(log.Path)
		live[folder] = live[folder].with(root, log.Generation)
	}
	return slices.DeleteFunc(slices.Clone(logs), func(log Log) bool {
		return log.Problem != FlatLayout && !live[filepath.Dir(log.Path)].has(log.Generation)
	})
}

// verdict knows that a Harness of format 4 leaves a log with a broken first frame out of the list, and goes on.
func (r Root) verdict(problem Problem, generation int) Verdict {
	if r.Generation >= 4 && generation > 0 && (problem == BadHeaderFrame || problem == HeaderNotAlone) {
		return Hidden
	}
	return problem.Verdict()
}
