package boot

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// readRowFailure explains the loader's complaint about one row, and says whether the blame is certain.
func readRowFailure(s scan.Subject, failure rowFailure) ([]finding.Finding, bool) {
	row := findRow(s, failure.id, failure.name)
	if f, known := readKnownCause(s, failure.detail); known && (row == nil || row.Layer.Shipped() || f.Code.Kind().Outside() && (f.Code != finding.Permission || !deniedElsewhere(s, failure.detail))) {
		if row != nil && !row.Layer.Shipped() {
			f.Row, f.Message = row.ID(), f.Message.Then(finding.Say("It came up while starting %s.", row.Plugin()))
		}
		return []finding.Finding{f}, true
	}
	if keys := rejectedKeys(failure.detail); row != nil && keys != nil {
		if config := row.Last("config"); config != nil && !config.Layer.Shipped() && (config.Layer.Bundle == nil || config.Layer.Bundle != row.Layer.Bundle) {
			return []finding.Finding{rejectedConfig(s, row, keys).Quoting(failure.detail)}, true
		}
	}
	if row == nil || row.Layer.Shipped() {
		return []finding.Finding{finding.New(finding.BootFailed, s.CannotStart(finding.Say("its own row %q fails", failure.id)),
			finding.Say("A row of the Harness usually fails because of something else: a plugin, an override or a stray package.")).Quoting(failure.detail).
			Try(finding.Say("Or only find the culprit, changing nothing:"), finding.Doctor(s.Name, "boot", "--isolate"))}, false
	}
	if hasOwnFrontEnd(s.Profile) && containsAny(strings.ToLower(failure.detail), "tty", "terminal", "raw mode", "rawmode") {
		return []finding.Finding{finding.New(finding.BootFailed, finding.Say("Profile %q cannot be tried without a terminal", s.Name),
			finding.Say("%s needs one, and a trial boot has none. This says nothing against the plugin.", row.Plugin())).Quoting(failure.detail).Needing(finding.Manual).
			Try(finding.Say("Start it for real; a good start saves a checkpoint:"), finding.Doctor(s.Name, "launch"))}, true
	}
	// A plugin that loaded and then threw may have tripped over another. One that is new, or alone, is guilty either way.
	certain := failure.importing && len(s.LocalCoreCopies()) == 0 || s.IsNew(row.Plugin()) || len(pluginSuspects(s)) == 1 && len(s.LocalCoreCopies()) == 0
	return []finding.Finding{pluginFailure(s, row, failure)}, certain
}

func pluginFailure(s scan.Subject, row *harness.Row, failure rowFailure) finding.Finding {
	code, plugin := finding.PluginFailed, row.Plugin()
	cause, message := finding.Say("%s throws while starting", plugin), finding.Say("The Harness gives up when any enabled plugin fails.")
	if !s.Dialect().PluginFailureIsFatal {
		message = finding.Say("Whatever needs this plugin fails with it.")
	}
	switch {
	case containsAny(failure.detail, "NODE_MODULE_VERSION", "bindings file", "ERR_DLOPEN", ".node'", "invalid ELF", "native binding", "not a valid Win32"):
		code, cause = finding.NativeModuleMissing, finding.Say("the native code of %s does not load", plugin)
		message = finding.Say("It was not built, or was built for another Node.js or system. pnpm builds only the packages that pnpm-workspace.yaml lists under allowBuilds.")
	case failure.importing && s.IsLinked(plugin) && strings.Contains(failure.detail, "Cannot find package"):
		code, cause = finding.LinkedResolution, finding.Say("the linked plugin %s cannot find a package", plugin)
		message = finding.Say("A linked plugin imports from its own folder, where the Harness's packages are out of reach. Install its dependencies in the checkout, or install it from a tarball.")
	case strings.Contains(failure.detail, "does not provide an export named"):
		cause, message = finding.Say("%s does not fit this Harness", plugin), finding.Say("It imports a name that does not exist here, so it was built for another version.")
	case failure.importing:
		cause = finding.Say("%s cannot be loaded", plugin)
	}
	return blameRow(s, row, code, cause, message).Quoting(failure.detail)
}

func blameRow(s scan.Subject, row *harness.Row, code finding.Code, cause, message finding.Text) finding.Finding {
	return s.Fault(s.Dialect().PluginFailureIsFatal, code, cause, message).Blaming(row.Plugin(), row.ID()).At(scan.RowAt(row, "name", finding.Text{}))
}

var rejectedAt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)\(at ([^()]+)\)$`) })

// rejectedKeys lists the dotted paths in a schema's complaint. It is empty but not nil when the whole config is rejected.
func rejectedKeys(detail string) []string {
	if !strings.HasPrefix(detail, "invalid config:") {
		return nil
	}
	keys := []string{}
	for _, match := range rejectedAt().FindAllStringSubmatch(detail, -1) {
		keys = append(keys, match[1])
	}
	return keys
}

func rejectedConfig(s scan.Subject, row *harness.Row, keys []string) finding.Finding {
	config := row.Last("config")
	cause, place := finding.Say("row %q rejects its config", row.ID()), scan.NodeAt(config.Layer, config.Value, finding.Text{})
	message := finding.Say("The plugin is fine; the value that %s gives it is not.", config.Layer.Owner())
	if len(keys) > 0 {
		cause = finding.Say("row %q rejects the value of %s", row.ID(), finding.List(keys))
		if value := config.Value.At(keys[0]); value != nil {
			place = scan.NodeAt(config.Layer, value, finding.Say("rejected"))
		} else {
			cause = finding.Say("the config of row %q lacks %s", row.ID(), keys[0])
			message = finding.Say("An override replaces a row's whole config, so it must repeat every key that the plugin requires.")
			place = finding.Span(config.Layer.File.Path, config.Layer.File.Data, config.KeyStart, config.KeyEnd, finding.Say("lacks %s", keys[0]))
		}
	}
	f := s.Fault(s.Dialect().PluginFailureIsFatal || row.Layer.Shipped(), finding.ConfigRejected, cause, message)
	return scan.BlameLayer(f.Blaming("", row.ID()).About(keys...).At(place), config.Layer)
}

func injectsByHand(row *harness.Row, services []string) bool {
	inject := row.Last("inject")
	return inject != nil && inject.Layer.Editable() && slices.ContainsFunc(services, func(service string) bool {
		return inject.Value.Get(service) != nil || slices.ContainsFunc(inject.Value.Items, func(item *yamlfile.Node) bool { return item.Str() == service })
	})
}

func badWiring(s scan.Subject, row *harness.Row, wiring harness.Setting) finding.Finding {
	return finding.New(finding.ConfigRejected, s.CannotStart(finding.Say("your %s for row %q breaks it", wiring.Key, row.ID())), finding.Say("The plugin itself is not at fault.")).
		Blaming("", row.ID()).At(scan.NodeAt(wiring.Layer, wiring.Value, finding.Text{}))
}

// deniedElsewhere reports whether a plugin was refused a path that is none of the user's, such as one that its author hard-coded.
func deniedElsewhere(s scan.Subject, detail string) bool {
	user, _ := os.UserHomeDir()
	return !slices.ContainsFunc([]string{string(s.Home), s.Project, user}, func(dir string) bool { return dir != "" && strings.Contains(detail, dir) })
}

// readUnfinished explains the rows that the loader left waiting or failed.
func readUnfinished(s scan.Subject, t *trial) (found []finding.Finding, certain bool) {
	var victims, services []string
	for _, live := range t.Unfinished {
		row := findRow(s, live.ID, live.Name)
		switch {
		case row != nil && live.Phase == "pending" && injectsByHand(row, live.Needs):
			found = append(found, badWiring(s, row, *row.Last("inject")))
		case row == nil || row.Layer.Shipped():
			victims, services = append(victims, live.ID), append(services, live.Needs...)
		case live.Phase == "pending":
			found = append(found, blameRow(s, row, finding.PluginPending, finding.Say("%s waits for a service that nothing provides", row.Plugin()),
				finding.Say("It needs %s. It was built for another Harness or profile, or the plugin that provides this is missing or off.", finding.List(live.Needs))).
				About(live.Needs...))
		default:
			found = append(found, blameRow(s, row, finding.PluginFailed, finding.Say("%s did not start", row.Plugin()), finding.Say("Its state is %q.", live.Phase)))
		}
	}
	if victims != nil {
		slices.Sort(services)
		return []finding.Finding{finding.New(finding.BootFailed, s.CannotStart(finding.Say("its own rows wait for a service that nothing provides")),
			finding.Say("%s wait for %s. Something switched off or replaced the row that provides it.", finding.List(victims), finding.List(slices.Compact(services)))).
			Try(finding.Say("Or only find the culprit, changing nothing:"), finding.Doctor(s.Name, "boot", "--isolate"))}, false
	}
	return found, len(s.ShippedRowsOff()) == 0
}
