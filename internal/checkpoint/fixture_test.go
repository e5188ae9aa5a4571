package checkpoint

import (
	"os"
	"path/filepath"
	"testing"

	"dsh-doctor/internal/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine is a home with a web profile and no Harness.
type machine struct {
	harness.Setup
	t *testing.T
}

func newMachine(t *testing.T) machine {
	m := machine{harness.Setup{Home: harness.Home(filepath.Join(t.TempDir(), "家"))}, t}
	m.write("profiles/web/package.json", "{}\n")
	return m
}

// write makes a file in the home, and returns its path.
func (m machine) write(rel, text string) string {
	m.t.Helper()
	path := m.Home.Path(rel)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (m machine) create(kind Kind) *Checkpoint {
	m.t.Helper()
	c, err := Create(m.Load("web"), kind)
	must(m.t, err)
	return c
}

// find reads a checkpoint from the disk.
func (m machine) find(id string) *Checkpoint {
	m.t.Helper()
	c, err := Find(m.Home, id)
	must(m.t, err)
	return c
}

// saved is the checkpoint's copy of a file in the home.
func (m machine) saved(c *Checkpoint, rel string) []byte {
	m.t.Helper()
	entry := c.Entry(m.Home.Path(rel))
	if entry == nil {
		m.t.Fatalf("the checkpoint has no entry for %s", rel)
	}
	data, err := c.Read(*entry)
	must(m.t, err)
	return data
}

func ids(list []*Checkpoint) (all []string) {
	for _, c := range list {
		all = append(all, c.ID)
	}
	return all
}
