package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/doctor/detached"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/session"
)

// Text prints a command's result for people.
func (p *Printer) Text(result any) {
	switch result := result.(type) {
	case []finding.Finding:
		p.findings(result)
	case *scan.Report:
		p.scan(result)
	case *doctor.Booted:
		p.booted(result)
	case doctor.Notice:
		p.notice(result)
	case *detached.Status:
		p.status(result)
	case *detached.Ended:
		p.ended(result)
	case *doctor.Saved:
		p.saved(result)
	case []*checkpoint.Checkpoint:
		p.checkpoints(result)
	case *doctor.Changes:
		p.changes(result)
	case *doctor.Sessions:
		p.sessions(result)
	case *doctor.Explanation:
		p.explanation(result)
	case *recover.Outcome:
		p.outcome(result)
	case *recover.RolledBack:
		p.rolledBack(result)
	case *doctor.Tried:
		p.tried(result)
	}
}

func (p *Printer) scan(report *scan.Report) {
	env := report.Environment
	if (env.DshVersion != "" || env.Checkout) && len(report.Profiles) > 0 {
		var names []string
		for _, profile := range report.Profiles {
			names = append(names, profile.Name)
		}
		heading := finding.Say("Harness %s (%s), Node.js %s, profile %s", env.DshVersion, env.DshOrigin, env.Node, finding.List(names))
		if env.Checkout {
			heading = finding.Say("Files in %s, rules of Harness %s, profile %s", env.DshHome, cmp.Or(env.DshVersion, env.SupportedDsh), finding.List(names))
		}
		p.say("", p.faint, heading)
		p.blank()
	}
	p.findings(report.Issues)
	if notes := gapNotes(report); notes != nil {
		for _, note := range notes {
			p.say("", p.plain, note.reason)
			for _, names := range note.names() {
				p.say(indent, p.faint, names)
			}
		}
		p.blank()
	}
	for _, note := range ignoreNotes(report) {
		p.say("", p.plain, note)
	}
	p.say("", p.verdictStyle(report.Summary), scanVerdict(report))
	if report.Summary.Errors == 0 && len(report.Profiles) > 0 && !env.Checkout {
		p.say("", p.faint, finding.Say("A scan runs no plugin. If the Harness still fails, run: dsh-doctor recover"))
	}
}

func scanVerdict(report *scan.Report) finding.Text {
	checks := finding.Say("%d checks passed", report.Checks.Passed)
	if report.Environment.Checkout {
		checks = finding.Say("%s, %d skipped", checks, report.Checks.Skipped)
	} else if report.Checks.Skipped > 0 {
		checks = finding.Say("%s, %d skipped until this is fixed", checks, report.Checks.Skipped)
	}
	return finding.Say("%s, %s. Nothing was changed.", tally(report.Summary), checks)
}

func (p *Printer) booted(booted *doctor.Booted) {
	p.findings(booted.Issues)
	summary := finding.Count(booted.Issues)
	var verdict finding.Text
	switch booted.Status {
	case boot.Passed:
		verdict = finding.Say("Profile %q boots.", booted.Profile)
	case boot.AlreadyRunning:
		verdict = finding.Say("Profile %q is already running at http://127.0.0.1:%d.", booted.Profile, booted.Port)
	case boot.Degraded:
		verdict = finding.Say("Profile %q boots, but without some plugin.", booted.Profile)
	case boot.SpawnError:
		verdict = finding.Say("Profile %q could not be tried.", booted.Profile)
	default:
		verdict = finding.Say("Profile %q does not boot.", booted.Profile)
	}
	if model := booted.Model; model != nil && model.Status == "passed" {
		verdict = verdict.Then(finding.Say("The model %s answered.", model.Model))
	} else if model != nil && model.Status == "skipped" {
		verdict = verdict.Then(finding.Say("The model was not tried."))
	}
	if summary.Fails(true) {
		verdict = verdict.Then(finding.Say("%s.", tally(summary)))
	}
	if booted.Boots > 1 {
		verdict = verdict.Then(finding.Say("That took %d trial boots.", booted.Boots))
	}
	if booted.CheckpointID != "" {
		verdict = verdict.Then(finding.Say("Its files are saved as healthy checkpoint %s.", checkpoint.Short(booted.CheckpointID)))
	}
	p.say("", p.verdictStyle(summary), verdict)
}

func (p *Printer) saved(saved *doctor.Saved) {
	if p.booted(saved.Boot); !saved.IsHealthy() {
		p.say("", p.yellow, finding.Say("Saved as checkpoint %s, which is not healthy: recover will not go back to it.", saved.ShortID()))
	}
}

func localTime(stamp string) string {
	if t, err := time.Parse(time.RFC3339, stamp); err == nil {
		return t.Local().Format(time.DateTime)
	}
	return stamp
}

func (p *Printer) checkpoints(list []*checkpoint.Checkpoint) {
	if len(list) == 0 {
		p.step("", finding.Step{Why: finding.Say("There is no checkpoint yet. Make one while the Harness works:"), Command: finding.Doctor("", "checkpoint")})
		return
	}
	layout := func(id, saved, kind, profile any) string {
		return fmt.Sprintf("%s  %s  %s  %s", padded(id, 8), padded(saved, 19), padded(kind, 10), profile)
	}
	p.line("", p.faint.Render(layout(finding.Say("ID"), finding.Say("SAVED"), finding.Say("KIND"), finding.Say("PROFILE"))))
	for _, c := range list {
		style, row := p.plain, layout(c.ShortID(), localTime(c.CreatedAt), labelOf(c.Kind), c.Profile)
		switch {
		case c.Verify() != nil:
			style, row = p.red, finding.Say("%s  (damaged)", row).String()
		case c.IsHealthy():
			style = p.green
		case c.Pinned:
			row = finding.Say("%s  (holds what a repair set aside)", row).String()
		}
		p.line("", style.Render(p.safe(row)))
	}
}

func (p *Printer) changes(changes *doctor.Changes) {
	from := finding.Say("%s checkpoint %s of %s", labelOf(changes.Checkpoint.Kind), changes.Checkpoint.ShortID(), localTime(changes.Checkpoint.CreatedAt))
	plugins := changes.Plugins
	if changes.Harness != nil {
		plugins = append([]checkpoint.PluginChange{*changes.Harness}, plugins...)
	}
	if len(plugins)+len(changes.Files) == 0 {
		p.say("", p.green, finding.Say("Nothing has changed since %s.", from))
		return
	}
	p.say("", p.bold, finding.Say("Changes since %s", from))
	p.blank()
	for _, plugin := range plugins {
		switch {
		case plugin.Then == "":
			p.say(indent, p.green, finding.Say("added    %s (%s)", plugin.Name, plugin.Now))
		case plugin.Now == "":
			p.say(indent, p.red, finding.Say("removed  %s (%s)", plugin.Name, plugin.Then))
		default:
			p.say(indent, p.yellow, finding.Say("changed  %s (%s to %s)", plugin.Name, plugin.Then, plugin.Now))
		}
	}
	if len(plugins) > 0 {
		p.blank()
	}
	p.diffs(changes.Files)
}

func (p *Printer) diffs(files []checkpoint.FileDiff) {
	const maxFiles = 8
	for _, file := range files[:min(len(files), maxFiles)] {
		if file.Diff == "" {
			p.line(indent, p.faint.Render(p.safe(finding.Say("%s (%s)", file.File, labelOf(file.Status)).String())))
			continue
		}
		p.line(indent, p.faint.Render(p.safe(file.File)))
		for line := range strings.SplitSeq(p.filter.String(file.Diff), "\n") {
			style := p.plain
			switch {
			case strings.HasPrefix(line, "+"):
				style = p.green
			case strings.HasPrefix(line, "-"):
				style = p.red
			case strings.HasPrefix(line, "@"):
				style = p.faint
			}
			p.line(indent, style.Render(strings.ReplaceAll(line, "\t", "→   ")))
		}
	}
	if len(files) > maxFiles {
		p.say(indent, p.faint, finding.Say("and %d more", len(files)-maxFiles))
	}
	if len(files) > 0 {
		p.blank()
	}
}

func (p *Printer) rolledBack(result *recover.RolledBack) {
	if result.UndoID == "" {
		p.say("", p.green, finding.Say("Profile %q already matches checkpoint %s. Nothing was changed.", result.Profile, result.ShortID()))
		return
	}
	p.diffs(result.Changes)
	p.say("", p.green, finding.Say("Profile %q is back at %s checkpoint %s of %s.", result.Profile, labelOf(result.Kind), result.ShortID(), localTime(result.CreatedAt)))
	if slices.ContainsFunc(result.Changes, func(file checkpoint.FileDiff) bool { return session.IsLogName(file.File) }) {
		p.say("", p.yellow, finding.Say("The session logs that this replaced, with any turns added since, are kept for good in checkpoint %s.", checkpoint.Short(result.UndoID)))
	}
	p.step("", finding.Step{Why: finding.Say("To undo this:"), Command: finding.Doctor("", "rollback", checkpoint.Short(result.UndoID))})
}
