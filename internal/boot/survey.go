package boot

import (
	"context"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// Verdict is how a plugin fared.
type Verdict string

// Untested means that no boot could show it either way.
const (
	Works    Verdict = "works"
	Breaks   Verdict = "breaks"
	Untested Verdict = "untested"
)

// PluginVerdict is how one plugin fared, and unless it works, why.
type PluginVerdict struct {
	Name    string       `json:"name"`
	Version string       `json:"version,omitempty"`
	Verdict Verdict      `json:"verdict"`
	Code    finding.Code `json:"code,omitempty"`
	Reason  finding.Text `json:"reason,omitzero"`
}

// Survey is a verdict on every plugin of a profile.
type Survey struct {
	Plugins []*PluginVerdict
	Issues  []finding.Finding
	// Up says that the Harness came up in the end, without the plugins that break.
	Up bool
}

// Plugin is the verdict on the named plugin, or nil.
func (v *Survey) Plugin(name string) *PluginVerdict {
	if i := slices.IndexFunc(v.Plugins, func(p *PluginVerdict) bool { return p.Name == name }); i >= 0 {
		return v.Plugins[i]
	}
	return nil
}

// Survey finds all the plugins that break, where a boot stops at the first: it leaves out those that failed, and boots again.
func (e *Examiner) Survey(ctx context.Context, p *harness.Profile) (*Survey, error) {
	e.Forget()
	whole, survey := scan.NewSubject(p), &Survey{}
	suspects := pluginSuspects(whole)
	survey.list(whole, suspects)
	var out []string
	for {
		absent := slices.DeleteFunc(slices.Clone(suspects), func(sus suspect) bool { return !slices.Contains(out, sus.name) })
		s := whole.After(leaveOut(p, absent))
		result, err := e.Examine(ctx, s, finding.Tidy(scan.RunOnConfig(s).Findings))
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(result.Issues, func(f finding.Finding) bool {
			return f.Code == finding.InstallationBroken && f.Severity == finding.Error
		}); i >= 0 {
			// What failed before this showed may have failed because of it.
			survey = &Survey{Issues: result.Issues[i : i+1]}
			survey.list(whole, suspects)
			survey.conclude(result.Issues[i:])
			return survey, nil
		}
		failed := survey.record(s, result.Issues, out)
		if survey.Up = result.Proved; survey.Up || failed == nil {
			survey.conclude(result.Issues)
			return survey, nil
		}
		out = append(out, failed...)
	}
}

// list enters each plugin once, in the order in which they were added.
func (v *Survey) list(s scan.Subject, suspects []suspect) {
	enter := func(name string, off bool) {
		if v.Plugin(name) != nil {
			return
		}
		plugin := &PluginVerdict{Name: name}
		if pkg := s.Local(name); pkg != nil {
			plugin.Version = pkg.Version
		}
		if off {
			plugin.Verdict, plugin.Code, plugin.Reason = Untested, finding.PluginDisabled, finding.Say("It is switched off in this profile.")
		}
		v.Plugins = append(v.Plugins, plugin)
	}
	for _, sus := range slices.Backward(suspects) {
		enter(sus.name, sus.bundle != nil && len(sus.rows) == 0 && len(s.RowsOf(sus.bundle)) > 0)
	}
	for _, name := range s.UnlistedBundles() {
		enter(name, true)
	}
}

// record takes in one boot's findings, and returns the plugins to leave out of the next.
func (v *Survey) record(s scan.Subject, found []finding.Finding, out []string) (failed []string) {
	for _, f := range found {
		costs := costsPlugin(f)
		if out != nil && (slices.Contains(out, f.Package) || f.Severity != finding.Error && v.Plugin(f.Package) == nil) {
			continue // it is known already, or comes of leaving plugins out
		}
		verdict, reason := Breaks, f.Message
		if f.Evidence != "" && (f.Code == finding.PluginFailed || f.Code == finding.ConfigRejected) {
			reason = finding.Say("%s", f.Evidence)
		}
		if out != nil && f.Code == finding.PluginPending {
			verdict, reason = Untested, finding.Say("It waits for %s, and the trial had to leave out %s.", finding.List(f.Names), finding.List(out))
		}
		names := []string{f.Package}
		if f.Code == finding.DependencyMissing {
			names = append(names, f.Names...)
		} else if row := s.Row(f.Row); f.Package == "" && f.Row != "" && row != nil && !row.Layer.Shipped() {
			names = []string{row.Plugin()} // the user's config is at fault, and this plugin pays for it
		}
		for _, name := range names {
			if plugin := v.Plugin(name); costs && plugin != nil && !slices.Contains(failed, name) && !slices.Contains(out, name) {
				plugin.Verdict, plugin.Code, plugin.Reason = verdict, f.Code, reason
				failed, f.Severity = append(failed, name), finding.Error
			}
		}
		if verdict == Breaks {
			v.Issues = append(v.Issues, f)
		}
	}
	return failed
}

// costsPlugin is also true of the warnings of those Harnesses that start without a plugin which fails.
func costsPlugin(f finding.Finding) bool {
	if f.Severity == finding.Info || f.Code.Kind().Outside() {
		return false
	}
	return f.Severity == finding.Error || f.Code.Kind().StopsBoot() || slices.Contains([]finding.Code{
		finding.PluginFailed, finding.PluginConflict, finding.PluginPending, finding.PluginIncompatible,
		finding.ConfigRejected, finding.NativeModuleMissing, finding.LinkedResolution,
	}, f.Code)
}

// conclude judges the plugins that nothing was found against, by the last boot, whose gravest finding is first.
func (v *Survey) conclude(last []finding.Finding) {
	v.Issues = finding.Tidy(v.Issues)
	for _, plugin := range v.Plugins {
		switch {
		case plugin.Verdict != "":
		case v.Up:
			plugin.Verdict = Works
		case len(last) > 0:
			plugin.Verdict, plugin.Code, plugin.Reason = Untested, last[0].Code, finding.Say("%s.", last[0].Title)
		default:
			plugin.Verdict, plugin.Reason = Untested, finding.Say("The Harness did not come up.")
		}
	}
}
