package boot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/harness/rpc"
	"dsh-doctor/internal/scan"
)

// correct replaces a scan's guesses about conversing with what a Harness says. A missing key is an error
// only if that is the user's own Harness: a trial runs in the Doctor's environment, which may lack it.
func correct(s scan.Subject, static []finding.Finding, facts *rpc.Conversation, usersOwn bool) []finding.Finding {
	if facts == nil {
		return static
	}
	var said []finding.Finding
	if facts.Provider != "" && !slices.Contains(facts.Providers, facts.Provider) {
		said = append(said, s.UnknownProvider(facts.Provider, facts.Providers))
	}
	if missing := s.MissingKey(facts.KeyName); facts.KeyMissing && usersOwn {
		missing.Message = finding.Say("The running Harness says so. A variable that was exported after it started does not reach it.")
		said = append(said, missing.As(finding.Error))
	} else if facts.KeyMissing {
		said = append(said, missing)
	}
	if len(facts.Presets) > 0 && (facts.Preset != "" || s.Dialect().Tested) && !slices.Contains(facts.Presets, facts.Preset) {
		said = append(said, s.UnknownPreset(cmp.Or(facts.Preset, s.Setting(harness.SectionPresets, "default").Node.Str()), facts.Presets))
	}
	for _, section := range s.Dialect().Sections {
		if written := s.Settings().Root().Get(section.Name); written.Truthy() && s.Uses(section.Row) && !slices.Contains(facts.Sections, section.Name) {
			said = append(said, s.DiscardedSection(section.Name))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(static), func(f finding.Finding) bool {
		return f.Code == finding.RouteMissing || f.Code == finding.PresetUnknown || f.Code == finding.CredentialMissing && facts.KeyName != "" && f.Severity != finding.Error
	})
	return finding.Tidy(append(kept, s.Annotate(said)...))
}

// Inspect adds to a scan's findings what a Harness that is running on this profile says of itself. It starts nothing.
func Inspect(ctx context.Context, s scan.Subject, port int, static []finding.Finding) []finding.Finding {
	if s.Install == nil {
		return static
	}
	// A scan does not know whether the user means to start on this port, so a stranger there is no finding.
	running, _ := InspectPort(ctx, s, port)
	return running.Inspect(ctx, s, static)
}

// Inspect adds what this Harness says of itself, which is nothing if it is nil.
func (r *Running) Inspect(ctx context.Context, s scan.Subject, static []finding.Finding) []finding.Finding {
	switch {
	case r == nil:
		return static
	case r.Plugins == nil:
		return append(static, s.Annotate([]finding.Finding{finding.New(finding.NotInspected, finding.Say("Profile %q is running on port %d, and was not inspected", s.Name, r.Port),
			finding.Say("It wants a login that only its own terminal shows, or does not answer."))})...)
	case slices.ContainsFunc(r.Plugins, func(p rpc.Plugin) bool { return p.Phase == "loading" }):
		return static // it is still starting
	}
	var stuck []finding.Finding
	for _, plugin := range r.Plugins {
		row := findRow(s, plugin.ID, plugin.Name)
		if !plugin.Enabled || plugin.Phase != "pending" && plugin.Phase != "failed" || s.State(row) == harness.Off {
			continue
		}
		code, message := finding.PluginPending, finding.Say("In the running Harness it waits for a service that nothing provides.")
		if plugin.Phase == "failed" {
			code, message = finding.PluginFailed, finding.Say("In the running Harness it has failed.")
		}
		f := finding.New(code, finding.Say("Row %q of profile %q is not running", plugin.ID, s.Name), message).As(finding.Warning).At(scan.RowAt(row, "name", finding.Text{}))
		if f.Row = plugin.ID; !row.Layer.Shipped() {
			f.Package = row.Plugin()
		}
		if code == finding.PluginPending && s.Dialect().PluginFailureIsFatal {
			f.Title, f.Severity = finding.Say("Profile %q will not start again: row %q is stuck", s.Name, plugin.ID), finding.Error
		}
		stuck = append(stuck, f)
	}
	facts, _ := r.Conversation(ctx) // without an answer, the scan's own findings stand
	return append(correct(s, static, facts, true), s.Annotate(stuck)...)
}

// IsInternal reports whether a live row that no layer inserted is one that the Harness or the Doctor made at run time.
func IsInternal(plugin rpc.Plugin) bool {
	return plugin.ID == probeRow || strings.HasPrefix(plugin.Name, harness.Scope) || strings.HasPrefix(plugin.Name, "cordis:")
}
