package scan

import (
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/yamlfile"
)

// usersKeys lists the settings in force on a row that come from the user's patches and match. A nil row has none.
func usersKeys(row *harness.Row, match func(harness.Setting) bool) []harness.Setting {
	if row == nil {
		return nil
	}
	last := map[string]*yamlfile.Pair{}
	for _, s := range row.Settings {
		last[s.Key] = s.Pair
	}
	return slices.DeleteFunc(slices.Clone(row.Settings), func(s harness.Setting) bool {
		return !s.Layer.Editable() || last[s.Key] != s.Pair || !match(s)
	})
}

// WiringKeys lists what the user set that decides how a row loads. A plain `disabled` is a choice, and never a fault.
func WiringKeys(row *harness.Row) []harness.Setting {
	return usersKeys(row, func(s harness.Setting) bool {
		return slices.Contains([]string{"inject", "isolate", "intercept"}, s.Key) || s.Key == "disabled" && s.Value.Kind == yamlfile.Expr
	})
}

// StrayKeys lists what the user set on a row that the loader does not know, and so ignores.
func StrayKeys(row *harness.Row) []harness.Setting {
	return usersKeys(row, func(s harness.Setting) bool {
		return !slices.Contains([]string{"id", "name", "config", "disabled", "group", "inject", "isolate", "intercept"}, s.Key)
	})
}

// checkStrayKeys warns only of a key that some config of the row has. Tools keep notes of their own in rows.
func checkStrayKeys(s Subject) (found findings) {
	for _, row := range untilFull(&found, s.Rows()) {
		if last := len(row.Settings) - 1; last < 0 || !row.Settings[last].Layer.Editable() {
			continue
		}
		configs := row.History("config")
		for _, stray := range untilFull(&found, StrayKeys(row)) {
			if slices.ContainsFunc(configs, func(config harness.Setting) bool { return config.Value.Get(stray.Key) != nil }) && s.Row(row.ID()) == row {
				found = append(found, finding.New(finding.KeyMisplaced, finding.Say("Your %s for row %q has no effect", stray.Key, row.ID()),
					finding.Say("It stands beside config, and belongs under it.")).Blaming("", row.ID()).
					At(finding.Span(stray.Layer.File.Path, stray.Layer.File.Data, stray.KeyStart, stray.KeyEnd, finding.Say("ignored here"))))
			}
		}
	}
	return found
}

func checkExposure(s Subject) findings {
	var config harness.Spot
	if row := s.Row(harness.RowWebServer); s.Uses(harness.RowWebServer) && row.Last("config") != nil {
		config = harness.Spot{Layer: row.Last("config").Layer, Node: row.Get("config")}
	} else if web := s.Bundle(harness.WebBundle); web != nil && s.elsewhere(web) {
		// With no Harness at hand, the override has found no row.
		for _, skip := range s.Skipped {
			if skip.Node.Get("id").Str() == harness.RowWebServer && skip.Node.Get("config") != nil {
				config = harness.Spot{Layer: skip.Layer, Node: skip.Node.Get("config")}
			}
		}
	}
	host := config.Node.Get("host")
	if host.Str() != "0.0.0.0" {
		return nil
	}
	return findings{finding.New(finding.WebExposed, finding.Say("Anyone on your network may be able to run commands through profile %q", s.Name),
		finding.Say("Its web server listens on every interface, which the Harness itself refuses on its command line. Use 127.0.0.1 and a tunnel.")).
		Blaming("", harness.RowWebServer).At(NodeAt(config.Layer, host, finding.Text{}))}
}
