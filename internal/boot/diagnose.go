package boot

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
	"dsh-doctor/internal/scan"
)

// diagnose explains a trial that did not pass, by reading and then, if asked and needed, by experiment.
func (e *Examiner) diagnose(ctx context.Context, s scan.Subject, t *trial) ([]finding.Finding, error) {
	s = s.Given(t.outcome())
	found, certain := read(s, t)
	if certain || !e.Isolate {
		return found, nil
	}
	isolated, err := e.isolate(ctx, s, t)
	if err != nil || isolated == nil {
		return found, err
	}
	return isolated, nil
}

// read maps a Harness's own account of its failure to findings. They are not certain where it may have named a victim, or nobody.
func read(s scan.Subject, t *trial) (found []finding.Finding, certain bool) {
	if t.status == SpawnError {
		return []finding.Finding{finding.New(finding.BootFailed, s.CannotStart(finding.Say("Node.js could not be started")),
			finding.Say("The system refused to run it.")).Quoting(t.output).Needing(finding.Manual)}, true
	}
	c := readCrash(t.output)
	certain = true
	for _, failure := range c.rows {
		if failure.importing && failure.detail == "" {
			failure.detail = message(t.ImportErrors[failure.id], nil)
		}
		explained, sure := readRowFailure(s, failure)
		found, certain = append(found, explained...), certain && sure
	}
	if t.status == Degraded {
		found = append(found, readRefusals(s, t)...)
	}
	// Rows that wait are echoes while another has failed.
	if len(found) > 0 {
		return found, certain
	}
	if f, known := readKnownCause(s, c.headline); known {
		return []finding.Finding{f}, true
	}
	if t.leftRowsUnfinished() {
		return readUnfinished(s, t)
	}
	return []finding.Finding{unexplained(s, t)}, false
}

// readRefusals explains the bundles and rows that the Harness left out before it started any.
func readRefusals(s scan.Subject, t *trial) (found []finding.Finding) {
	for _, out := range readLeftOut(t.output) {
		name := out.bundle
		if row := s.Row(out.row); row != nil {
			name = row.Plugin()
		}
		f := s.Fault(false, finding.BundleInvalid, finding.Say("the Harness skips %s", name), finding.Say("It cannot read this bundle."))
		if out.row != "" || containsAny(out.reason, "is incompatible with dsh", "platforms") {
			f = s.Incompatible(name, nil, nil)
		}
		found = append(found, f.Blaming(name, out.row).Quoting(out.reason))
	}
	return found
}

// symptom words how a trial ended.
func symptom(t *trial) finding.Text {
	switch {
	case t.status == TimedOut && t.Loaded:
		return finding.Say("it freezes right after starting")
	case t.status == TimedOut:
		return finding.Say("it hangs while starting")
	case t.exitCode == nil:
		return finding.Say("it does not come up whole")
	case t.Loaded:
		return finding.Say("it exits with status %d right after starting", *t.exitCode)
	}
	return finding.Say("it exits with status %d while starting", *t.exitCode)
}

func unexplained(s scan.Subject, t *trial) finding.Finding {
	message := finding.Say("The Harness does not say who is at fault.")
	if t.status == TimedOut {
		if loading := t.stillLoading(); len(loading) > 0 {
			message = finding.Say("Still loading when time ran out: %s. If that is merely slow, allow more time.", finding.List(loading))
		}
	}
	return finding.New(finding.BootFailed, s.CannotStart(symptom(t)), message).Quoting(evidence(t)).
		Try(finding.Say("Or only find the culprit, changing nothing:"), finding.Doctor(s.Name, "boot", "--isolate"))
}

// findRow finds a row by the id that the loader reports. Where the loader made that up, the name must do.
func findRow(s scan.Subject, id, name string) *harness.Row {
	rows := s.Rows()
	for _, wanted := range []string{id, ""} {
		// A path may have become a URL in the shadow home, where only its end is still the same.
		if i := slices.IndexFunc(rows, func(row *harness.Row) bool {
			return row.ID() == wanted && s.State(row) != harness.Off && (row.Name() == name || row.Specifier() != row.Name() && path.Base(row.Specifier()) == path.Base(name))
		}); i >= 0 {
			return rows[i]
		}
	}
	return nil
}

func containsAny(text string, needles ...string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(text, needle) })
}

// readKnownCause recognises the failures that are no plugin's fault, whichever row reports them.
func readKnownCause(s scan.Subject, text string) (finding.Finding, bool) {
	refused := func(code finding.Code, path string) (finding.Finding, bool) {
		return finding.New(code, s.CannotStart(finding.Say("the Harness refuses %s", filepath.Base(path))), finding.Say("No plugin is at fault.")).
			At(finding.InFile(path)).Quoting(text), true
	}
	switch {
	case strings.Contains(text, "requires the Cordis HMR service") && !changedByOthers(s.Row("hmr"), s.Row("timer")):
		return s.BrokenInstallation(finding.Say("It was installed with Cordis packages that are too new for it (%s), so it prints its URL and then dies.", cordisVersions(s))).Quoting(text), true
	case strings.Contains(text, "listen EADDRINUSE") && portIn(text) > 0 && tryPort(portIn(text)) != nil:
		owner := finding.Say("Another program")
		if process, known := proc.Listener(portIn(text)); known {
			owner = describeOwner(process)
		}
		return finding.New(finding.PortInUse, s.CannotStart(finding.Say("port %d is taken", portIn(text))),
			finding.Say("%s is listening there, and a plugin needs that port. Close the program, or give the plugin another port.", owner)).Quoting(text), true
	case containsAny(text, "EACCES: permission denied", "EPERM: operation not permitted", "EROFS: "):
		return scan.NoAccess(s.CannotStart(finding.Say("it is denied access to a file"))).Quoting(text), true
	case containsAny(text, "ENOSPC: ", "EMFILE: "):
		return finding.New(finding.BootFailed, s.CannotStart(finding.Say("the system is out of disk space, open files or file watchers")),
			finding.Say("No plugin is at fault. Free some, and start again.")).Quoting(text).Needing(finding.Manual), true
	case strings.Contains(text, "settings-file: "):
		return refused(finding.SettingsInvalid, s.Locate(harness.SettingsPlace))
	case containsAny(text, "credentials-local: ", `credential ref "`):
		text = "" // it may quote a key of that file
		return refused(finding.CredentialsShape, s.Locate(harness.CredentialsPlace))
	case namesSessionLog(text):
		f, _ := refused(finding.SessionCorrupt, s.Locate(harness.SessionsPlace))
		f.Title = s.CannotStart(finding.Say("a session log is damaged or misplaced"))
		return f.Needing(finding.Manual), true
	}
	for path, store := range s.Stores() {
		if containsAny(text, "unit '"+store.Name+"'", "domain '"+store.Name+"'", store.Name+" domain is inconsistent") {
			text = "" // it may quote the user's folders
			return refused(finding.StorageInvalid, path)
		}
	}
	for _, layer := range s.Layers {
		if layer.Bundle == nil && strings.Contains(text, layer.File.Path) && containsAny(text, "failed to parse", "must be a") {
			return refused(finding.PatchInvalid, layer.File.Path)
		}
	}
	return finding.Finding{}, false
}

func namesSessionLog(text string) bool {
	return containsAny(text, "session log", "JSONL session", "session header", "flat-file layout", "configured for compression", "and cwd identify", "cannot name a storage path")
}

func changedByOthers(rows ...*harness.Row) bool {
	return slices.ContainsFunc(rows, func(row *harness.Row) bool {
		return row != nil && slices.ContainsFunc(row.Settings, func(setting harness.Setting) bool { return !setting.Layer.Shipped() })
	})
}

func cordisVersions(s scan.Subject) finding.Text {
	var versions []string
	for _, name := range []string{"cordis", "cordis-plugin-hmr", "cordis-plugin-loader"} {
		if pkg := s.ShippedPackage(harness.Scope + name); pkg != nil {
			versions = append(versions, name+" "+pkg.Version)
		}
	}
	return finding.List(versions)
}
