// Package checkpoint keeps private, byte-exact snapshots of a profile's files, and the
// journal of a repair in progress. It writes only below $DSH_HOME/doctor.
package checkpoint

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/harness"
)

// FormatVersion marks all that the Doctor stores. The original tool's checkpoints have none.
const FormatVersion = 1

const indexName = "checkpoint.json"

// Kind says why a checkpoint was made.
type Kind string

// Only a boot of the very same files makes a checkpoint Healthy.
const (
	Healthy   Kind = "healthy"
	PreRepair Kind = "pre-repair"
	Manual    Kind = "manual"
)

// Checkpoint is the content of checkpoint.json.
type Checkpoint struct {
	FormatVersion int     `json:"formatVersion,omitempty"`
	ID            string  `json:"id"`
	Profile       string  `json:"profile"`
	Kind          Kind    `json:"kind"`
	CreatedAt     string  `json:"createdAt"`
	Valid         bool    `json:"valid"`
	Files         []Entry `json:"files"`
	DshVersion    string  `json:"dshVersion,omitempty"`
	// Packages maps each dependency to the version that was installed. It is nil in the original tool's checkpoints.
	Packages map[string]string `json:"packages,omitzero"`
	// SessionsRoot is the profile's sessions folder, if that lies outside the home.
	SessionsRoot string `json:"sessionsRoot,omitempty"`
	// Pinned marks a checkpoint that holds something which a repair took away.
	Pinned bool `json:"pinned,omitempty"`

	home harness.Home
	// index is checkpoint.json as it was read, if it was.
	index []byte
	// garbled says that it does not parse.
	garbled bool
}

// Timestamp is the time format of all that the Doctor stores and prints as JSON.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Hash is the SHA-256 of data, in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Create saves the profile's config files, as p reads them.
func Create(p *harness.Profile, kind Kind) (*Checkpoint, error) {
	now := time.Now()
	c := &Checkpoint{
		FormatVersion: FormatVersion, ID: newID(p, now), Profile: p.Name, Kind: kind, CreatedAt: Timestamp(now),
		Valid: kind == Healthy, Packages: InstalledVersions(p), home: p.Home,
	}
	if root := p.Locate(harness.SessionsPlace); root != "" {
		if _, inside := harness.Within(string(p.Home), root); !inside {
			c.SessionsRoot = root
		}
	}
	if p.Install != nil {
		c.DshVersion = p.Install.Version
	}
	if err := errors.Join(failpoint.At("checkpoint.create"), disk.MkdirPrivate(p.Home.DoctorDir())); err != nil {
		return nil, err
	}
	for _, path := range ConfigFiles(p) {
		// A file that cannot be read cannot be saved; a repair that wants to change it adds it again, and fails.
		if file := p.Read(path); file.Err == nil || file.Missing() {
			if err := c.addContent(file); err != nil {
				return nil, errors.Join(err, c.Remove())
			}
		}
	}
	if err := c.Save(); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// newID sorts after the profile's other ids, even when the clock has been set back.
func newID(p *harness.Profile, now time.Time) string {
	for newest := range newestFirst(p.Home, p.Name) {
		var year, month, day, hour, minute, second, milli int
		if _, err := fmt.Sscanf(newest.ID, "%d-%d-%dT%d-%d-%d-%dZ", &year, &month, &day, &hour, &minute, &second, &milli); err == nil {
			if next := time.Date(year, time.Month(month), day, hour, minute, second, (milli+1)*1e6, time.UTC); next.After(now) {
				now = next
			}
			break
		}
	}
	var suffix [4]byte
	_, _ = rand.Read(suffix[:]) // documented never to fail
	return strings.NewReplacer(":", "-", ".", "-").Replace(Timestamp(now)) + "-" + hex.EncodeToString(suffix[:])
}

// Short is the part of an id that people type.
func Short(id string) string { return id[strings.LastIndex(id, "-")+1:] }

// ShortID is Short of the checkpoint's id.
func (c *Checkpoint) ShortID() string { return Short(c.ID) }

// IsHealthy reports whether a boot proved these files.
func (c *Checkpoint) IsHealthy() bool { return c.Kind == Healthy && c.Valid }

func (c *Checkpoint) dir() string { return c.home.DoctorDir("checkpoints", c.Profile, c.ID) }

// Save writes the index, which makes the checkpoint, and all that was added to it, exist.
func (c *Checkpoint) Save() error {
	if err := failpoint.At("checkpoint.index"); err != nil {
		return err
	}
	return writeSealed(filepath.Join(c.dir(), indexName), c)
}

// Remove deletes the checkpoint, the index first so that no half of one is ever listed.
func (c *Checkpoint) Remove() error {
	if err := failpoint.At("checkpoint.remove"); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(c.dir(), indexName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.RemoveTree(c.dir())
}

// WriteJSON stores a value durably and privately.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return disk.Write(path, append(data, '\n'), 0o600)
}
