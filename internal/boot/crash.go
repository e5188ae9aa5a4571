package boot

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// IsService reports whether a profile runs until it is stopped. Any other carries out a task, which a second start would repeat.
func IsService(p *harness.Profile) bool {
	return !slices.ContainsFunc(p.Rows(), func(row *harness.Row) bool { return isRunner(p, row) && p.State(row) != harness.Off })
}

// ExplainCrash describes the end of a Harness that had been up. It blames the plugin nearest the top of the stack, if there is one.
func ExplainCrash(s scan.Subject, exit Exit, after time.Duration) finding.Finding {
	after = after.Round(time.Second)
	said := finding.Say("It exited with status %d after %s.", exit.Status, after)
	lines := strings.Split(filepath.ToSlash(exit.thrown+"\n"+exit.exitStack), "\n")
	quoted := ""
	if thrown := strings.Split(exit.thrown, "\n"); exit.thrown != "" {
		quoted = message(thrown[0], thrown[1:])
	}
	suspects := pluginSuspects(s)
	for _, frame := range lines {
		if !strings.HasPrefix(strings.TrimSpace(frame), "at ") {
			continue // a message may name any file
		}
		for _, sus := range suspects {
			for _, row := range sus.rows {
				if inTrace(s.Resolve(row.Specifier()), frame) {
					return finding.New(finding.PluginFailed, finding.Say("Profile %q crashed in %s", s.Name, row.Plugin()), said).
						Blaming(row.Plugin(), row.ID()).Quoting(quoted).Needing(finding.Manual)
				}
			}
		}
	}
	const killed = 128 + 9
	if exit.Status == killed {
		said = said.Then(finding.Say("Something killed it, as the system does when memory runs out."))
	}
	return finding.New(finding.BootFailed, finding.Say("Profile %q crashed", s.Name), said).Quoting(quoted).Needing(finding.Manual)
}
