package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/scan"
)

// object is a piece of SARIF. The format is deep and is only ever written, so it has no types of its own.
type object = map[string]any

var sarifLevels = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "note"}

// SARIF prints a scan as a SARIF 2.1.0 log.
func (p *Printer) SARIF(report *scan.Report) error {
	repo, seen := repositoryOf(report), map[string]int{}
	results := []object{}
	for i, f := range slices.Concat(report.Issues, report.Ignored) {
		at := repo.locate(f)
		id := fingerprint(f, at)
		seen[id]++
		result := object{
			"ruleId": f.Code, "level": sarifLevels[f.Severity],
			"ruleIndex":           slices.IndexFunc(finding.Catalogue, func(kind finding.Kind) bool { return kind.Code == f.Code }),
			"message":             sarifMessage(p.safe(f.Title.String()) + "\n" + p.describe(f, at)),
			"locations":           []object{sarifLocation(at)},
			"partialFingerprints": object{"dshDoctorFinding/v1": fmt.Sprintf("%s:%d", id, seen[id])},
			"suppressions":        []object{},
		}
		if i >= len(report.Issues) {
			result["suppressions"] = []object{{"kind": "external", "justification": "--ignore " + f.Code}}
		}
		if related := repo.relatedLocations(f); related != nil {
			result["relatedLocations"] = related
		}
		results = append(results, result)
	}
	notifications := []object{}
	for _, note := range gapNotes(report) {
		notifications = append(notifications, object{"level": "note", "message": sarifMessage(note.text().String())})
	}
	for _, note := range ignoreNotes(report) {
		notifications = append(notifications, object{"level": "note", "message": sarifMessage(note.String())})
	}
	return p.JSON(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "dsh-doctor", "version": report.Environment.DoctorVersion, "rules": sarifRules()}},
			"columnKind":  "unicodeCodePoints",
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

func sarifRules() (rules []object) {
	for _, kind := range finding.Catalogue {
		meaning := finding.Say(kind.Meaning).String()
		short, _, _ := strings.Cut(meaning, ". ")
		short, _, _ = strings.Cut(short, "。")
		rules = append(rules, object{
			"id": kind.Code, "shortDescription": object{"text": strings.TrimSuffix(short, ".")}, "fullDescription": object{"text": meaning},
			"help":                 object{"text": finding.Say("%s Repair: %s", meaning, finding.Say(kind.Repair))},
			"defaultConfiguration": object{"level": sarifLevels[kind.Severity]},
		})
	}
	return rules
}

// sarifMessage escapes what SARIF would read as a placeholder or a link.
func sarifMessage(text string) object {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

func sarifLocation(at spot) object {
	base := "%SRCROOT%"
	if at.outside {
		base = "DSH_HOME"
	}
	region := object{"startLine": max(at.line, 1)}
	if at.column > 0 {
		region["startColumn"] = at.column
	}
	return object{"physicalLocation": object{"artifactLocation": object{"uri": (&url.URL{Path: at.path}).String(), "uriBaseId": base}, "region": region}}
}

func (r repository) relatedLocations(f finding.Finding) (locations []object) {
	for i, place := range f.Related {
		if at, ok := r.spotOf(place); ok {
			location := sarifLocation(at)
			if location["id"] = i + 1; place.Excerpt != nil && !place.Excerpt.Label.IsZero() {
				location["message"] = sarifMessage(place.Excerpt.Label.String())
			}
			locations = append(locations, location)
		}
	}
	return locations
}

// fingerprint stays the same when lines move, and wherever the repository is checked out.
func fingerprint(f finding.Finding, at spot) string {
	parts := []string{string(f.Code), at.path, f.Package, f.Row}
	for _, name := range f.Names {
		if !filepath.IsAbs(name) && name != fmt.Sprint("line ", f.Line) {
			parts = append(parts, name)
		}
	}
	return checkpoint.Hash([]byte(strings.Join(parts, "\x00")))[:16]
}
