package rpc

import "context"

// Conversation is what a Harness says about all that a prompt needs. Asking writes nothing and reaches no model.
type Conversation struct {
	Provider, Model string
	// Providers are those that are active.
	Providers []string
	// KeyName is the credential that the provider needs, if it names one.
	KeyName    string
	KeyMissing bool
	// Sections are the parts of the settings that the Harness took.
	Sections []string
	// Preset is the default preset if the Harness has it, and Presets are those that work. Both are empty without presets.
	Preset  string
	Presets []string
}

// Conversation follows the default model to its provider, and that to its credential.
func (c Client) Conversation(ctx context.Context) (*Conversation, error) {
	var facts Conversation
	var host struct{ Provider, Model string }
	var routes struct {
		Providers []struct {
			Provider, SettingsNs string
			SettingsPath         []string
			Active               bool
		}
	}
	var settings struct {
		Namespaces []struct {
			Ns    string
			Value any
		}
	}
	for method, value := range map[string]any{"host.describe": &host, "llm.providers": &routes, "settings.describe": &settings} {
		if err := c.Call(ctx, method, nil, value); err != nil {
			return nil, err
		}
	}
	facts.Provider, facts.Model = host.Provider, host.Model
	sections := map[string]any{}
	for _, section := range settings.Namespaces {
		facts.Sections, sections[section.Ns] = append(facts.Sections, section.Ns), section.Value
	}
	for _, route := range routes.Providers {
		if !route.Active {
			continue
		}
		if facts.Providers = append(facts.Providers, route.Provider); route.Provider == host.Provider {
			value := sections[route.SettingsNs]
			for _, key := range append(route.SettingsPath, "apiKeyEnv") {
				parent, _ := value.(map[string]any)
				value = parent[key]
			}
			facts.KeyName, _ = value.(string)
		}
	}

	var described struct {
		Credentials map[string]struct{ Configured bool }
	}
	if facts.KeyName != "" && c.Call(ctx, "credentials.describe", map[string]any{"refs": []string{facts.KeyName}}, &described) == nil {
		facts.KeyMissing = !described.Credentials[facts.KeyName].Configured
	}
	var list struct {
		Presets []struct {
			ID        string
			IsDefault bool
			Broken    any
		}
	}
	_ = c.Call(ctx, "agentPreset.list", nil, &list) // a profile may have no presets
	for _, preset := range list.Presets {
		if preset.IsDefault {
			facts.Preset = preset.ID
		}
		if preset.Broken == nil {
			facts.Presets = append(facts.Presets, preset.ID)
		}
	}
	return &facts, nil
}
