// Package known holds what the Doctor knows about particular plugins, and finds their settings in a profile.
// The facts and their vocabulary are in plugins.yaml.
package known

import (
	_ "embed" // for plugins.yaml
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"dsh-doctor/internal/harness"
)

//go:embed plugins.yaml
var data string

// Plugin is one entry of plugins.yaml.
type Plugin struct {
	Name, Package, Row string
	FormerNames        []string `yaml:"formerNames"`
	Harness, Node      string
	Settings           []Setting
	Server             *Server
}

// Setting is a value that a plugin reads.
type Setting struct {
	Name, Default string
	From          []Source
	Secret        bool
	Rules         []Rule
}

var plugins = sync.OnceValue(func() (all []Plugin) {
	decoder := yaml.NewDecoder(strings.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&all); err != nil {
		panic(err) // the file is part of the program, and a test reads it
	}
	return all
})

// find looks for the bare name first, which spares most scans the parsing.
func find(name string, fits func(Plugin) bool) *Plugin {
	if name == "" || !strings.Contains(data, name) {
		return nil
	}
	if i := slices.IndexFunc(plugins(), fits); i >= 0 {
		return &plugins()[i]
	}
	return nil
}

// Formerly returns the plugin that was once installed under name, or nil.
func Formerly(name string) *Plugin {
	return find(name, func(p Plugin) bool { return slices.Contains(p.FormerNames, name) })
}

// Mount is a known plugin as one profile loads it.
type Mount struct {
	*Plugin
	Row     *harness.Row
	profile *harness.Profile
}

// Mounts lists the known plugins that a profile may load.
func Mounts(profile *harness.Profile) (mounts []Mount) {
	for _, row := range profile.Rows() {
		if row.Layer.Shipped() {
			continue
		}
		plugin := find(row.ID(), func(p Plugin) bool { return p.Row == row.ID() })
		if plugin == nil {
			plugin = find(row.Name(), func(p Plugin) bool { return p.Package == row.Name() && profile.Row(p.Row) == nil })
		}
		if plugin != nil && profile.State(row) != harness.Off {
			mounts = append(mounts, Mount{plugin, row, profile})
		}
	}
	return mounts
}
