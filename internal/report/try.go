package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
)

// RunsCode says, before try starts, that it is no sandbox.
func (c *Console) RunsCode(candidate *doctor.Candidate) {
	switch {
	case candidate == nil:
		c.say("", c.yellow, finding.Say("This runs the code of your plugins on the other Harness, in a throw-away copy of the profile."))
	case candidate.Spec == ".":
		c.say("", c.yellow, finding.Say("This runs the code in this folder with your account's rights. The profile is a throw-away copy, but that is no sandbox."))
	default:
		c.say("", c.yellow, finding.Say("This runs the code of %s with your account's rights. The profile is a throw-away copy, but that is no sandbox.", candidate.Spec))
	}
	c.blank()
}

func (p *Printer) tried(t *doctor.Tried) {
	subject := finding.Say("Harness %s", t.DshVersion)
	if c := t.Candidate; c != nil && c.Name == "" {
		subject = finding.Say("%s", c.Spec)
	} else if c != nil && c.Replaces != "" && c.Replaces != c.Version {
		subject = finding.Say("%s %s (in place of %s)", c.Name, c.Version, c.Replaces)
	} else if c != nil {
		subject = finding.Say("%s %s", c.Name, c.Version)
	}
	if len(t.Issues) > 0 {
		p.say("", p.bold, finding.Say("What would happen with %s:", subject))
		p.blank()
		p.findings(t.Issues)
	}
	p.existing(t)
	p.pluginVerdicts(t.Plugins)

	style, verdict := p.verdictStyle(t.Summary), triedVerdict(t, subject)
	if t.Verdict == boot.Untested {
		style = p.yellow
	}
	if t.Summary.Fails(true) {
		verdict = verdict.Then(finding.Say("%s.", tally(t.Summary)))
	}
	p.say("", style, verdict.Then(finding.Say("Nothing was changed.")))
	if t.Install != "" {
		p.step("", finding.Step{Why: finding.Say("To install it:"), Command: t.Install})
		if p.safe(t.Install) != t.Install {
			p.say("", p.faint, finding.Say("A part of this command is hidden. Put in what you typed, or run again with --include-paths."))
		}
	}
}

func triedVerdict(t *doctor.Tried, subject finding.Text) finding.Text {
	brokenBefore := slices.ContainsFunc(t.Plugins, func(plugin *boot.PluginVerdict) bool { return plugin.Verdict == doctor.AlreadyBroken })
	switch {
	case t.Verdict == boot.Untested:
		return finding.Say("%s could not be tested in profile %q.", subject, t.Profile)
	case t.Clean && t.Verdict == boot.Works:
		return finding.Say("%s works as packed, in a stock profile of Harness %s.", subject, t.DshVersion)
	case t.Clean:
		return finding.Say("%s is not ready to publish for Harness %s.", subject, t.DshVersion)
	case t.Verdict == boot.Works && brokenBefore:
		return finding.Say("%s breaks nothing in profile %q, which boots once the plugins that are already broken are left out.", subject, t.Profile)
	case t.Candidate == nil && t.Verdict == boot.Works:
		return finding.Say("Profile %q would survive the move to %s.", t.Profile, subject)
	case t.Candidate == nil:
		return finding.Say("Profile %q would not survive the move to %s.", t.Profile, subject)
	case t.Verdict == boot.Works:
		return finding.Say("%s works in profile %q.", subject, t.Profile)
	}
	return finding.Say("Do not install %s in profile %q as it is.", subject, t.Profile)
}

// existing is brief, unless those faults are why nothing could be tested.
func (p *Printer) existing(t *doctor.Tried) {
	if len(t.Existing) == 0 {
		return
	}
	p.say("", p.bold, finding.Say("Already so, and not caused by this change:"))
	p.blank()
	brief := false
	for _, f := range t.Existing {
		if t.Verdict == boot.Untested && f.Severity == finding.Error {
			p.finding(f, true)
			brief = false
		} else {
			brief = true
			p.headline(labelOf(f.Severity), p.styleOf(f.Severity), p.plain, f.Title, "["+string(f.Code)+"]")
		}
	}
	if brief {
		p.blank()
	}
	if !t.Clean && finding.Count(t.Existing).Errors > 0 {
		p.step(indent, finding.Step{Why: finding.Say("To look into that:"), Command: finding.Doctor(t.Profile, "boot", "--isolate")})
		p.blank()
	}
}

func (p *Printer) pluginVerdicts(plugins []*boot.PluginVerdict) {
	width := 0
	for _, plugin := range plugins {
		label, _ := p.verdictLabel(plugin.Verdict)
		width = max(width, lipgloss.Width(label))
	}
	for _, plugin := range plugins {
		label, style := p.verdictLabel(plugin.Verdict)
		tag := ""
		if plugin.Code != "" {
			tag = fmt.Sprintf("[%s]", plugin.Code)
		}
		p.headline(label+strings.Repeat(" ", width-lipgloss.Width(label)), style, p.plain, finding.Say("%s", strings.TrimSpace(plugin.Name+" "+plugin.Version)), tag)
		p.say(strings.Repeat(" ", width+2), p.faint, plugin.Reason)
	}
	if len(plugins) > 0 {
		p.blank()
	}
}

func (p *Printer) verdictLabel(verdict boot.Verdict) (string, lipgloss.Style) {
	switch verdict {
	case boot.Works:
		return finding.Say("works").String(), p.green
	case boot.Breaks:
		return finding.Say("breaks").String(), p.red
	case doctor.AlreadyBroken:
		return finding.Say("already broken").String(), p.yellow
	}
	return finding.Say("untested").String(), p.yellow
}
