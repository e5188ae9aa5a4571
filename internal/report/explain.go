package report

import (
	"fmt"
	"strings"

	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
)

func (p *Printer) explanation(explanation *doctor.Explanation) {
	if kind := explanation.Code; kind != nil {
		p.headline(labelOf(kind.Severity), p.styleOf(kind.Severity), p.bold, finding.Say("%s", kind.Code), "")
		p.blank()
		p.say(indent, p.plain, finding.Say(kind.Meaning))
		p.blank()
		if kind.Recoverability == finding.Automatic || kind.Recoverability == finding.Confirmation {
			p.step(indent, finding.Step{Why: finding.Say("What recover does:").Then(finding.Say(kind.Repair)), Command: finding.Doctor("", "recover")})
		} else {
			p.say(indent, p.plain, finding.Say(kind.Repair))
		}
	}
	for i, row := range explanation.Rows {
		if i > 0 {
			p.blank()
		}
		p.rowStory(row)
	}
	if explanation.Partial {
		p.blank()
		p.step("", finding.Step{Why: finding.Say("A broken layer is left out of this. To see which:"), Command: finding.Doctor("", "scan")})
	}
}

func (p *Printer) rowStory(row doctor.RowStory) {
	style := p.green
	if row.State != "on" {
		style = p.yellow
	}
	p.headline(labelOf(row.State), style, p.bold, finding.Say("%s (%s)", row.ID, row.Name), "")
	p.blank()
	for _, event := range row.History {
		did := map[string]finding.Text{
			"insert": finding.Say("inserts it"), "set": finding.Say("sets %s", event.Key), "replace": finding.Say("replaces %s", event.Key),
			"disable": finding.Say("switches it off"), "enable": finding.Say("switches it on"), "skipped": finding.Say("has an entry for it that is skipped"),
		}[event.Action]
		if event.Dropped != nil {
			did = finding.Say("%s, dropping %s", did, finding.List(event.Dropped))
		}
		where := fmt.Sprintf("%s:%d", event.File, event.Line)
		if event.Layer != event.File {
			where = finding.Say("%s, line %d of its patch,", event.Layer, event.Line).String()
		}
		p.say(indent, p.plain, finding.Say("%s %s", where, did))
	}
	if row.Config != "" {
		p.blank()
		p.say(indent, p.faint, finding.Say("Effective config:"))
		for line := range strings.SplitSeq(p.filter.String(row.Config), "\n") {
			p.line(indent+indent, line)
		}
	}
}
