package scan

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/dotenv"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/yamlfile"
)

const officialProvider = "deepseek-official"

// Value is a setting as the Harness will take it, and where it was written.
type Value struct {
	// Node is nil when nothing sets it.
	Node *yamlfile.Node
	// Parent is the mapping that holds it, in the file Source.
	Parent *yamlfile.Node
	Source harness.YAML
}

func (v Value) place(label finding.Text) finding.Place {
	if v.Node == nil {
		return finding.Place{}
	}
	return finding.Span(v.Source.File.Path, v.Source.File.Data, v.Node.Start, v.Node.End, label)
}

// Setting looks a path up in a section of the settings, unless the Harness discards that, and then in the row of the same name.
func (s Subject) Setting(section string, path ...string) Value {
	lookUp := func(node *yamlfile.Node, source harness.YAML) (found Value) {
		for _, key := range path {
			found = Value{node.Get(key), node, source}
			node = found.Node
		}
		return found
	}
	settings := s.Settings()
	written := settings.Root().Get(section)
	discarded := slices.ContainsFunc(s.Dialect().Sections, func(known harness.Section) bool { return known.Name == section && known.Check(written) != nil })
	if found := lookUp(written, settings); found.Node != nil && !discarded {
		return found
	}
	if config := s.Row(section).Last("config"); config != nil {
		return lookUp(config.Value, config.Layer.YAML)
	}
	return Value{}
}

func checkSections(s Subject) (found findings) {
	settings := s.Settings()
	for _, section := range s.Dialect().Sections {
		if bad := section.Check(settings.Root().Get(section.Name)); bad != nil && s.Uses(section.Row) {
			wanted := map[string]finding.Text{
				"text": finding.Say("text"), "number": finding.Say("a number"), "count": finding.Say("a whole number from 1"),
				"list": finding.Say("a list"), "map": finding.Say("a mapping"),
			}[bad.Wanted]
			if wanted.IsZero() {
				wanted = finding.Say("one of %s", lang.Commas(strings.Split(bad.Wanted, "|")))
			}
			f := s.DiscardedSection(section.Name).At(Value{Node: bad.Value, Source: settings}.place(finding.Say("must be %s", wanted)))
			f.Message = finding.Say("%s must be %s.", strings.TrimSuffix(section.Name+"."+bad.Path, "."), wanted).Then(f.Message)
			found = append(found, f)
		}
	}
	return found
}

// DiscardedSection is the finding for a section of the settings that the Harness ignores.
func (s Subject) DiscardedSection(name string) finding.Finding {
	settings := s.Settings()
	section := settings.Root().Pair(name)
	return finding.New(finding.SectionDiscarded, finding.Say("The Harness ignores all your %s settings", name),
		finding.Say("One invalid value makes it discard the whole section without a word, and use its defaults.")).
		About(name).At(finding.Span(settings.File.Path, settings.File.Data, section.KeyStart, section.KeyEnd, finding.Text{}))
}

// Providers lists the providers that the Harness's own rows offer.
func (s Subject) Providers() (names []string) {
	if s.Uses(harness.SectionDeepSeek) {
		names = append(names, officialProvider)
	}
	if s.Uses(harness.SectionRoutes) {
		for _, routes := range []*yamlfile.Node{s.Setting(harness.SectionRoutes, "providers").Node, s.Row(harness.SectionRoutes).Get("config").Get("providers")} {
			if routes != nil {
				for _, route := range routes.Pairs {
					names = append(names, route.Key)
				}
			}
		}
	}
	return names
}

// CannotConverse words the consequence for a Harness that starts and is of no use.
func (s Subject) CannotConverse(cause finding.Text) finding.Text {
	return finding.Say("Profile %q cannot converse: %s", s.Name, cause)
}

// UnknownProvider is the finding for a default model that no route serves.
func (s Subject) UnknownProvider(name string, offered []string) finding.Finding {
	message := finding.Say("The Harness starts, and every prompt fails.")
	if len(offered) > 0 {
		message = message.Then(finding.Say("It has %s.", finding.List(offered)))
	}
	return finding.New(finding.RouteMissing, s.CannotConverse(finding.Say("nothing offers the provider %q", name)), message).
		About(name).At(s.Setting(harness.SectionModel, "provider").place(finding.Say("unknown provider")))
}

func checkRoute(s Subject) findings {
	provider := s.Setting(harness.SectionModel, "provider").Node.Str()
	switch offered := s.Providers(); {
	case provider == "" || !s.Uses(harness.SectionModel):
		return nil
	case slices.Contains(offered, provider):
		return s.checkKey(provider)
	case s.somePluginMentions(provider) || s.Dialect().Sections == nil:
		return nil // only a boot can tell whether it offers that provider
	case slices.ContainsFunc(s.Rows(), func(row *harness.Row) bool { return !row.Layer.Shipped() && s.State(row) != harness.Off }):
		return findings{s.UnknownProvider(provider, offered).As(finding.Warning).
			Try(finding.Say("If one of your plugins offers it, a boot will show that:"), finding.Doctor(s.Name, "boot"))}
	default:
		return findings{s.UnknownProvider(provider, offered)}
	}
}

func (s Subject) somePluginMentions(word string) bool {
	return slices.ContainsFunc(s.Rows(), func(row *harness.Row) bool {
		if row.Layer.Shipped() || s.State(row) == harness.Off {
			return false
		}
		config, settings := row.Get("config"), s.Settings().Root().Get(row.ID())
		return strings.Contains(row.Name(), word) || config != nil && strings.Contains(yamlfile.Render(config), word) ||
			settings != nil && strings.Contains(yamlfile.Render(settings), word) || bytes.Contains(s.Read(s.Resolve(row.Specifier()).Path).Data, []byte(word))
	})
}

// KeyName is the credential that a provider of the Harness's own needs, or "" if it needs none or that cannot be read.
func (s Subject) KeyName(provider string) string {
	name := s.Setting(harness.SectionRoutes, "providers", provider, "apiKeyEnv").Node
	if provider == officialProvider {
		if name = s.Setting(harness.SectionDeepSeek, "apiKeyEnv").Node; name == nil {
			return "DEEPSEEK_API_KEY"
		}
	}
	return name.Str()
}

// findKey returns a credential's value, which must never leave this file, and the source that wins.
func (s Subject) findKey(name string) (value string, source finding.Text) {
	path := s.Locate(harness.CredentialsPlace)
	file := harness.ParseYAML(s.Read(path), yamlfile.Settings).Root()
	switch stored, exported := cmp.Or(file.Get(name).Str(), file.Get("refs").Get(name).Str()), os.Getenv(name); {
	case stored != "" && (exported == "" || s.Dialect().StoredKeyFirst):
		return stored, finding.Say("%s", path)
	case exported != "":
		return exported, finding.Say("the environment")
	}
	for _, path := range s.Dotenvs() {
		for _, entry := range slices.Backward(dotenv.Parse(s.Read(path).Data)) {
			if entry.Name == name && entry.Value != "" {
				return entry.Value, finding.Say("%s", path)
			}
		}
	}
	return "", finding.Text{}
}

// KeySource names where the Harness finds a credential. It is zero when there is none.
func (s Subject) KeySource(name string) finding.Text {
	_, source := s.findKey(name)
	return source
}

// MissingKey is the finding for a credential that is set nowhere. A key pasted in place of its name is not repeated.
func (s Subject) MissingKey(name string) finding.Finding {
	if !isEnvName(name) || len(name) > 24 && name != strings.ToUpper(name) {
		return finding.New(finding.CredentialMissing, s.CannotConverse(finding.Say("apiKeyEnv holds no variable's name")),
			finding.Say("It must name a credential, such as DEEPSEEK_API_KEY. If it holds the key itself, enter that in the Harness under Settings, Models.")).As(finding.Error)
	}
	return finding.New(finding.CredentialMissing, finding.Say("Profile %q has no API key: %s is not set", s.Name, name),
		finding.Say("The default model needs it. It is not in the environment, the credentials file or a .env file.")).About(name).
		Try(finding.Say("Enter it in the Harness under Settings, Models, or export it in the shell that starts the Harness."), "")
}

func (s Subject) checkKey(provider string) findings {
	name := s.KeyName(provider)
	if credentials := s.Row(harness.CredentialsPlace.Row); name == "" || s.Locate(harness.CredentialsPlace) == "" || credentials == nil || len(checkCredentials(s)) > 0 {
		return nil
	}
	switch value, source := s.findKey(name); {
	case source.IsZero():
		return findings{s.MissingKey(name)}
	case strings.ContainsFunc(strings.TrimSpace(value), func(r rune) bool { return r <= ' ' || r > '~' }) || strings.TrimSpace(value) == "":
		return findings{finding.New(finding.CredentialInvalid, s.CannotConverse(finding.Say("the key in %s cannot be sent", name)),
			finding.Say("Its value, from %s, is blank or has a space or a character outside ASCII. It must be the bare key.", source)).About(name)}
	}
	return nil
}

// Presets lists the agent presets of the installation and of the home.
func (s Subject) Presets() (names []string) {
	for _, root := range []string{filepath.Join(s.Install.Dir, "config", "agent-presets"), s.Home.Path(".agent-presets")} {
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if harness.Exists(filepath.Join(root, entry.Name(), "agent.cordis.yml")) {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

// UnknownPreset is the finding for a default preset with which no session can be created.
func (s Subject) UnknownPreset(name string, usable []string) finding.Finding {
	return finding.New(finding.PresetUnknown, s.CannotConverse(finding.Say("the agent preset %q is missing or broken", name)),
		finding.Say("The Harness starts, and then fails to create any session. It has %s.", finding.List(usable))).
		About(name).At(s.Setting(harness.SectionPresets, "default").place(finding.Say("cannot be used")))
}

func checkPreset(s Subject) findings {
	chosen := s.Setting(harness.SectionPresets, "default")
	if name := chosen.Node.Str(); name != "" && s.Uses(harness.SectionPresets) && s.Dialect().Sections != nil {
		if presets := s.Presets(); len(presets) > 0 && !slices.Contains(presets, name) && !s.somePluginMentions(name) {
			return findings{s.UnknownPreset(name, presets)}
		}
	}
	return nil
}
