package session

import (
	"path/filepath"
	"strings"
)

// CacheRecord is the file in which a Harness from 0.1.2 on keeps a session's title and counts. It does not notice a
// rewritten log. The path is empty for an id that the Harness refuses as a file name, which has no record.
func CacheRecord(storagesDir, id string) string {
	if id == "" || strings.Contains(id, ".") || escapeName(id, "") != id {
		return ""
	}
	return filepath.Join(storagesDir, "session_projcache", "sessions", id+".json")
}
