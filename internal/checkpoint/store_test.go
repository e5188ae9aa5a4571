package checkpoint

import (
	"fmt"
	"math/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
)

// plant stores a checkpoint with no files under a chosen id. Equal content makes repeats.
func (m machine) plant(profile, id string, kind Kind, pinned bool, content int) *Checkpoint {
	c := &Checkpoint{
		FormatVersion: FormatVersion, ID: id, Profile: profile, Kind: kind, Valid: kind == Healthy, Pinned: pinned,
		Packages: map[string]string{"notes": fmt.Sprint(content)}, home: m.Home,
	}
	must(m.t, c.Save())
	return c
}

func idAt(second int) string { return fmt.Sprintf("2026-09-01T10-00-%02d-000Z-%08x", second, second) }

func TestPruneKeepsTheNewestTen(t *testing.T) {
	m := newMachine(t)
	other := m.plant("other", idAt(59), Manual, false, 0)
	for i := range 14 {
		m.plant("web", idAt(i), Manual, false, i)
	}
	all := ids(List(m.Home, "web"))
	unfinished := m.write("doctor/checkpoints/web/"+idAt(20)+"/files/home/settings.yaml", "")
	unreadable := m.write("doctor/checkpoints/web/"+idAt(21)+"/checkpoint.json", "{")
	must(t, Prune(m.Home, "web"))
	if got := ids(List(m.Home, "")); !slices.Equal(got, append([]string{other.ID, idAt(21)}, all[:Kept]...)) {
		t.Errorf("kept %v", got)
	}
	if harness.Exists(unfinished) || !harness.Exists(unreadable) {
		t.Error("half a checkpoint stayed, or one with a damaged index went")
	}
	if found, err := Find(m.Home, idAt(21)); err != nil || found.Verify() == nil {
		t.Errorf("a damaged index goes unnoticed: %v", err)
	}
}

func TestPruneNeverTakesWhatMustStay(t *testing.T) {
	for seed := range 8 {
		m, r := newMachine(t), rand.New(rand.NewSource(int64(seed)))
		var healthy string
		pinned := map[string]bool{}
		for i := range 30 {
			kind := []Kind{PreRepair, Manual}[r.Intn(2)]
			if i == 0 || r.Intn(15) == 0 {
				kind, healthy = Healthy, idAt(i)
			}
			c := m.plant("web", idAt(i), kind, kind == PreRepair && r.Intn(8) < seed, r.Intn(20))
			if c.Pinned {
				pinned[c.Packages["notes"]] = true
			}
			before := len(List(m.Home, "web"))
			must(t, Prune(m.Home, "web"))

			left, stillPinned, ordinary := List(m.Home, "web"), map[string]bool{}, 0
			for _, c := range left {
				if c.Pinned {
					stillPinned[c.Packages["notes"]] = true
				} else if c.ID != healthy {
					ordinary++
				}
			}
			if left[0].ID != c.ID || !slices.Contains(ids(left), healthy) || len(stillPinned) != len(pinned) ||
				len(left) < min(before, Kept) || len(left) > Kept && ordinary > Kept/2 {
				t.Fatalf("seed %d, step %d: %d of %d pinned contents, %d ordinary, in %v", seed, i, len(stillPinned), len(pinned), ordinary, ids(left))
			}
		}
	}
}

func TestPruneSparesAPinnedOneWhoseRepeatIsDamaged(t *testing.T) {
	m := newMachine(t)
	var twins []*Checkpoint
	for range 2 {
		c := m.create(PreRepair)
		c.Pinned = true
		must(t, c.Save())
		twins = append(twins, c)
	}
	must(t, os.Remove(twins[1].Stored(twins[1].Files[0])))
	for i := range Kept {
		m.plant("web", idAt(i), Manual, false, i)
	}
	must(t, Prune(m.Home, "web"))
	must(t, m.find(twins[0].ID).Verify())
}

func TestTheLastMadeIsTheNewestWhateverTheClockSays(t *testing.T) {
	m := newMachine(t)
	made := []string{m.plant("web", "2999-01-01T00-00-00-000Z-ffffffff", Healthy, false, 0).ID}
	for range 3 {
		made = slices.Insert(made, 0, m.create(Healthy).ID)
	}
	if got := ids(List(m.Home, "web")); !slices.Equal(got, made) || NewestHealthy(m.Home, "web").ID != made[0] {
		t.Errorf("listed %v, made %v", got, made)
	}
}

func TestFindTakesAUniquePrefix(t *testing.T) {
	m := newMachine(t)
	a := m.plant("web", "2026-09-01T10-00-00-000Z-abc12345", Manual, false, 0)
	b := m.plant("工作", "2026-10-01T10-00-00-000Z-abd12345", Manual, false, 0)
	for prefix, want := range map[string]*Checkpoint{a.ID: a, "abc": a, "abd12345": b, "2026-1": b} {
		if got := m.find(prefix); got.ID != want.ID || got.Profile != want.Profile {
			t.Errorf("%s finds %s", prefix, got.ID)
		}
	}
	for prefix, want := range map[string]string{"ab": "2 checkpoints", "2026": "2 checkpoints", "": "no checkpoint", "12345": "no checkpoint", "../web": "no checkpoint"} {
		if _, err := Find(m.Home, prefix); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", prefix, err)
		}
	}
}
