// Package scan is one table of checks. It only reads, runs no plugin code and uses no network.
package scan

import (
	"context"
	"runtime"
	"sync"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/session"
)

type findings = []finding.Finding

// Subject is the profile under examination, with what several checks share.
type Subject struct {
	*harness.Profile
	// Baseline is the last healthy checkpoint, or nil.
	Baseline func() *checkpoint.Baseline
	// Settings is the settings file, which is missing where the profile has none.
	Settings func() harness.YAML
	// thorough lifts the limits that keep the scan command quick.
	thorough bool
	// outcome is what a boot has shown, for findings that explain it.
	outcome  Outcome
	verdicts *verdicts
}

// NewSubject wraps a profile. Its checkpoint is read only when something asks for it.
func NewSubject(p *harness.Profile) Subject {
	return Subject{Baseline: sync.OnceValue(func() *checkpoint.Baseline { return checkpoint.LastHealthy(p) })}.For(p)
}

// For is a subject for the same profile, with the same baseline, after something has changed on disk.
func (s Subject) For(p *harness.Profile) Subject {
	s.verdicts = &verdicts{map[session.Root][]session.Log{}, map[*byte]session.Log{}}
	return s.with(p)
}

// After is the subject as it would be after changes.
func (s Subject) After(changes harness.Draft) Subject { return s.with(s.Profile.After(changes)) }

func (s Subject) with(p *harness.Profile) Subject {
	s.Profile, s.Settings = p, sync.OnceValue(func() harness.YAML { return readSettings(p) })
	return s
}

// Outcome is how a boot went wrong.
type Outcome int

// Degraded means that the Harness came up without something.
const (
	Failed Outcome = iota + 1
	Degraded
)

// Given is the subject for findings that explain an outcome, which then word their consequence to match.
func (s Subject) Given(outcome Outcome) Subject {
	s.outcome = outcome
	return s
}

// check is skipped while something deeper is wrong, so that one cause stays one finding.
type check struct {
	needs func(Subject) bool
	run   func(Subject) findings
}

func always(Subject) bool        { return true }
func hasManifest(s Subject) bool { return s.Manifest.Sound() }
func hasBundles(s Subject) bool  { return installed(s) && s.Manifest.Sound() }
func composed(s Subject) bool    { return installed(s) && s.Composed() }

// installed is false for the desktop app's profile too: the installation at hand is not the one that it runs on.
func installed(s Subject) bool { return s.Install != nil && !s.BelongsToApp() }

func configured(s Subject) bool {
	return composed(s) && (s.Settings().File.Missing() || s.Settings().IsMapOrEmpty())
}

var machineChecks = []func(harness.Setup) findings{
	checkNode, checkPlatform, checkInstallation, checkJournal, checkFallback, checkDotenvs,
}

// profileChecks are in the order in which recover takes their findings: files that must parse come first.
var profileChecks = []check{
	{always, checkPermissions},
	{always, checkOwner},
	{always, checkLocks},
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
	{composed, checkCompatibility},
	{composed, checkRowNames},
	{composed, checkEssentialRows},
	{composed, checkBrowserHalves},
	{composed, checkCoreCopies},
	{composed, checkRanges},
	{composed, checkStrayKeys},
	{composed, checkExposure},
	{composed, checkDroppedKeys},
	{always, checkPatchValues},
	{composed, func(s Subject) findings { return checkKnownPlugins(s, harness.Platform()) }},
	{hasBundles, checkOtherNames},
	{composed, checkInactiveDependencies},
	{composed, func(s Subject) findings { return checkWindows(s, harness.Platform(), runtime.GOARCH) }},
	{composed, checkSkippedEntries},
	{composed, checkSwitchedOff},
	{always, checkSettings},
	{always, checkCredentials},
	{installed, checkStorages},
	{configured, checkSections},
	{configured, checkRoute},
	{configured, checkPreset},
	{always, checkLogs},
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
	if absent := checkReachable(s); absent != nil {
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

// RunOnConfig checks the machine and one profile, as thoroughly as befits a boot, and leaves the session logs out.
func RunOnConfig(s Subject) (result Result) {
	s.thorough = true
	result.checkMachine(s.Setup, s.Name)
	result.checkProfile(s)
	return result
}

// Run is RunOnConfig and the session logs. It fails only when ctx ends.
func Run(ctx context.Context, s Subject) (Result, error) {
	result := RunOnConfig(s)
	err := result.checkSessions(ctx, []Subject{s}, s.Name)
	result.Findings = finding.Tidy(result.Findings)
	return result, err
}
