package known

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/dotenv"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/yamlfile"
)

// Source is one place in which a plugin looks for a setting.
type Source struct {
	Config, Env  string
	File, Prefix string
	MovedBy      string `yaml:"movedBy"`
	Field        []string
	Dependency   bool
}

// Value is what a setting comes to.
type Value struct {
	// Text is empty when the setting is unset or computed.
	Text string
	// Computed says that it depends on code which only a boot can run.
	Computed bool
	// Origin says where it comes from. Place quotes nothing, as a value may be secret.
	Origin finding.Text
	Place  finding.Place
}

// Value looks a setting up as the plugin does.
func (m Mount) Value(setting Setting) Value {
	for _, source := range setting.From {
		value := m.read(source)
		if value.Text = strings.TrimSpace(value.Text); value.Text != "" || value.Computed {
			return value
		}
	}
	return Value{Text: setting.Default, Origin: finding.Say("the plugin's default")}
}

// InPatch is the text that a patch spells out for a setting, even where another source wins.
func (m Mount) InPatch(setting Setting) Value {
	for _, source := range setting.From {
		if m.Row.Get("config").Get(source.Config).Str() != "" {
			return m.read(source)
		}
	}
	return Value{}
}

func (m Mount) read(source Source) Value {
	switch {
	case source.Config != "":
		return m.fromConfig(source.Config)
	case source.Env != "":
		return m.fromEnv(source.Env)
	case source.Dependency:
		manifest := m.profile.Manifest
		return Value{Text: manifest.Dependencies[m.Package], Origin: finding.Say("the profile's package.json"), Place: finding.InFile(manifest.File.Path)}
	}
	return m.fromFile(source)
}

func (m Mount) fromConfig(key string) Value {
	config := m.Row.Last("config")
	if config == nil {
		return Value{}
	}
	node := config.Value.Get(key)
	if node == nil {
		return Value{Computed: config.Value.Kind == yamlfile.Expr}
	}
	if node.Kind == yamlfile.Expr {
		name, isVariable := strings.CutPrefix(strings.TrimSpace(node.Text), "process.env.")
		if !isVariable || strings.ContainsAny(name, " .?|&+([") {
			return Value{Computed: true}
		}
		return m.fromEnv(name)
	}
	file := config.Layer.File
	return Value{Text: node.Text, Origin: finding.Say("the config of row %q", m.Row.ID()), Place: finding.Position(file.Path, file.Data, node.Start)}
}

// fromEnv follows the Harness, for which a variable that is set, even to nothing, hides the .env files.
func (m Mount) fromEnv(name string) Value {
	value := Value{Origin: finding.Say("the variable %s", name)}
	if text, set := os.LookupEnv(name); set {
		value.Text = text
		return value
	}
	for _, path := range m.profile.Dotenvs() {
		content := m.profile.Read(path).Data
		for _, entry := range slices.Backward(dotenv.Parse(content)) {
			if entry.Name == name {
				value.Text, value.Place = entry.Value, finding.Position(path, content, entry.Start)
				return value
			}
		}
	}
	return value
}

func (m Mount) fromFile(source Source) Value {
	path := strings.TrimSpace(m.fromEnv(source.MovedBy).Text)
	if path == "" {
		path = "~/" + source.File
	}
	if rest, inUserFolder := strings.CutPrefix(path, "~/"); inUserFolder {
		user, _ := os.UserHomeDir() // without one, no file is found
		path = filepath.Join(user, rest)
	}
	switch field := harness.ParsePackage(m.profile.Read(path)).Field(source.Field...); field.(type) {
	case string, float64, bool:
		return Value{Text: fmt.Sprint(source.Prefix, field), Origin: finding.Say("the file %s", filepath.Base(path)), Place: finding.InFile(path)}
	}
	return Value{}
}
