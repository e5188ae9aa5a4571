package scan

import (
	"os"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
)

func checkJournal(setup harness.Setup) findings {
	journal, err := checkpoint.ReadJournal(setup.Home)
	place := finding.InFile(checkpoint.JournalPath(setup.Home))
	switch {
	case err != nil:
		return findings{finding.New(finding.RepairInterrupted, finding.Say("A repair was interrupted, and its journal cannot be read"),
			finding.Say("Some files may be half repaired. The newest pre-repair checkpoint has them as they were, and the next command that may write sets the journal aside.")).
			At(place).Needing(finding.Manual).Try(finding.Say("List the checkpoints:"), finding.Doctor("", "checkpoint", "list"))}
	case journal == nil || journal.Pid == os.Getpid():
		return nil
	case proc.Alive(journal.Pid):
		return findings{finding.New(finding.RepairInterrupted, finding.Say("A repair of profile %q has not finished", journal.Profile),
			finding.Say("Another dsh-doctor seems to be at work, so what this scan saw may be about to change.")).At(place).Needing(finding.None)}
	}
	return findings{finding.New(finding.RepairInterrupted, finding.Say("A repair of profile %q was interrupted", journal.Profile),
		finding.Say("Some files may be half repaired. The next command that may write puts them back first.")).At(place)}
}

func checkCheckpoint(s Subject) findings {
	if checkpoint.NewestHealthy(s.Home, s.Name) != nil {
		return nil
	}
	return findings{finding.New(finding.NoCheckpoint, finding.Say("Profile %q has no healthy checkpoint yet", s.Name),
		finding.Say("With one, the Doctor can say what changed and go back to what worked.")).
		Try(finding.Say("Make one while the Harness works:"), finding.Doctor(s.Name, "checkpoint"))}
}

func checkSwitchedOff(s Subject) (found findings) {
	byDoctor := map[string]bool{}
	for _, off := range checkpoint.ReadLedger(s.Profile) {
		for _, id := range off.Rows {
			byDoctor[id] = true
		}
		found = append(found, finding.New(finding.PluginDisabled, finding.Say("The Doctor switched off %s", off.Plugin),
			finding.Say("It was keeping the Harness from working.")).Blaming(off.Plugin, "").
			Try(finding.Say("Once it is fixed, bring it back:"), finding.Doctor(s.Name, "enable", off.Plugin)))
	}
	for _, row := range s.Rows() {
		switched := row.Last("disabled")
		if switched == nil || switched.Layer.Bundle != nil || s.State(row) != harness.Off || byDoctor[row.ID()] || !switched.Value.Truthy() {
			continue
		}
		off := finding.New(finding.PluginDisabled, finding.Say("You switched off %s", row.Plugin()),
			finding.Say("The Doctor leaves it off.")).Blaming(row.Plugin(), row.ID()).At(RowAt(row, "disabled", finding.Text{}))
		if text := switched.Value.Str(); text == "no" || text == "off" || text == "false" {
			off.Title = finding.Say("%s is switched off, which is probably not what you meant", row.Plugin())
			off.Message = finding.Say("The Harness reads %q as text, and any text means disabled. Write false, without quotes.", text)
			off = off.As(finding.Warning).Needing(finding.Manual)
		}
		found = append(found, off)
	}
	return found
}
