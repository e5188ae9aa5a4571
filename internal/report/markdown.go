package report

import (
	"cmp"
	"fmt"
	"strings"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
)

// These keep a summary short enough to paste. Its JSON has everything.
const (
	maxIssues     = 25
	maxPlugins    = 100
	maxResults    = 10
	maxLines      = 12
	maxLineLength = 400
	blockWidth    = 120
)

// Markdown prints a summary for a bug report. Whatever comes from a file or a plugin stands in a code span or
// a fenced block, because no escape keeps a code host from linking a URL or an @name in running text.
func (p *Printer) Markdown(s *doctor.Summary) {
	p.heading("##", finding.Say("dsh-doctor report"))
	p.tableHead(finding.Say("Harness"), finding.Say("Node.js"), finding.Say("System"), finding.Say("Doctor"), finding.Say("Made"))
	dsh := finding.Say("not found").String()
	if s.DshOrigin != "" {
		dsh = fmt.Sprintf("%s (%s)", s.DshVersion, s.DshOrigin)
	}
	p.tableRow(dsh, cmp.Or(s.Node, finding.Say("not found").String()), s.Platform+" "+s.Arch, s.DoctorVersion, s.GeneratedAt)
	p.blank()
	p.heading("###", finding.Say("Cause"))
	p.fenced(p.clipped("", s.RootCause.String()))

	p.heading("###", finding.Say("Findings: %s", tally(s.Summary)))
	p.sharedIssues(s.Issues)
	if failed := s.LastFailedBoot; failed != nil {
		p.heading("###", finding.Say("Last failed boot"))
		p.paragraph(finding.Say("Profile %s did not boot at %s (%s). The Doctor's run ended as %s.", p.span(failed.Profile), p.span(failed.At), p.span(string(failed.Status)), p.span(labelOf(failed.Phase))))
		p.sharedIssues(failed.Issues)
	}
	for _, profile := range s.Profiles {
		p.heading("###", finding.Say("Plugins of profile %s", p.span(profile.Name)))
		p.sharedPlugins(profile.Plugins)
	}
	p.heading("###", finding.Say("Recent Doctor runs"))
	if s.HistoryDamaged {
		p.paragraph(finding.Say("The history is damaged, so runs may be missing."))
	} else if len(s.Runs) == 0 {
		p.paragraph(finding.Say("No repair has been run."))
	}
	p.sharedRuns(s.Runs)
	p.line("", finding.Say("Secrets, user names and private paths are masked. Nothing was uploaded.").String())
}

func (p *Printer) sharedIssues(issues []doctor.SharedIssue) {
	for _, issue := range issues[:min(len(issues), maxIssues)] {
		lines := p.clipped("", fmt.Sprintf("%s  %s  [%s]", labelOf(issue.Severity), issue.Title, issue.Code))
		if issue.Severity != finding.Info {
			lines = append(lines, p.clipped(indent, position(issue.File, issue.Line))...)
			lines = append(lines, p.clipped(indent, issue.Message.String())...)
			if issue.Package != "" {
				lines = append(lines, p.clipped(indent, finding.Say("Culprit: %s", issue.Package).String())...)
			}
			lines = append(lines, p.clipped(indent+"> ", issue.Evidence)...)
		}
		p.fenced(lines)
	}
	p.leftOut(len(issues) - maxIssues)
}

func (p *Printer) sharedPlugins(plugins []doctor.SharedPlugin) {
	if len(plugins) == 0 {
		p.paragraph(finding.Say("None could be read."))
		return
	}
	p.tableHead(finding.Say("Package"), finding.Say("Version"), finding.Say("Source"), finding.Say("State"))
	for _, plugin := range plugins[:min(len(plugins), maxPlugins)] {
		p.tableRow(plugin.Name, plugin.Version, plugin.Source, labelOf(plugin.State))
	}
	p.blank()
	p.leftOut(len(plugins) - maxPlugins)
}

func (p *Printer) sharedRuns(runs []doctor.SharedRun) {
	for _, run := range runs {
		lines := p.clipped("", fmt.Sprintf("%s  %s  %s", run.StartedAt, run.Profile, labelOf(run.Phase)))
		for _, result := range run.Results[:min(len(run.Results), maxResults)] {
			lines = append(lines, p.clipped(indent+"- ", result.Message.String())...)
		}
		lines = append(lines, p.clipped(indent, run.Error.String())...)
		if len(run.Blocking) > 0 {
			lines = append(lines, p.clipped(indent, fmt.Sprint(run.Blocking))...)
		}
		p.fenced(lines)
		p.leftOut(len(run.Results) - maxResults)
	}
}

func (p *Printer) leftOut(n int) {
	if n > 0 {
		p.paragraph(finding.Say("%d more are in `dsh-doctor report --json`.", n))
	}
}

func (p *Printer) heading(level string, text finding.Text) {
	p.paragraph(finding.Say("%s %s", level, text))
}

// paragraph takes only the Doctor's own words, and spans.
func (p *Printer) paragraph(text finding.Text) {
	p.line("", text.String())
	p.blank()
}

func (p *Printer) tableHead(titles ...finding.Text) {
	head := "|"
	for _, title := range titles {
		head += " " + title.String() + " |"
	}
	p.line("", head)
	p.line("", "|"+strings.Repeat("---|", len(titles)))
}

func (p *Printer) tableRow(cells ...string) {
	row := "|"
	for _, cell := range cells {
		row += " " + p.span(cell) + " |"
	}
	p.line("", row)
}

// span swaps the two characters that could end a code span or its table cell for ones that look alike.
func (p *Printer) span(text string) string {
	if text = strings.TrimSpace(p.safe(text)); text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", "|", "¦").Replace(shorten(text)) + "`"
}

// clipped filters text before it cuts it short, since half a secret is harder to know.
func (p *Printer) clipped(prefix, text string) (lines []string) {
	for line := range strings.Lines(p.filter.String(text)) {
		if len(lines) >= maxLines {
			return append(lines, prefix+"…")
		}
		for _, piece := range wrap(shorten(strings.TrimSpace(line)), blockWidth) {
			lines = append(lines, prefix+piece)
		}
	}
	return lines
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxLineLength {
		return string(runes[:maxLineLength]) + "…"
	}
	return text
}

// fenced makes its fence longer than any run of backticks inside.
func (p *Printer) fenced(lines []string) {
	body, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	p.line("", fence+"text\n"+body+"\n"+fence)
	p.blank()
}
