package storage

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand"
	"slices"

	"dsh-doctor/internal/harness"
)

// private stands in every title and note.
const private = "机密 <plans>"

func storeNamed(name string) harness.Store {
	stores := harness.DialectOf(harness.TestedVersion).Stores
	return stores[slices.IndexFunc(stores, func(s harness.Store) bool { return s.Name == name })]
}

// sound holds a store of each kind with two records, its keys in the Harness's order.
var sound = map[string]string{
	"workspace": `{"unit":{"name":"workspace","version":2},
"global":{"initialized":true,"workspaceIds":["w2","w1"],"archivedSessionIds":["s2"],"later":["s1"]},
"tables":{"workspaces":{
"w1":{"path":"/work/one","title":"` + private + `","sessionIds":["s1","s2"],"createdAt":"2026-08-20T10:00:00.000Z","updatedAt":"2026-08-21T10:00:00.000Z"},
"w2":{"path":"C:\\work\\two","title":"second","sessionIds":["s3"],"createdAt":"2026-08-22T10:00:00.000Z","updatedAt":"2026-08-23T10:00:00.000Z"}}}}`,
	"message_feedback": `{"unit":{"name":"message_feedback","version":0},"global":null,"tables":{"sessions":{
"s1":{"session":{"createdAt":1787000000000,"cwd":"/work/one"},"items":[
{"messageId":"m1","rating":"positive","note":"` + private + `","version":"0b9e4a52-6c1d-4f3a-8b7e-2d5c9a1f0e34","createdAt":5,"updatedAt":5},
{"messageId":"m2","rating":"negative","version":"7C1D0B9E-4A52-4F3A-AB7E-9A1F0E342D5C","createdAt":6,"updatedAt":9}]},
"s2":{"session":{"createdAt":0},"items":[]}}}}`,
	"session_projcache": `{"unit":{"name":"session_projcache","version":3},"global":null,"tables":{"sessions":{
"s1":{"identity":{"createdAt":1787000000000,"cwd":"/work/one"},"rows":{"title":{"ver":1,"seq":4,"val":"` + private + `"}}},
"s2":{"identity":{"createdAt":0},"rows":{"usage":{"ver":0,"seq":-1,"val":null}}}}}}`,
}

// awkward are values at the edges of the Harness's schemas, and ones that collide with the stores above.
const awkward = `[null, true, false, 0, -1, -2, 1.5, 3, 9007199254740991, 9007199254740992, "", " ", "\ufeff", "\u0085", "\u3000", [], {}, [7],
"w1", "w3", "s1", "m1", "/work/one", "negative", ["w1", "w1"], ["s3", "s3"], "0b9e4a52-6c1d-4f3a-8b7e-2d5c9a1f0e34", "0b9e4a52-6c1d-9f3a-8b7e-2d5c9a1f0e34",
"00000000-0000-0000-0000-000000000000", "000000000000000000000000000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff", "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"]`

func decode(text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprint(err, ": ", text))
	}
	return value
}

// places lists a setter for every value below the root. Setting absent removes the value.
func places(value any) (setters []func(any)) {
	switch parent := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			setters = append(setters, func(v any) {
				if parent[key] = v; v == any(absent{}) {
					delete(parent, key)
				}
			})
			setters = append(setters, places(parent[key])...)
		}
	case []any:
		for i, item := range parent {
			setters = append(append(setters, func(v any) { parent[i] = v }), places(item)...)
		}
	}
	return setters
}

type absent struct{}

// damaged is a store with a few values replaced or removed, and now and then with its bytes harmed too.
func damaged(name string, r *rand.Rand) []byte {
	document := decode(sound[name]).(object)
	if global, ok := document["global"].(object); ok && r.Intn(3) == 0 {
		global["pendingMutation"] = object{"operation": []string{"create", "delete"}[r.Intn(2)], "workspaceId": []string{"w1", "w3", ""}[r.Intn(3)]}
		global["workspaceIds"], global["initialized"] = []any{"w2", "w1"}[:1+r.Intn(2)], r.Intn(2) == 0
	}
	for range r.Intn(3) {
		setters, values := places(document), decode(awkward).([]any)
		value := values[r.Intn(len(values))]
		if r.Intn(5) == 0 {
			value = absent{}
		}
		setters[r.Intn(len(setters))](value)
	}
	data := encode(document)
	switch at := r.Intn(len(data)); r.Intn(16) {
	case 0:
		return data[:at]
	case 1:
		data[at] = byte(r.Intn(256))
	case 2:
		return append([]byte("\ufeff"), data...)
	case 3:
		clear(data[at:])
	}
	return data
}
