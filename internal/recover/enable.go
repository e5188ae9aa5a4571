package recover

import (
	"context"
	"fmt"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/jsonfile"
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
			return nil, fmt.Errorf("the Doctor has switched nothing off in profile %q", profile)
		}
		return nil, fmt.Errorf("the Doctor did not switch off %q; it switched off %s", plugin, finding.List(names))
	}
	return execute(ctx, setup, profile, options, func(r *run, ctx context.Context) (bool, error) {
		return r.takeOne(ctx, one(bringBack(r.now.Subject, named)), finding.Say("The Harness does not work with %s, so it stays off.", plugin))
	})
}

func bringBack(s scan.Subject, named func(checkpoint.SwitchedOff) bool) *Action {
	e, ledger := newEdit(s, ChangeOne, "undisable-plugin"), checkpoint.ReadLedger(s.Profile)
	e.IssueCode = finding.PluginDisabled
	for _, off := range slices.Backward(ledger) {
		if !named(off) {
			continue
		}
		if e.Target = off.Plugin; len(off.Rows) == 0 {
			e.mount(off)
		}
		for _, id := range off.Rows {
			if switched := e.Row(id).Last("disabled"); switched != nil && switched.Layer.Editable() {
				e.unset(switched, "")
			}
		}
	}
	e.write(checkpoint.LedgerPath(s.Profile))(checkpoint.EncodeLedger(slices.DeleteFunc(ledger, named)), nil)
	return e.done(finding.Say("Switch %s back on", e.Target), finding.Say("This is kept only if the Harness starts with it."))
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
