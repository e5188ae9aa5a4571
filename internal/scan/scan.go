// Package scan is one table of checks. It only reads, runs no plugin code and uses no network.
package scan

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/parallel"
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
	name  string
	needs need
	run   func(Subject) findings
	// wants, unless nil, is what a checkout must have for the check to see everything.
	wants need
}

var machineChecks = []struct {
	name  string
	needs need
	run   func(harness.Setup) findings
}{
	{"node", onItsHost, checkNode},
	{"platform", onItsHost, checkPlatform},
	{"installation", orInCheckout(always, func(s Subject) finding.Text { return unless(s.Install != nil, noHarness) }), checkInstallation},
	{"interrupted-repair", onItsHost, checkJournal},
	{"fallback-links", onItsHost, checkFallback},
	{"dotenv", hasHome, checkDotenvs},
}

// profileChecks are in the order in which recover takes their findings: files that must parse come first.
var profileChecks = []check{
	{"permissions", onItsHost, checkPermissions, nil},
	{"owner", always, checkOwner, nil},
	{"locks", onItsHost, checkLocks, nil},
	{"manifest", always, checkManifest, nil},
	{"patches", always, checkUserPatches, nil},
	{"workspace", always, checkWorkspace, nil},
	{"repeated-bundles", hasManifest, checkRepeatedBundles, nil},
	{"dependencies", allOf(listsBundles, hasPlugins), checkDependencies, nil},
	{"bundles", listsBundles, checkBundles, whole},
	{"lost-plugins", hasBundles, checkLostPlugins, nil},
	{"sources", hasManifest, checkSources, nil},
	{"core-bundles", hasRows, checkCoreBundles, whole},
	{"row-shapes", hasRows, checkRowShapes, whole},
	{"duplicate-rows", hasRows, checkDuplicateRows, whole},
	{"compatibility", composed, checkCompatibility, nil},
	{"row-names", hasRows, checkRowNames, whole},
	{"essential-rows", allOf(hasHarness, hasRows), checkEssentialRows, whole},
	{"browser-halves", composed, checkBrowserHalves, nil},
	{"core-copies", composed, checkCoreCopies, nil},
	{"version-ranges", composed, checkRanges, nil},
	{"misplaced-keys", hasRows, checkStrayKeys, whole},
	{"exposure", hasRows, checkExposure, nil},
	{"dropped-keys", hasRows, checkDroppedKeys, whole},
	{"patch-values", always, checkPatchValues, nil},
	{"known-plugins", composed, func(s Subject) findings { return checkKnownPlugins(s, harness.Platform()) }, nil},
	{"second-names", hasBundles, checkOtherNames, nil},
	{"inactive-dependencies", composed, checkInactiveDependencies, nil},
	{"windows", allOf(onItsHost, composed), func(s Subject) findings { return checkWindows(s, harness.Platform(), runtime.GOARCH) }, nil},
	{"unmatched-overrides", hasRows, checkSkippedEntries, whole},
	{"switched-off", hasRows, checkSwitchedOff, whole},
	{"settings", hasHome, checkSettings, nil},
	{"credentials", hasHome, checkCredentials, onItsHost},
	{"storages", allOf(onItsHost, hasHarness), checkStorages, nil},
	{"settings-sections", configured, checkSections, nil},
	{"model-route", configured, checkRoute, onItsHost},
	{"preset", configured, checkPreset, nil},
	{"logs", onItsHost, checkLogs, nil},
	{"checkpoint", onItsHost, checkCheckpoint, nil},
}

// Tally counts checks.
type Tally struct {
	Passed  int `json:"passed"`
	Skipped int `json:"skipped"`
	// Gaps names the checks that were skipped, or that saw only a part.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Gap is a check that did not run in full.
type Gap struct {
	Check   string       `json:"check"`
	Profile string       `json:"profile,omitempty"`
	Partial bool         `json:"partial,omitempty"`
	Reason  finding.Text `json:"reason"`
}

// skips records a skipped check, if there is a reason to skip it.
func (t *Tally) skips(check, profile string, reason finding.Text) bool {
	if !reason.IsZero() {
		t.Skipped++
		t.Gaps = append(t.Gaps, Gap{Check: check, Profile: profile, Reason: reason})
	}
	return !reason.IsZero()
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
	machine := Subject{Profile: &harness.Profile{Setup: setup}}
	for _, check := range machineChecks {
		if r.skips(check.name, "", check.needs(machine)) {
			continue
		}
		found := check.run(setup)
		for i := range found {
			found[i] = machine.offerSteps(found[i], profile)
		}
		r.add(found)
	}
}

func (r *Result) checkProfile(s Subject) {
	if absent := checkReachable(s); absent != nil {
		r.add(s.Annotate(absent))
		return
	}
	results := make([]Result, len(profileChecks))
	parallel.Each(profileChecks, func(i int, check check) { results[i].check(s, check) })
	r.merge(results)
}

func (r *Result) check(s Subject, check check) {
	if r.skips(check.name, s.Name, check.needs(s)) {
		return
	}
	found := cutShort(s, check.name, check.run(s))
	if s.Checkout != nil {
		// Git keeps no private mode, and a key has no place in a repository.
		found = slices.DeleteFunc(found, func(f finding.Finding) bool {
			return f.Code == finding.CredentialsMode || f.Code == finding.CredentialMissing
		})
		if check.wants != nil && !check.wants(s).IsZero() {
			r.Gaps = append(r.Gaps, Gap{check.name, s.Name, true, check.wants(s)})
		}
	}
	r.add(s.Annotate(found))
}

func (r *Result) merge(results []Result) {
	for _, result := range results {
		r.Findings, r.Gaps = append(r.Findings, result.Findings...), append(r.Gaps, result.Gaps...)
		r.Passed, r.Skipped = r.Passed+result.Passed, r.Skipped+result.Skipped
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
