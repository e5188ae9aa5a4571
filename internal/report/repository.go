package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// repository places the findings of a scan on files that a code host can show.
type repository struct {
	root   string
	report *scan.Report
}

// spot is a place whose path, with slashes, starts at the repository's root, or at the home if that lies outside it.
type spot struct {
	path         string
	line, column int
	outside      bool
	// standIn says that the fault itself is in no file that a repository would hold.
	standIn bool
}

func repositoryOf(report *scan.Report) repository {
	for dir := report.Environment.DshHome; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if harness.Exists(filepath.Join(dir, ".git")) {
			return repository{dir, report}
		}
	}
	// A runner without git unpacks an archive.
	cwd, _ := os.Getwd() // the scan has already needed it
	return repository{cmp.Or(os.Getenv("GITHUB_WORKSPACE"), cwd), report}
}

// locate falls back on the manifest of the profile concerned, at the line that brings the culprit in.
func (r repository) locate(f finding.Finding) spot {
	if at, ok := r.spotOf(f.Place); ok {
		return at
	}
	var standIns []finding.Place
	for _, profile := range r.report.Profiles {
		if f.Profile == "" || f.Profile == profile.Name {
			manifest := harness.Setup{}.Read(filepath.Join(profile.Path, harness.ManifestName))
			standIns = append(standIns, scan.JSONAt(manifest, finding.Text{}, "dependencies", f.Package), finding.InFile(filepath.Join(profile.Path, harness.PatchName)))
		}
	}
	for _, place := range standIns {
		if at, ok := r.spotOf(place); ok {
			at.standIn = true
			return at
		}
	}
	at, _ := r.relative(finding.InFile(filepath.Join(r.report.Environment.DshHome, harness.PatchName)))
	at.standIn = true
	return at
}

// spotOf refuses folders, installed packages, and session logs, whose paths spell out a project's.
func (r repository) spotOf(place finding.Place) (spot, bool) {
	info, err := os.Stat(place.File)
	at, ok := r.relative(place)
	generated := slices.ContainsFunc(strings.Split(at.path, "/"), func(name string) bool { return name == harness.ModulesName || strings.HasPrefix(name, "--") })
	return at, ok && err == nil && !info.IsDir() && !generated
}

func (r repository) relative(place finding.Place) (spot, bool) {
	base, outside := r.root, !isPublicBelow(r.root, r.report.Environment.DshHome)
	if outside {
		base = r.report.Environment.DshHome
	}
	rel, ok := harness.Within(base, place.File)
	return spot{path: filepath.ToSlash(rel), line: place.Line, column: place.Column, outside: outside}, ok
}

// describe is all that an annotation says below its title, already filtered.
func (p *Printer) describe(f finding.Finding, at spot) string {
	text := f.Message.Then(f.Changed)
	if f.Package != "" && !strings.Contains(f.Title.String(), f.Package) {
		text = text.Then(finding.Say("The culprit is %s.", f.Package))
	}
	if at.standIn && f.File != "" {
		text = text.Then(finding.Say("It was found in %s.", position(f.File, f.Line)))
	}
	lines := []string{p.safe(text.String())}
	for _, step := range f.Next {
		lines = append(lines, p.safe(step.String()))
	}
	return strings.Join(lines, "\n")
}

func position(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
