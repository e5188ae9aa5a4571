package rpc

import (
	"context"
	"errors"
	"slices"
)

// Conversation is what a Harness says about all that a prompt needs. Asking writes nothing and reaches no model.
type Conversation struct {
	// Provider is the default one, or empty if the Harness does not say.
	Provider string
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

type route struct {
	Provider, SettingsNs string
	SettingsPath         []string
	Active               bool
}

// pick is a method under the name that this Harness has for it.
func (c Client) pick(dotted, slashed string) string {
	if c.Slashes {
		return slashed
	}
	return dotted
}

func (c Client) routes(ctx context.Context) ([]route, error) {
	if !c.Slashes {
		var reply struct{ Providers []route }
		err := c.Call(ctx, "llm.providers", nil, &reply)
		return reply.Providers, err
	}
	var active []struct{ ID string }
	var configurable []route
	err := errors.Join(c.Call(ctx, "llm/listProviders", nil, &active), c.Call(ctx, "llm/listConfigurableProviders", nil, &configurable))
	routes := make([]route, len(active))
	for i, provider := range active {
		if j := slices.IndexFunc(configurable, func(r route) bool { return r.Provider == provider.ID }); j >= 0 {
			routes[i] = configurable[j]
		}
		routes[i].Provider, routes[i].Active = provider.ID, true
	}
	return routes, err
}

// Conversation follows the default model to its provider, and that to its credential.
func (c Client) Conversation(ctx context.Context) (*Conversation, error) {
	var facts Conversation
	var settings struct {
		Namespaces []struct {
			Ns    string
			Value map[string]any
		}
	}
	routes, err := c.routes(ctx)
	if err = errors.Join(err, c.Call(ctx, c.pick("settings.describe", "settings/describe"), nil, &settings)); err != nil {
		return nil, err
	}
	sections := map[string]map[string]any{}
	for _, section := range settings.Namespaces {
		facts.Sections, sections[section.Ns] = append(facts.Sections, section.Ns), section.Value
	}
	// The later replacement for host.describe may call the provider, so there the settings must do.
	facts.Provider, _ = sections["agent-default-model"]["provider"].(string)
	if !c.Slashes {
		var host struct{ Provider string }
		if err := c.Call(ctx, "host.describe", nil, &host); err != nil {
			return nil, err
		}
		facts.Provider = host.Provider
	}
	for _, route := range routes {
		if !route.Active {
			continue
		}
		if facts.Providers = append(facts.Providers, route.Provider); route.Provider == facts.Provider {
			var value any = sections[route.SettingsNs]
			for _, key := range append(route.SettingsPath, "apiKeyEnv") {
				parent, _ := value.(map[string]any)
				value = parent[key]
			}
			facts.KeyName, _ = value.(string)
		}
	}

	var described map[string]any
	if facts.KeyName != "" && c.Call(ctx, c.pick("credentials.describe", "credentials/describe"), map[string]any{"refs": []string{facts.KeyName}}, &described) == nil {
		if !c.Slashes {
			described, _ = described["credentials"].(map[string]any)
		}
		key, _ := described[facts.KeyName].(map[string]any)
		facts.KeyMissing = key["configured"] == false
	}
	var list struct {
		Presets []struct {
			ID        string
			IsDefault bool
			Broken    any
		}
	}
	_ = c.Call(ctx, c.pick("agentPreset.list", "agentPresets/list"), nil, &list) // a profile may have no presets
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
