package scan

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// checkWindows takes the system as arguments so that it can be tested on any.
func checkWindows(s Subject, platform, arch string) findings {
	if platform != "win32" {
		return nil
	}
	workspaces, store := s.workspaces()
	return slices.Concat(s.crashingKoffi(arch), rootWorkspaces(workspaces, store), s.truncatedProject(workspaces))
}

// crashingKoffi finds the two releases whose Windows binaries were cross-compiled, which 3.1.5 took back.
func (s Subject) crashingKoffi(arch string) findings {
	loader := s.ShippedDir(harness.Scope + "dsh-session-persistence-jsonl")
	if arch != "amd64" || loader == "" {
		return nil
	}
	// Both npm and pnpm put it beside the package that loads it. Asking the installation would read every manifest.
	koffi := harness.ParsePackage(s.Read(filepath.Join(harness.RealPath(loader), "..", "..", "koffi", harness.ManifestName)))
	if koffi.Version != "3.1.3" && koffi.Version != "3.1.4" {
		return nil
	}
	return findings{Reinstall(finding.New(finding.KoffiRisk, finding.Say("koffi %s can crash the Harness", koffi.Version),
		finding.Say("The Harness calls Windows through this package, for instance to save a session. On some computers this release ends the process without a message; 3.1.5 and later do not.")).
		At(finding.InFile(koffi.File.Path)))}
}

// workspaces lists the folders in the workspace store, and returns the store's path.
func (s Subject) workspaces() (folders []string, path string) {
	for path, store := range s.Stores() {
		if store.Table != "workspaces" {
			continue
		}
		var document struct {
			Tables struct {
				Workspaces map[string]struct{ Path string }
			}
		}
		_ = json.Unmarshal(s.ReadUpTo(path, harness.MaxStorageBytes).Data, &document) // damage is checkStorages's to report
		for _, workspace := range document.Tables.Workspaces {
			folders = append(folders, workspace.Path)
		}
		slices.Sort(folders)
		return folders, path
	}
	return nil, ""
}

func rootWorkspaces(workspaces []string, store string) (found findings) {
	for _, folder := range workspaces {
		if len(folder) == 3 && folder[1:] == `:\` {
			drive := folder[:2]
			found = append(found, finding.New(finding.RootWorkspace, finding.Say("The workspace at the root of drive %s cannot start a session", drive),
				finding.Say("The Harness tries to create a new session's folder, and for the root of a drive Windows answers EPERM.")).
				At(finding.InFile(store)).About(drive).Try(finding.Say("In the Harness, add a folder on that drive as a workspace, and remove this one."), ""))
		}
	}
	return found
}

// truncatedProject looks at the folder that may yet be picked. A path that is already a workspace came through whole.
func (s Subject) truncatedProject(workspaces []string) findings {
	cut := strings.IndexFunc(s.Project, func(r rune) bool {
		return slices.ContainsFunc(utf16.AppendRune(nil, r), func(unit uint16) bool { return unit&0xff == 0 })
	})
	if cut < 0 || slices.Contains(workspaces, s.Project) || !s.pickerTruncates() {
		return nil
	}
	return findings{finding.New(finding.PathTruncation, finding.Say("The Harness's folder dialog cannot pick the current folder"),
		finding.Say("It takes the character %c for the end of the path, so it fails with ENOENT or opens another folder.", []rune(s.Project[cut:])[0])).
		At(finding.InFile(s.Project)).Try(finding.Say("To use this folder as a workspace, first rename it so that its path lacks that character."), "")}
}

// pickerTruncates looks for the faulty loop itself, which tests only the low byte of each UTF-16 unit.
func (s Subject) pickerTruncates() bool {
	const picker = harness.Scope + "dsh-host-directory-picker-"
	mounted := slices.ContainsFunc(s.Rows(), func(row *harness.Row) bool {
		return (row.Name() == picker+"auto" || row.Name() == picker+"native") && s.State(row) != harness.Off
	})
	return mounted && bytes.Contains(s.Read(filepath.Join(s.ShippedDir(picker+"native"), "lib", "worker.cjs")).Data, []byte("bytes[end] !== 0) end += 2"))
}
