package report

import (
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/doctor/detached"
	"dsh-doctor/internal/finding"
)

func (p *Printer) notice(notice doctor.Notice) {
	for _, step := range notice {
		p.step("", step)
	}
}

func (p *Printer) status(status *detached.Status) {
	for _, repair := range status.Repairs {
		if p.headline(finding.Say("done").String(), p.green, p.plain, repair.Why, ""); repair.Command != "" {
			p.step("      ", finding.Step{Why: finding.Say("To bring it back once it is fixed:"), Command: repair.Command})
		}
	}
	if len(status.Repairs) > 0 {
		p.blank()
	}
	p.findings(status.Issues)
	next := doctor.Notice{{Why: finding.Say("To stop it:"), Command: finding.Doctor("", "stop")}}
	if status.Already && status.Running {
		p.say("", p.yellow, finding.Say("A Harness was started for this home already, so nothing was done."))
	}
	switch since := localTime(status.StartedAt); {
	case status.Running && status.Pid == 0:
		p.say("", p.yellow, finding.Say("Profile %q is running (pid %d), but its supervisor was killed.", status.Profile, status.HarnessPid))
		next = doctor.Notice{{Why: finding.Say("To have it looked after again:"), Command: finding.Doctor("", "restart")}}
	case status.Unresponsive:
		p.say("", p.red, finding.Say("Profile %q is running, but does not answer at %s.", status.Profile, status.URL))
		next = doctor.Notice{{Why: finding.Say("To start it afresh:"), Command: finding.Doctor("", "restart")}}
	case status.State == "up" && status.URL != "":
		p.say("", p.green, finding.Say("Profile %q is running at %s (pid %d, since %s).", status.Profile, status.URL, status.Pid, since))
	case status.State == "up":
		p.say("", p.green, finding.Say("Profile %q is running (pid %d, since %s).", status.Profile, status.Pid, since))
	case status.Running:
		p.say("", p.yellow, finding.Say("Profile %q is not up yet: the supervisor (pid %d) is starting or repairing it.", status.Profile, status.Pid))
	case status.State == detached.GaveUp:
		p.say("", p.red, finding.Say("Profile %q is not running: the Doctor gave up starting it.", status.Profile))
		next = status.Next
	case status.PortOpen:
		p.say("", p.yellow, finding.Say("The Doctor runs no Harness for this home, but something else answers on its port."))
		return
	default:
		p.say("", p.plain, finding.Say("The Doctor runs no Harness for this home."))
		next = doctor.Notice{{Why: finding.Say("To start one in the background:"), Command: finding.Doctor("", "start")}}
	}
	if status.Running && status.Starts > 1 {
		p.say("", p.plain, finding.Say("It has been started %d times.", status.Starts))
	}
	if status.StartedAt != "" {
		p.say("", p.faint, finding.Say("Log: %s", status.LogFile))
	}
	p.notice(next)
}

func (p *Printer) ended(ended *detached.Ended) {
	if ended.Stopped {
		p.say("", p.green, finding.Say("The Harness has stopped."))
	} else {
		p.say("", p.plain, finding.Say("The Doctor runs no Harness for this home."))
	}
}

// Address prints where the rescue page is. Its token is the one secret that must reach the user, so this alone bypasses the filter.
func (p *Printer) Address(why finding.Text, url string) {
	p.say("", p.plain, why)
	p.line(indent, p.cyan.Render(url))
}
