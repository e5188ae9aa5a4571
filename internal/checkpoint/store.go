package checkpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

// Kept is how many checkpoints a profile keeps, besides those that must never go.
const Kept = 10

// newestFirst yields a profile's checkpoints. Of one whose index does not parse, only the name is known.
func newestFirst(home harness.Home, profile string) iter.Seq[*Checkpoint] {
	return func(yield func(*Checkpoint) bool) {
		entries, _ := os.ReadDir(home.DoctorDir("checkpoints", profile))
		for _, entry := range slices.Backward(entries) {
			data, err := disk.Read(home.DoctorDir("checkpoints", profile, entry.Name(), indexName), harness.MaxConfigBytes)
			c := &Checkpoint{home: home, index: data}
			if err == nil && json.Unmarshal(data, c) != nil {
				c = &Checkpoint{ID: entry.Name(), Profile: profile, Kind: Manual, Files: []Entry{}, home: home, index: data, garbled: true}
			}
			if err == nil && c.ID == entry.Name() && c.Profile == profile && !yield(c) {
				return
			}
		}
	}
}

// List returns the checkpoints of a profile, or of all when profile is empty, newest first.
func List(home harness.Home, profile string) []*Checkpoint {
	list := []*Checkpoint{}
	profiles, _ := os.ReadDir(home.DoctorDir("checkpoints"))
	for _, entry := range profiles {
		if name := entry.Name(); harness.CheckProfileName(name) == nil && (profile == "" || profile == name) {
			list = slices.AppendSeq(list, newestFirst(home, name))
		}
	}
	slices.SortStableFunc(list, func(a, b *Checkpoint) int { return strings.Compare(b.ID, a.ID) })
	return list
}

// Find returns the one checkpoint whose id, or short id, starts with prefix.
func Find(home harness.Home, prefix string) (*Checkpoint, error) {
	matches := slices.DeleteFunc(List(home, ""), func(c *Checkpoint) bool {
		return prefix == "" || !strings.HasPrefix(c.ID, prefix) && !strings.HasPrefix(c.ShortID(), prefix)
	})
	switch len(matches) {
	case 0:
		return nil, lang.Errorf("no checkpoint has the id %q; `dsh-doctor checkpoint list` shows them all", prefix)
	case 1:
		return matches[0], nil
	}
	return nil, lang.Errorf("%d checkpoints start with %q; give more of the id", len(matches), prefix)
}

// NewestHealthy returns the last checkpoint that a boot proved and that is still whole, or nil.
func NewestHealthy(home harness.Home, profile string) *Checkpoint {
	for c := range newestFirst(home, profile) {
		if c.IsHealthy() && c.Verify() == nil {
			return c
		}
	}
	return nil
}

// Prune keeps a profile's checkpoints to Kept. A repeat of a newer one goes first, then the oldest.
// The newest healthy one stays, and so does a pinned one unless a newer one repeats it.
// The caller holds the lock, and no transaction is open.
func Prune(home harness.Home, profile string) error {
	all, healthy := slices.Collect(newestFirst(home, profile)), NewestHealthy(home, profile)
	all = slices.DeleteFunc(all, func(c *Checkpoint) bool { return c.garbled }) // it may have been pinned
	var repeats, others []*Checkpoint
	newer := map[string]*Checkpoint{}
	for i, c := range all {
		content := c.contentKey()
		switch {
		case i == 0 || healthy != nil && c.ID == healthy.ID || c.FormatVersion > FormatVersion || sealIsBroken(c.index):
		case len(all) > Kept && newer[content] != nil && newer[content].Verify() == nil:
			repeats = append(repeats, c)
		case !c.Pinned && i >= Kept/2:
			others = append(others, c)
		}
		newer[content] = cmp.Or(newer[content], c)
	}
	expendable := slices.Concat(others, repeats)
	surplus := min(max(len(all)-Kept, 0), len(expendable))
	var errs []error
	for _, c := range expendable[len(expendable)-surplus:] {
		errs = append(errs, c.Remove())
	}
	removeUnfinished(home.DoctorDir("checkpoints", profile))
	return errors.Join(errs...)
}

func (c *Checkpoint) contentKey() string {
	key := fmt.Sprint(c.Kind, c.Pinned, c.Packages)
	for _, e := range c.Files {
		key += fmt.Sprint(e.RelativePath, e.SHA256, e.Mode)
	}
	return key
}

// Tidy deletes what a Doctor that was killed left half saved or half removed. The caller holds the lock.
func Tidy(home harness.Home) {
	disk.RemoveTemps(JournalPath(home))
	profiles, _ := os.ReadDir(home.DoctorDir("checkpoints"))
	for _, profile := range profiles {
		removeUnfinished(home.DoctorDir("checkpoints", profile.Name()))
	}
	for _, c := range List(home, "") {
		_ = filepath.WalkDir(c.dir(), func(path string, entry fs.DirEntry, err error) error {
			if path == filepath.Join(c.dir(), "trees") {
				return fs.SkipDir
			}
			if err == nil && entry.IsDir() {
				disk.RemoveTemps(filepath.Join(path, indexName))
			}
			return nil
		})
	}
}

// removeUnfinished deletes the checkpoints that have no index. One that cannot go must not fail every later command.
func removeUnfinished(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Lstat(filepath.Join(path, indexName)); entry.IsDir() && errors.Is(err, os.ErrNotExist) {
			_ = os.RemoveAll(path)
		}
	}
}
