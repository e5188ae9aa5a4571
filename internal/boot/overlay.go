package boot

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/yamlfile"
)

// harmless returns the patch entries and arguments that keep a trial from opening a browser, taking the
// user's port, running a task or writing real data. They replace only valid values, so a fault in the user's config still shows.
func (s *shadow) harmless(port int) (overlay []any, args []string) {
	p := s.real
	configs := map[string]map[string]any{}
	for _, row := range p.Rows() {
		if config, isMap := row.Get("config").Value().(map[string]any); overridden(row) && isMap && row.ID() != "" && p.Row(row.ID()) == row && s.rehome(config) {
			configs[row.ID()] = config
		}
	}
	reconfigure := func(id string, changes map[string]any) {
		if len(changes) == 0 {
			return
		}
		if configs[id] == nil {
			configs[id] = map[string]any{}
			config, _ := p.Row(id).Get("config").Value().(map[string]any)
			maps.Copy(configs[id], config)
		}
		maps.Copy(configs[id], changes)
	}

	server, changes := p.Row(harness.RowWebServer).Get("config"), map[string]any{}
	if given := server.Get("port"); given != nil && (isPort(given) || given.Kind == yamlfile.Expr && !strings.Contains(given.Text, "webStartup.port")) {
		changes["port"] = port
	}
	if server.Get("host").Str() == "0.0.0.0" && !p.Dialect().RefusesWildcardHost {
		changes["host"] = "127.0.0.1"
	}
	reconfigure(harness.RowWebServer, changes)
	if runtime := p.Row(harness.RowWebRuntime); runtime != nil && overridden(runtime) {
		if given := runtime.Get("config").Get("openBrowser"); given == nil || given.Kind != yamlfile.String {
			reconfigure(harness.RowWebRuntime, map[string]any{"openBrowser": false, "printUrl": true})
		}
	}
	for _, place := range dataPlaces {
		config := p.Row(place.Row).Get("config")
		if given := config.Get(place.Key); (place != harness.SettingsPlace || p.Dialect().ReadsSettingsFile) && overridden(p.Row(place.Row)) && (given.Str() != "" || given != nil && given.Kind == yamlfile.Expr || config.Get("dshHome") != nil) {
			reconfigure(place.Row, map[string]any{place.Key: s.placeOf(place)})
		}
	}
	for id, config := range configs {
		overlay = append(overlay, map[string]any{"id": id, "config": config})
	}
	for _, row := range p.Rows() {
		if isRunner(p, row) {
			overlay = append(overlay, switchOff(row.ID()))
		}
	}

	switch {
	case p.Uses(harness.RowWebStartup):
		if args = []string{"--port", strconv.Itoa(port)}; p.Dialect().NoOpenFlag {
			args = append(args, "--no-open")
		}
	case p.Uses(harness.RowHeadlessStart):
		args = []string{"trial boot"}
	}
	return overlay, args
}

// rehome points the paths in a config that lie in the real home at the shadow, and reports whether there were any.
func (s *shadow) rehome(value any) (changed bool) {
	replace := func(member any, set func(any)) {
		if path, isText := member.(string); isText && s.twin(path) != "" {
			set(s.twin(path))
			changed = true
		} else if s.rehome(member) {
			changed = true
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			replace(member, func(twin any) { value[key] = twin })
		}
	case []any:
		for i, member := range value {
			replace(member, func(twin any) { value[i] = twin })
		}
	}
	return changed
}

func switchOff(id string) any { return map[string]any{"id": id, "disabled": true} }

func overridden(row *harness.Row) bool {
	config := row.Last("config")
	return config != nil && !config.Layer.Shipped()
}

func isPort(n *yamlfile.Node) bool {
	_, err := strconv.ParseUint(n.Text, 10, 16)
	return n.Kind == yamlfile.Number && err == nil
}

// isRunner finds the row that would carry out a task. Outside the web profile, its id ends in "runner" by convention.
func isRunner(p *harness.Profile, row *harness.Row) bool {
	return slices.Contains([]string{harness.RowHeadlessRunner, harness.RowACPServer, harness.RowSDKServer}, row.ID()) || row.ID() != "" && row.Name() == harness.HeadlessBundle ||
		hasOwnFrontEnd(p) && !row.Layer.Shipped() && strings.HasSuffix(row.ID(), "runner")
}

// hasOwnFrontEnd reports whether a plugin, not the Harness, decides what this profile does once it has started.
func hasOwnFrontEnd(p *harness.Profile) bool {
	return p.Row(harness.RowWebServer) == nil && p.Row(harness.RowHeadlessRunner) == nil
}
