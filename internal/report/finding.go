package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"dsh-doctor/internal/finding"
)

const indent = "  "

func (p *Printer) styleOf(severity finding.Severity) lipgloss.Style {
	switch severity {
	case finding.Error:
		return p.red
	case finding.Warning:
		return p.yellow
	}
	return p.cyan
}

// findings prints errors and warnings in full, and infos in brief.
func (p *Printer) findings(found []finding.Finding) {
	infos := 0
	for _, f := range found {
		if f.Severity != finding.Info {
			p.finding(f, true)
			continue
		}
		infos++
		p.headline(labelOf(f.Severity), p.cyan, p.plain, f.Title, "["+string(f.Code)+"]")
		for _, step := range f.Next {
			p.step("      ", step)
		}
	}
	if infos > 0 {
		p.blank()
	}
}

// finding leads with the consequence, shows the evidence, says what changed, and offers the safest step first.
func (p *Printer) finding(f finding.Finding, withSteps bool) {
	style := p.styleOf(f.Severity)
	p.headline(labelOf(f.Severity), style, p.bold, f.Title, "["+string(f.Code)+"]")
	p.blank()
	for _, place := range append([]finding.Place{f.Place}, f.Related...) {
		p.place(place, style)
	}
	p.say(indent, p.plain, f.Message)
	if f.Package != "" && !strings.Contains(f.Title.String(), f.Package) {
		p.say(indent, p.plain, finding.Say("Culprit: %s", f.Package))
	}
	p.say(indent, p.plain, f.Changed)
	p.blank()
	if f.Evidence != "" && !strings.Contains(f.Title.String(), f.Evidence) {
		for line := range strings.SplitSeq(p.filter.String(f.Evidence), "\n") {
			p.line(indent, p.faint.Render("> ")+line)
		}
		p.blank()
	}
	if withSteps && len(f.Next) > 0 {
		for _, step := range f.Next {
			p.step(indent, step)
		}
		p.blank()
	}
}

func (p *Printer) place(place finding.Place, style lipgloss.Style) {
	if place.File == "" {
		return
	}
	where := p.safe(place.File)
	if place.Line > 0 {
		where += fmt.Sprintf(":%d:%d", place.Line, place.Column)
	}
	p.line(indent, p.faint.Render(where))
	if excerpt := place.Excerpt; excerpt != nil {
		digits := len(strconv.Itoa(place.Line))
		show := func(text string) string { return strings.ReplaceAll(p.filter.String(text), "\t", "→   ") }
		for i, line := range excerpt.Lines {
			p.line(indent, p.faint.Render(fmt.Sprintf("%*d | ", digits, place.Line-len(excerpt.Lines)+1+i))+show(line))
		}
		last := []rune(excerpt.Lines[len(excerpt.Lines)-1])
		before := lipgloss.Width(show(string(last[:min(excerpt.Offset, len(last))])))
		marker := strings.Repeat("^", max(lipgloss.Width(show(excerpt.Marked)), 1)) + " " + p.safe(excerpt.Label.String())
		p.line(indent, p.faint.Render(strings.Repeat(" ", digits)+" | ")+strings.Repeat(" ", before)+style.Render(strings.TrimSpace(marker)))
	}
	p.blank()
}

// tally words the number of errors and warnings.
func tally(summary finding.Summary) finding.Text {
	errors, warnings := count(summary.Errors, "1 error", "%d errors"), count(summary.Warnings, "1 warning", "%d warnings")
	switch {
	case summary.Errors > 0 && summary.Warnings > 0:
		return finding.Say("%s, %s", errors, warnings)
	case summary.Errors > 0:
		return errors
	case summary.Warnings > 0:
		return warnings
	}
	return finding.Say("No problems")
}

func (p *Printer) verdictStyle(summary finding.Summary) lipgloss.Style {
	switch {
	case summary.Errors > 0:
		return p.red
	case summary.Warnings > 0:
		return p.yellow
	}
	return p.green
}
