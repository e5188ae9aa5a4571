package boot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// suspect is one thing that a trial can leave out. Exactly one of bundle, entry, switched and path is set.
type suspect struct {
	name   string
	bundle *harness.Bundle
	// entry is a row that the user inserted, or one of the user's overrides.
	entry harness.Spot
	// switched is a shipped row that someone switched off; leaving that out switches it on.
	switched *harness.Row
	// path is a file or folder in the home.
	path string
	// rows are the rows that the suspect mounts.
	rows       []*harness.Row
	likelihood int
}

// pluginSuspects lists the plugins that the user added, the last added first.
func pluginSuspects(s scan.Subject) (suspects []suspect) {
	mounted := slices.DeleteFunc(s.Rows(), func(row *harness.Row) bool { return row.HoldsRows() || s.State(row) == harness.Off })
	for _, bundle := range s.Bundles {
		if !bundle.Shipped {
			rows := slices.DeleteFunc(slices.Clone(mounted), func(row *harness.Row) bool { return row.Layer.Bundle != bundle })
			suspects = append(suspects, suspect{name: bundle.Name, bundle: bundle, rows: rows})
		}
	}
	for _, row := range mounted {
		if row.Layer.Bundle == nil {
			suspects = append(suspects, suspect{name: row.Plugin(), entry: row.Spot, rows: []*harness.Row{row}})
		}
	}
	slices.Reverse(suspects)
	return suspects
}

// switchSuspects lists the shipped rows that someone else switched off.
func switchSuspects(s scan.Subject) (suspects []suspect) {
	for _, row := range s.ShippedRowsOff() {
		suspects = append(suspects, suspect{name: row.ID(), switched: row})
	}
	return suspects
}

// otherSuspects lists what is left when all plugins are gone: stray copies of the Harness's packages, overrides and data.
func otherSuspects(s scan.Subject) (suspects []suspect) {
	for _, pkg := range s.LocalCoreCopies() {
		suspects = append(suspects, suspect{name: pkg.Name, path: pkg.Dir})
	}
	for _, layer := range slices.Backward(s.Layers) {
		for _, item := range slices.Backward(layer.Items()) {
			if row := s.Row(item.Get("id").Str()); layer.Bundle == nil && row != nil && row.Layer.Shipped() {
				suspects = append(suspects, suspect{name: row.ID(), entry: harness.Spot{Layer: layer, Node: item}})
			}
		}
	}
	paths := []string{s.Locate(harness.SettingsPlace), s.Locate(harness.SessionsPlace), s.Home.Path(harness.DotenvName)}
	for path := range s.Stores() {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	for _, path := range paths {
		if harness.Exists(path) {
			suspects = append(suspects, suspect{name: filepath.Base(path), path: path})
		}
	}
	return suspects
}

// rank puts the likeliest suspects first, and returns how many stand out.
func rank(s scan.Subject, t *trial, suspects []suspect) (likely int) {
	const changed, implicated = 1, 2
	c := readCrash(t.output)
	trace := filepath.ToSlash(c.dump + t.ExitStack)
	for i := range suspects {
		sus := &suspects[i]
		sus.likelihood = 0
		if s.IsNew(sus.name) {
			sus.likelihood = changed
		}
		if slices.ContainsFunc(sus.rows, func(row *harness.Row) bool {
			named := slices.ContainsFunc(c.rows, func(f rowFailure) bool { return findRow(s, f.id, f.name) == row })
			return named || t.status == TimedOut && slices.Contains(t.stillLoading(), row.ID()) || inTrace(s.Resolve(row.Specifier()), trace)
		}) {
			sus.likelihood += implicated
		}
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(b.likelihood, a.likelihood) })
	for likely < len(suspects) && suspects[likely].likelihood > 0 && suspects[likely].likelihood == suspects[0].likelihood {
		likely++
	}
	return likely
}

func inTrace(module harness.Module, trace string) bool {
	if module.Package != nil {
		return containsAny(trace, "/node_modules/"+module.PackageName+"/", strings.TrimPrefix(harness.FileURL(harness.RealPath(module.Package.Dir)), "file:///")+"/")
	}
	return module.Path != "" && strings.Contains(trace, "/"+filepath.Base(module.Path)+":")
}

// leaveOut is the draft in which the suspects are gone.
func leaveOut(p *harness.Profile, suspects []suspect) harness.Draft {
	draft, omitted, bundles := harness.Draft{}, map[*yamlfile.Node]bool{}, slices.Clone(p.Manifest.Bundles)
	rewritten, revived := map[*harness.Layer]bool{}, []any{}
	for _, sus := range suspects {
		switch {
		case sus.bundle != nil:
			bundles = slices.DeleteFunc(bundles, func(name string) bool { return name == sus.name })
			if manifest, err := jsonfile.Set(p.Manifest.File.Data, bundles, harness.BundlesPath()...); err == nil {
				draft[p.Manifest.File.Path] = manifest
			}
		case sus.switched != nil:
			rewritten[p.HomePatch], revived = true, append(revived, map[string]any{"id": sus.name, "disabled": false})
		case sus.path != "":
			draft[sus.path] = nil
		default:
			rewritten[sus.entry.Layer], omitted[sus.entry.Node] = true, true
		}
	}
	for layer := range rewritten {
		items, _ := valueWithout(layer.Root(), omitted).([]any)
		if layer == p.HomePatch {
			items = append(items, revived...)
		}
		draft[layer.File.Path] = asJSON(append([]any{}, items...))
	}
	return draft
}

func valueWithout(node *yamlfile.Node, omitted map[*yamlfile.Node]bool) any {
	switch {
	case node != nil && node.Kind == yamlfile.List:
		items := []any{}
		for _, item := range node.Items {
			if !omitted[item] {
				items = append(items, valueWithout(item, omitted))
			}
		}
		return items
	case node != nil && node.Kind == yamlfile.Map:
		pairs := map[string]any{}
		for _, pair := range node.Pairs {
			pairs[pair.Key] = valueWithout(pair.Value, omitted)
		}
		return pairs
	}
	return node.Value()
}
