package storage

import (
	"encoding/json"
	"slices"

	"dsh-doctor/internal/harness"
)

func readTable(store harness.Store, data []byte) (document, table object) {
	if !TooManyValues(data) {
		_ = json.Unmarshal(data, &document) // a store that cannot be read has no records
	}
	table, _ = field(document, "tables", store.Table).(object)
	return document, table
}

// Identity is what the stores remember of a session whose log has lost its header. createdAt is 0 if only its folder is known.
func Identity(stores map[harness.Store][]byte, id string) (cwd string, createdAt int64, ok bool) {
	for store, data := range stores {
		_, table := readTable(store, data)
		for _, key := range []string{"identity", "session"} {
			if created, known := field(table, id, key, "createdAt").(float64); known {
				cwd, _ = field(table, id, key, "cwd").(string)
				return cwd, int64(created), true
			}
		}
		for key := range table {
			if sessions, _ := texts(field(table, key, "sessionIds")); slices.Contains(sessions, id) {
				cwd, ok = field(table, key, "path").(string)
			}
		}
	}
	return cwd, 0, ok
}

// Forget returns a cache without its records of these sessions, or nil if there is nothing to drop. Other stores are user data.
func Forget(store harness.Store, data []byte, sessions []string) []byte {
	if !store.Cache {
		return nil
	}
	document, table := readTable(store, data)
	before := len(table)
	for _, id := range sessions {
		delete(table, id)
	}
	if len(table) == before {
		return nil
	}
	return encode(document)
}
