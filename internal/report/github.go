package report

import (
	"fmt"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/scan"
)

// GitHub prints a scan as workflow commands. Text from files stands only inside a command, escaped,
// since the runner would obey a command that it found on any other line.
func (p *Printer) GitHub(report *scan.Report) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels := map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
	repo := repositoryOf(report)
	for _, f := range report.Issues {
		at, where := repo.locate(f), ""
		at.standIn = at.standIn || at.outside
		if !at.outside {
			where = fmt.Sprintf("file=%s,line=%d,", property.Replace(p.safe(at.path)), max(at.line, 1))
			if at.column > 0 {
				where += fmt.Sprintf("col=%d,", at.column)
			}
		}
		// The job's log shows the message alone.
		message := p.safe(f.Title.String()) + "\n" + p.describe(f, at)
		if !at.standIn {
			message += "\n" + p.safe(position(at.path, at.line))
		}
		p.line("", fmt.Sprintf("::%s %stitle=%s::%s", levels[f.Severity], where, f.Code, data.Replace(message)))
	}
	var gaps []string
	for _, note := range gapNotes(report) {
		gaps = append(gaps, p.safe(note.text().String()))
	}
	if gaps != nil {
		p.line("", fmt.Sprintf("::notice title=%s::%s", property.Replace(finding.Say("Not every check ran").String()), data.Replace(strings.Join(gaps, "\n"))))
	}
	for _, note := range append(ignoreNotes(report), scanVerdict(report)) {
		p.say("", p.plain, note)
	}
}
