package recover

import (
	"bytes"
	"context"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/yamlfile"
)

// Enable brings back a plugin that the Doctor switched off, named by package or row id, if a boot with it passes.
func Enable(ctx context.Context, setup harness.Setup, profile, plugin string, options Options) (*Outcome, error) {
	named := func(off checkpoint.SwitchedOff) bool {
		return off.Plugin == plugin || slices.Contains(off.Rows, plugin)
	}
	if ledger := checkpoint.ReadLedger(setup.Load(profile)); !slices.ContainsFunc(ledger, named) {
		var names []string
		for _, off := range ledger {
			names = append(names, off.Plugin)
		}
		if names == nil {
			return nil, lang.Errorf("the Doctor has switched nothing off in profile %q", profile)
		}
		return nil, lang.Errorf("the Doctor did not switch off %q; it switched off %s", plugin, finding.List(names))
	}
	return execute(ctx, setup, profile, options, func(r *run, ctx context.Context) (bool, error) {
		if !r.now.boot.Healthy() {
			r.out.Run.Error = finding.Say("The Harness does not work even without %s. Run recover first.", plugin)
			return true, nil
		}
		return r.takeOne(ctx, one(bringBack(r.now.Subject, named)), finding.Say("The Harness does not work with %s, so it stays off.", plugin))
	})
}

func bringBack(s scan.Subject, named func(checkpoint.SwitchedOff) bool) *Action {
	e, ledger := newEdit(s, ChangeOne, "undisable-plugin"), checkpoint.ReadLedger(s.Profile)
	e.IssueCode = finding.PluginDisabled
	stillOff := false
	for _, off := range slices.Backward(ledger) {
		if !named(off) {
			continue
		}
		if e.Target = off.Plugin; len(off.Rows) == 0 {
			e.mount(off)
		}
		for _, id := range off.Rows {
			e.removeOwnSwitch(e.Row(id))
			stillOff = stillOff || !e.Uses(id)
		}
	}
	e.write(checkpoint.LedgerPath(s.Profile))(checkpoint.EncodeLedger(slices.DeleteFunc(ledger, named)), nil)
	if stillOff {
		return e.done(finding.Say("Remove the Doctor's entry for %s, which stays off", e.Target), finding.Say("An entry of your own switches it off too, and the Doctor leaves that alone."))
	}
	return e.done(finding.Say("Switch %s back on", e.Target), finding.Say("This is kept only if the Harness starts with it."))
}

// removeOwnSwitch removes the entry that carries the Doctor's mark. In a patch written in flow style there is no mark, and the last entry is the one.
func (e *edit) removeOwnSwitch(row *harness.Row) {
	if row == nil {
		return
	}
	switches := slices.DeleteFunc(row.History("disabled"), func(s harness.Setting) bool { return !s.Layer.Editable() })
	own := slices.IndexFunc(switches, func(s harness.Setting) bool {
		return bytes.Contains(s.Layer.File.Data[s.Node.Start:s.Node.End], []byte(ownMark))
	})
	if own < 0 {
		own = len(switches) - 1
	}
	if own >= 0 {
		e.unset(&switches[own], "")
	}
}

// mount undoes unmount.
func (e *edit) mount(off checkpoint.SwitchedOff) {
	name := off.Plugin
	if spec := e.Manifest.Section("optionalDependencies")[name]; spec != "" {
		e.write(e.Manifest.File.Path)(jsonfile.Remove(e.Manifest.File.Data, "optionalDependencies", name))
		e.setJSON(spec, "dependencies", name)
		e.moveLocked(name, "", "dependencies", e.moveLocked(name, "optionalDependencies", "", nil))
	} else if off.Spec != "" && e.Manifest.Dependencies[name] == "" {
		e.setJSON(off.Spec, "dependencies", name)
		if e.installs = e.Local(name) == nil; !e.installs {
			e.moveLocked(name, "", "dependencies", harness.ParseYAML(harness.File{Data: []byte(off.Locked)}, yamlfile.Patch).Root())
		}
	}
	e.list(name, off.Index)
}
