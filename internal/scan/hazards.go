package scan

import (
	"maps"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
	"dsh-doctor/internal/yamlfile"
)

// DroppedKeys lists the keys of one config that a later one, which replaces it whole, does not repeat.
func DroppedKeys(earlier, later *yamlfile.Node) (keys []string) {
	kept := make(map[string]bool, len(later.Pairs))
	for _, pair := range later.Pairs {
		kept[pair.Key] = true
	}
	for _, pair := range earlier.Pairs {
		if later.Kind != yamlfile.Expr && !kept[pair.Key] {
			keys = append(keys, pair.Key)
		}
	}
	return keys
}

func checkDroppedKeys(s Subject) (found findings) {
	for _, row := range untilFull(&found, s.Rows()) {
		last := row.Last("config")
		if last == nil || last.Layer.Bundle != nil || s.State(row) == harness.Off {
			continue
		}
		history := row.History("config")
		var dropped, owners []string
		for i, earlier := range history[:len(history)-1] {
			// What one bundle dropped of another's is not the user's doing.
			if keys := DroppedKeys(earlier.Value, last.Value); keys != nil && history[i+1].Layer.Bundle == nil {
				dropped, owners = append(dropped, keys...), append(owners, earlier.Layer.Owner())
			}
		}
		if slices.Sort(dropped); dropped != nil {
			dropped = slices.Compact(dropped)
			found = append(found, finding.New(finding.KeysDropped, finding.Say("Your override of row %q silently drops %s", row.ID(), finding.List(dropped)),
				finding.Say("config is replaced whole, not merged, so what %s set there is gone. Repeat each key that you want kept.", finding.List(slices.Compact(owners)))).
				Blaming("", row.ID()).About(dropped...).
				At(finding.Span(last.Layer.File.Path, last.Layer.File.Data, last.KeyStart, last.KeyEnd, finding.Say("lacks %s", finding.List(dropped)))).
				Try(finding.Say("See what each layer set:"), finding.Doctor(s.Name, "explain", row.ID())))
		}
	}
	return found
}

// walk visits every value below a node, with the nearest key above it.
func walk(node *yamlfile.Node, key string, visit func(key string, value *yamlfile.Node)) {
	visit(key, node)
	for _, item := range node.Items {
		walk(item, key, visit)
	}
	for _, pair := range node.Pairs {
		walk(pair.Value, pair.Key, visit)
	}
}

func checkPatchValues(s Subject) (found findings) {
	for _, layer := range s.Layers {
		if layer.Bundle != nil || layer.Root() == nil {
			continue
		}
		var secretKeys []string
		var first *yamlfile.Node
		seen := map[string]bool{}
		walk(layer.Root(), "", func(key string, value *yamlfile.Node) {
			if value.Kind == yamlfile.String && !seen[key] && redact.IsSecret(key, value.Text) {
				seen[key] = true
				if secretKeys = append(secretKeys, key); first == nil {
					first = value
				}
			}
			// This is what the Harness's parser makes of `!!js a ? b : c`.
			if value.Get("[object Object]") != nil && len(found) < maxFindings {
				found = append(found, finding.New(finding.ExpressionSplit, finding.Say("The expression for %s is never run", key),
					finding.Say("YAML splits it at the colon and makes a mapping of it, which counts as true. Write it as !!js \"a ? b : c\".")).
					About(key).At(NodeAt(layer, value, finding.Say("needs quotes"))))
			}
		})
		if first == nil {
			continue
		}
		f := finding.New(finding.SecretInPatch, finding.Say("A secret could leak: a patch spells out %s", finding.List(secretKeys)),
			finding.Say("dsh --dump-config prints it, and that output often ends up in bug reports.")).About(secretKeys...).At(NodeAt(layer, first, finding.Text{})).
			Try(finding.Say("Put it in the environment or the home's .env, and write !!js process.env.NAME here."), "")
		if !s.Dialect().ReadsSettingsFile {
			f = f.As(finding.Info) // the Harness's own settings page writes secrets there
		}
		found = append(found, f)
	}
	return found
}

// Plugins maps the name of each package that the user added, and that will load, to that package.
func (s Subject) Plugins() map[string]*harness.Package {
	plugins := map[string]*harness.Package{}
	for _, row := range s.Rows() {
		if row.Layer.Shipped() || s.State(row) == harness.Off {
			continue
		}
		if bundle := row.Layer.Bundle; bundle != nil {
			plugins[bundle.Name] = bundle.Package
		}
		if name := harness.PackageNameOf(row.Name()); name != "" && s.Local(name) != nil {
			plugins[name] = s.Local(name)
		}
	}
	return plugins
}

func checkRanges(s Subject) (found findings) {
	plugins := s.Plugins()
	for _, name := range slices.Sorted(maps.Keys(plugins)) {
		pkg, peers := plugins[name], plugins[name].Section("peerDependencies")
		update := func(f finding.Finding) finding.Finding {
			return f.Blaming(name, "").Try(finding.Say("Look for a newer release (uses the network):"), finding.Command(s.PluginCommand("update", "--latest", name)...))
		}
		for _, peer := range slices.Sorted(maps.Keys(peers)) {
			// A Harness that gates on a range has the last word on it. npm takes * for any version at all, prereleases too.
			if gated := s.Dialect().GatesPeers && strings.HasPrefix(peer, harness.CLIPackage); gated || !strings.HasPrefix(peer, harness.Scope) || peers[peer] == "*" || peers[peer] == "" {
				continue
			}
			if have := s.ShippedPackage(peer); have != nil && harness.Excludes(peers[peer], have.Version) {
				found = append(found, update(finding.New(finding.PeerMismatch, finding.Say("%s was not made for this Harness, and may fail", name),
					finding.Say("It asks for %s %s, and this is %s. A prerelease fits only a range that names a prerelease of the same version.", peer, peers[peer], have.Version)).
					At(JSONAt(pkg.File, finding.Say("excludes %s", have.Version), "peerDependencies", peer))))
				break
			}
		}
		if needed := pkg.Text("engines", "node"); needed != "" && harness.Excludes(needed, s.Node.Version()) {
			found = append(found, update(finding.New(finding.EngineMismatch, finding.Say("%s was not made for this Node.js, and may fail", name),
				finding.Say("It asks for Node.js %s, and this is %s.", needed, s.Node.Version())).At(JSONAt(pkg.File, finding.Text{}, "engines", "node"))))
		}
	}
	return found
}
