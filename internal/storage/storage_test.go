package storage

import (
	"flag"
	"fmt"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

var damagedCount = flag.Int("stores", 300, "damaged stores of each kind to compare with the Harness")

type file struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// repairs are edits of a sound store, with what must be left of it.
var repairs = []struct {
	name, store, from, to string
	kept, dropped         int
	lossless              bool
	holds                 string
}{
	{"byte order mark", "workspace", `{"unit"`, "\ufeff" + `{"unit"`, 2, 0, true, private},
	{"trailing comma", "message_feedback", `"items":[]`, `"items":[],`, 2, 0, true, private},
	{"lost title", "workspace", `"title":"second",`, "", 2, 0, false, `"title": "two"`},
	{"lost path", "workspace", `"path":"C:\\work\\two",`, "", 1, 1, false, `"initialized": false`},
	{"unlisted record", "workspace", `["w2","w1"]`, `["w2"]`, 2, 0, false, private},
	{"listed twice", "workspace", `["w2","w1"]`, `["w2","w1","w2"]`, 2, 0, false, private},
	{"one folder twice", "workspace", `C:\\work\\two`, `/work/one`, 1, 1, false, `"s1"`},
	{"a newer release's field", "workspace", `["s3"]`, `["s3","s3"]`, 2, 0, false, `"later"`},
	{"bad rating", "message_feedback", `"negative"`, `"neutral"`, 2, 0, false, private},
	{"bad cache row", "session_projcache", `"seq":-1`, `"seq":-2`, 1, 1, false, private},
}

// edges are edits that random damage seldom hits.
var edges = [][3]string{
	{"message_feedback", private, `\ufeff`},
	{"message_feedback", private, `\u0085`},
	{"message_feedback", "0b9e4a52-6c1d-4f3a-8b7e-2d5c9a1f0e34", "000000000000000000000000000000000000"},
	{"message_feedback", "0b9e4a52-6c1d-4f3a-8b7e-2d5c9a1f0e34", "00000000-0000-0000-0000-000000000000"},
	{"message_feedback", "0b9e4a52-6c1d-4f3a-8b7e-2d5c9a1f0e34", "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"},
	{"message_feedback", `"m2"`, `"m1"`},
	{"workspace", private, "\xff\xfe"},
	{"workspace", `"version":2`, `"version":2.0`},
	{"workspace", `"title":"second"`, `"title":7,"title":"second"`},
}

func TestRebuildKeepsWhatIsSound(t *testing.T) {
	for _, c := range repairs {
		damage := Inspect(storeNamed(c.store), []byte(strings.Replace(sound[c.store], c.from, c.to, 1)))
		switch {
		case damage == nil:
			t.Errorf("%s: not noticed", c.name)
		case damage.Kept != c.kept || damage.Dropped != c.dropped || damage.Lossless != c.lossless || !strings.Contains(string(damage.Rebuilt), c.holds):
			t.Errorf("%s: kept %d, dropped %d, lossless %v:\n%s", c.name, damage.Kept, damage.Dropped, damage.Lossless, damage.Rebuilt)
		case c.lossless && !reflect.DeepEqual(decode(string(damage.Rebuilt)), decode(sound[c.store])):
			t.Errorf("%s: something was lost:\n%s", c.name, damage.Rebuilt)
		}
	}
}

func TestForeignStoresAreNotRebuilt(t *testing.T) {
	for _, text := range []string{
		"", "null", "[]", "\x00\x00", strings.Repeat("[", 1e5), sound["message_feedback"], strings.Replace(sound["workspace"], `"version":2`, `"version":3`, 1),
	} {
		if damage := Inspect(storeNamed("workspace"), []byte(text)); damage == nil || damage.Rebuilt != nil || damage.Reason.IsZero() {
			t.Errorf("%.60q: %+v", text, damage)
		}
	}
}

func TestCutOffStoreKeepsItsWholeRecords(t *testing.T) {
	for name, text := range sound {
		firstRecordEnd := strings.LastIndex(text, "\n")
		for cut := range len(text) {
			damage := Inspect(storeNamed(name), []byte(text[:cut]))
			if damage == nil || cut >= firstRecordEnd && !strings.Contains(string(damage.Rebuilt), private) {
				t.Fatalf("%q: %+v", text[:cut], damage)
			}
			if damage.Lossless && !reflect.DeepEqual(decode(string(damage.Rebuilt)), decode(text)) {
				t.Fatalf("%q is said to lose nothing", text[:cut])
			}
		}
	}
}

func TestVerdictsAndRebuildsEqualTheHarness(t *testing.T) {
	in := lab.Harness(t)
	var files []file
	for _, name := range slices.Sorted(maps.Keys(sound)) {
		r := rand.New(rand.NewSource(1))
		for range *damagedCount {
			files = append(files, file{name, damaged(name, r)})
		}
		for cut := len(sound[name]); cut > 0; cut -= 11 {
			files = append(files, file{name, []byte(sound[name][:cut])})
		}
	}
	edits := slices.Clone(edges)
	for _, c := range repairs {
		edits = append(edits, [3]string{c.store, c.from, c.to})
	}
	for _, edit := range edits {
		files = append(files, file{edit[0], []byte(strings.Replace(sound[edit[0]], edit[1], edit[2], 1))})
	}
	originals := len(files)
	var kept []int
	for _, f := range files {
		if damage := Inspect(storeNamed(f.Name), f.Data); damage != nil && damage.Rebuilt != nil {
			files, kept = append(files, file{f.Name, damage.Rebuilt}), append(kept, damage.Kept)
		}
	}

	opened := 0
	for i, want := range lab.Ask[struct {
		Records int
		Error   string
	}](lab.NewHome(t, in), in, "storage.mjs", files) {
		damage := Inspect(storeNamed(files[i].Name), files[i].Data)
		switch {
		case (damage == nil) != (want.Error == ""):
			t.Errorf("refused = %v; the Harness: %+v\n%s", damage != nil, want, files[i].Data)
		case i >= originals && (want.Error != "" || want.Records != kept[i-originals]):
			t.Errorf("rebuilt with %d records; the Harness: %+v\n%s", kept[i-originals], want, files[i].Data)
		case damage != nil && strings.Contains(fmt.Sprint(damage.Reason), private):
			t.Errorf("the reason quotes the file: %v", damage.Reason)
		case damage == nil && i < originals:
			opened++
		}
	}
	t.Logf("of %d stores the Harness opens %d, and %d more once rebuilt", originals, opened, len(kept))
	if opened < originals/10 || len(kept) < originals/10 {
		t.Error("the generator no longer reaches every outcome")
	}
}

func TestHarnessBootsOnRebuiltStores(t *testing.T) {
	home := lab.NewHome(t, lab.Harness(t))
	cutOff := func(text string) string { return text[:len(text)-40] }
	for name, text := range sound {
		home.Write("storages/"+name+".json", cutOff(text))
	}
	if home.Boot().Up {
		t.Fatal("the Harness starts on stores that are cut off")
	}
	for name, text := range sound {
		home.Write("storages/"+name+".json", string(Inspect(storeNamed(name), []byte(cutOff(text))).Rebuilt))
	}
	if boot := home.Boot(); !boot.Up || !strings.Contains(home.Read("storages/workspace.json"), private) {
		t.Fatalf("after the rebuild:\n%s\n%s", boot.Output, home.Read("storages/workspace.json"))
	}
}
