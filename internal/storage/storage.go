// Package storage judges the Harness's JSON stores as its own loader does, and rebuilds one from its sound records.
package storage

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
)

type object = map[string]any

// Damage is why the Harness refuses a store, and what can be saved. It never quotes the file, which holds titles and notes.
type Damage struct {
	Reason finding.Text
	// Rebuilt is the store with every sound record, or nil when none can be read.
	Rebuilt []byte
	// Kept and Dropped count records.
	Kept, Dropped int
	// Lossless says that Rebuilt holds all that the file held.
	Lossless bool
}

// maxValues bounds the memory of a store once decoded, which can be a hundred times its size.
const maxValues = 3_000_000

// TooManyValues reports whether a store is past the Doctor's limit. It counts punctuation, within text too.
func TooManyValues(data []byte) bool {
	return bytes.Count(data, []byte(","))+bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxValues
}

// Inspect returns nil for a store that the Harness opens.
func Inspect(store harness.Store, data []byte) *Damage {
	var document object
	if json.Unmarshal(data, &document) == nil {
		return inspectDocument(store, document)
	}
	reason := finding.Say("it is not a JSON object")
	if syntax := jsonfile.Check(data); syntax != nil {
		reason = finding.Say("it is not valid JSON: %s", finding.Say(syntax.Reason))
	}
	readable, _, lossless := jsonfile.Mend(data)
	if !lossless {
		readable, _ = jsonfile.Prefix(data)
	}
	if json.Unmarshal(readable, &document) != nil {
		return &Damage{Reason: reason}
	}
	damage := inspectDocument(store, document)
	if damage == nil {
		table, _ := field(document, "tables", store.Table).(object)
		damage = &Damage{Rebuilt: readable, Kept: len(table), Lossless: true}
	}
	damage.Reason, damage.Lossless = reason, damage.Lossless && lossless
	return damage
}

func inspectDocument(store harness.Store, document object) *Damage {
	version, numbered := field(document, "unit", "version").(float64)
	if field(document, "unit", "name") != store.Name || !numbered {
		return &Damage{Reason: finding.Say("its unit header is missing or belongs to another store")}
	}
	if version != float64(store.Version) {
		return &Damage{Reason: finding.Say("it has format version %v and this Harness reads only version %d", version, store.Version)}
	}

	damage := &Damage{}
	tables, isObject := document["tables"].(object)
	stored, hasTable := tables[store.Table]
	table, tableIsObject := stored.(object)
	if _, isList := document["tables"].([]any); !isObject && !isList || hasTable && !tableIsObject {
		damage.Reason = finding.Say("its tables are malformed")
	}
	if table == nil {
		table = object{}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		record, _ := table[key].(object)
		if sound, mended := checkRecord(store, record); !sound {
			damage.Reason = finding.Say("a record does not have the fields that the Harness requires")
			if !mended {
				delete(table, key)
				damage.Dropped++
			}
		}
	}
	if store.Table == "workspaces" {
		if reason := reconcileWorkspaces(document, table, damage); damage.Reason.IsZero() {
			damage.Reason = reason
		}
	}
	if damage.Reason.IsZero() {
		return nil
	}
	if tables == nil {
		tables = object{}
	}
	tables[store.Table], document["tables"] = table, tables
	damage.Kept, damage.Rebuilt = len(table), encode(document)
	return damage
}

func field(document object, keys ...string) any {
	var value any = document
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func encode(document object) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(document) // it was decoded from JSON, so it encodes
	return out.Bytes()
}
