package harness

import (
	"math"
	"slices"
	"strings"

	"dsh-doctor/internal/yamlfile"
)

// Section is a part of the settings file that a shipped row reads.
type Section struct {
	Name, Row string
	// Rules are words of the form path:type. A * in a path stands for every key or item; a type is
	// text, number, count (a whole number from 1), list, map, or choices joined by |.
	Rules string
}

// Sections that the Doctor reads for itself.
const (
	SectionModel    = "agent-default-model"
	SectionDeepSeek = "llm-deepseek"
	SectionRoutes   = "llm-pi-ai"
	SectionPresets  = "agent-presets"
)

var testedSections = []Section{
	{SectionModel, SectionModel, "provider:text model:text reasoningEffort:text"},
	{SectionDeepSeek, SectionDeepSeek, "apiKeyEnv:text baseURL:text thinking:enabled|disabled reasoningEffort:off|low|high|max maxTokens:count" +
		" defaultContextWindow:count streamIdleTimeoutMs:number maxRequestImageBytes:count retryPolicy:map" +
		" models:list models.*:map models.*.id:text models.*.contextWindow:count models.*.maxTokens:count"},
	{SectionRoutes, SectionRoutes, "providers:map providers.*:map providers.*.apiKeyEnv:text providers.*.baseURL:text providers.*.displayName:text" +
		" providers.*.api:openai-completions|openai-responses|anthropic-messages providers.*.defaultContextWindow:count providers.*.defaultMaxTokens:count" +
		" providers.*.headers:map providers.*.headers.*:text providers.*.models:list providers.*.models.*:map providers.*.models.*.id:text"},
	{SectionPresets, SectionPresets, "default:text"},
	{"web-search-deepseek", "web-search-deepseek", "apiKey:text apiKeyEnv:text baseURL:text model:text apiVersion:text maxTokens:count maxUses:count"},
	{RowAgentLoop, RowAgentLoop, "maxParallelToolCalls:count"},
	{"permission", "permission", "defaultPreset:text"},
	{"shell", "shell-env", "cwd:text timeoutMs:number maxTimeoutMs:number maxOutputBytes:number maxSpillBytes:number graceMs:number"},
	{"ui-theme", "ui-theme", "preference:light|dark|system"},
	{"locale", "locale", "preference:zh|en"},
	{"ui-conversation", "ui-conversation", "busyEnter:queue|steer"},
}

// Violation is a value for which the Harness discards a whole section.
type Violation struct {
	// Path is empty when the section itself is no mapping.
	Path, Wanted string
	Value        *yamlfile.Node
}

// Check returns the first value in a section that breaks a rule, or nil.
func (s Section) Check(section *yamlfile.Node) *Violation {
	if v := violation(section, "", nil, "map"); v != nil {
		return v
	}
	for rule := range strings.FieldsSeq(s.Rules) {
		path, wanted, _ := strings.Cut(rule, ":")
		if v := violation(section, "", strings.Split(path, "."), wanted); v != nil {
			return v
		}
	}
	return nil
}

func violation(node *yamlfile.Node, at string, steps []string, wanted string) *Violation {
	switch {
	case node == nil || node.Kind == yamlfile.Null:
		return nil
	case len(steps) == 0 && hasType(node, wanted):
		return nil
	case len(steps) == 0:
		return &Violation{strings.TrimPrefix(at, "."), wanted, node}
	}
	for _, pair := range node.Pairs {
		if steps[0] == "*" || steps[0] == pair.Key {
			if v := violation(pair.Value, at+"."+pair.Key, steps[1:], wanted); v != nil {
				return v
			}
		}
	}
	for _, item := range node.Items {
		if v := violation(item, at, steps[1:], wanted); v != nil && steps[0] == "*" {
			return v
		}
	}
	return nil
}

func hasType(node *yamlfile.Node, wanted string) bool {
	switch wanted {
	case "text":
		return node.Kind == yamlfile.String
	case "number":
		return node.Kind == yamlfile.Number
	case "count":
		number, _ := node.Value().(float64)
		return number >= 1 && number == math.Trunc(number)
	case "list":
		return node.Kind == yamlfile.List
	case "map":
		return node.Kind == yamlfile.Map
	}
	return slices.Contains(strings.Split(wanted, "|"), node.Str())
}
