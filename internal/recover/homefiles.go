package recover

import (
	"bytes"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/dotenv"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/storage"
)

func tightenMode(s scan.Subject, f finding.Finding) []*Action {
	e := newEdit(s, ChangeOne, "tighten-file-mode")
	e.changes = []change{{path: f.File, as: checkpoint.ModeOnly, mode: 0o600}}
	return one(e.done(finding.Say("Make %s private (mode 600)", filepath.Base(f.File)), finding.Say("Its content is neither changed nor copied.")))
}

func commentOutVariables(s scan.Subject, f finding.Finding) []*Action {
	content := s.Read(f.File).Data
	for _, entry := range slices.Backward(dotenv.Parse(content)) {
		if s.Refuses(f.File, entry.Name) {
			commented := bytes.ReplaceAll(content[entry.Start:entry.End], []byte("\n"), []byte("\n# "))
			content = slices.Concat(content[:entry.Start], []byte("# "), commented, content[entry.End:])
		}
	}
	e := newEdit(s, ChangeOne, "comment-out-variable")
	e.write(f.File)(content, nil)
	return one(e.done(finding.Say("Comment out %s in the home's .env", finding.List(f.Names)), finding.Say("The Harness then runs without it, until you set it in your shell.")))
}

func repairStore(s scan.Subject, f finding.Finding) []*Action {
	store, name := s.Stores()[f.File], filepath.Base(f.File)
	if store.Cache {
		e := newEdit(s, Mend, "clear-cache")
		e.write(f.File)(nil, nil)
		return one(e.done(finding.Say("Clear the cache %s", name), finding.Say("The Harness refills it from your sessions.")))
	}
	var actions []*Action
	if damage := storage.Inspect(store, s.ReadUpTo(f.File, harness.MaxStorageBytes).Data); damage != nil && damage.Rebuilt != nil {
		e := newEdit(s, ChangeOne, "salvage-store")
		if damage.Lossless {
			e = newEdit(s, Mend, "mend-file")
		}
		e.setsAside = !damage.Lossless
		e.write(f.File)(damage.Rebuilt, nil)
		actions = append(actions, e.done(finding.Say("Rebuild %s from its sound records", name),
			finding.Say("Records kept: %d. Dropped: %d. The old file stays in the pre-repair checkpoint.", damage.Kept, damage.Dropped)))
	}
	e := newEdit(s, ChangeOne, "set-aside-store")
	e.setsAside = true
	e.write(f.File)(nil, nil)
	return append(actions, e.done(finding.Say("Set aside %s", name),
		finding.Say("The Harness starts a new one. Conversations stay, but not the titles, order or ratings in this file, which stays in the pre-repair checkpoint.")))
}

func removeLock(s scan.Subject, f finding.Finding) []*Action {
	e := newEdit(s, Mend, "remove-stale-lock")
	e.NeedsRestart = false
	e.write(f.File)(nil, nil)
	return one(e.done(finding.Say("Remove the stale lock %s", filepath.Base(f.File)), finding.Say("It holds only the number of a process that has ended.")))
}

func removeEmptyFolder(s scan.Subject, f finding.Finding) []*Action {
	if _, drafted := s.Draft[f.File]; drafted || !scan.IsEmptyFolder(f.File) {
		return nil
	}
	e := newEdit(s, Mend, "remove-empty-folder")
	e.failed = !e.mayWrite(f.File)
	e.removeTrees(f.File)
	return one(e.done(finding.Say("Remove the empty folder %s", filepath.Base(f.File)), finding.Say("The Harness does without this file, or writes it anew.")))
}
