// Package scan is one table of checks. It only reads, runs no plugin code and uses no network.
package scan

import (
	"sync"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

type findings = []finding.Finding

// Subject is the profile under examination, with what several checks share.
type Subject struct {
	*harness.Profile
	// Baseline is the last healthy checkpoint, or nil.
	Baseline func() *checkpoint.Baseline
}

// NewSubject wraps a profile. Its checkpoint is read only when something asks for it.
func NewSubject(p *harness.Profile) Subject {
	return Subject{p, sync.OnceValue(func() *checkpoint.Baseline { return checkpoint.LastHealthy(p) })}
}

// After is the subject as it would be after changes.
func (s Subject) After(changes harness.Draft) Subject {
	return Subject{s.Profile.After(changes), s.Baseline}
}

// check is skipped while something deeper is wrong, so that one cause stays one finding.
type check struct {
	needs func(Subject) bool
	run   func(Subject) findings
}

func always(Subject) bool        { return true }
func installed(s Subject) bool   { return s.Install != nil }
func hasManifest(s Subject) bool { return s.Manifest.Sound() }
func hasBundles(s Subject) bool  { return s.Install != nil && s.Manifest.Sound() }
func composed(s Subject) bool    { return s.Install != nil && s.Composed() }

var machineChecks = []func(harness.Setup) findings{
	checkNode, checkPlatform, checkInstallation, checkJournal, checkFallback, checkDotenvs, checkLocks,
}

// profileChecks are in the order in which recover takes their findings: files that must parse come first.
var profileChecks = []check{
	{always, checkPermissions},
	{always, checkManifest},
	{always, checkUserPatches},
	{always, checkWorkspace},
	{hasManifest, checkRepeatedBundles},
	{hasBundles, checkDependencies},
	{hasBundles, checkBundles},
	{hasBundles, checkLostPlugins},
	{hasManifest, checkSources},
	{composed, checkCoreBundles},
	{composed, checkRowShapes},
	{composed, checkDuplicateRows},
	{composed, checkRowNames},
	{composed, checkEssentialRows},
	{composed, checkCoreCopies},
	{composed, checkSkippedEntries},
	{composed, checkSwitchedOff},
	{always, checkSettings},
	{always, checkCredentials},
	{installed, checkStorages},
	{always, checkCheckpoint},
}

// Tally counts checks.
type Tally struct {
	Passed  int `json:"passed"`
	Skipped int `json:"skipped"`
}

// Result is what a run of checks found.
type Result struct {
	Findings []finding.Finding
	Tally
}

func (r *Result) add(found findings) {
	if !finding.Count(found).Fails(true) {
		r.Passed++
	}
	r.Findings = append(r.Findings, found...)
}

func (r *Result) checkMachine(setup harness.Setup, profile string) {
	for _, run := range machineChecks {
		found := run(setup)
		for i := range found {
			found[i] = offerRecovery(found[i], profile)
		}
		r.add(found)
	}
}

func (r *Result) checkProfile(s Subject) {
	if absent := checkExists(s); absent != nil {
		r.add(s.Annotate(absent))
		return
	}
	for _, check := range profileChecks {
		if check.needs(s) {
			r.add(s.Annotate(check.run(s)))
		} else {
			r.Skipped++
		}
	}
}

// Run checks the machine and one profile.
func Run(s Subject) Result {
	var result Result
	result.checkMachine(s.Setup, s.Name)
	result.checkProfile(s)
	result.Findings = finding.Tidy(result.Findings)
	return result
}
