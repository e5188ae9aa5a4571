package harness

import "deps.dev/util/semver"

// IsVersion reports whether text is an npm version.
func IsVersion(text string) bool {
	_, err := semver.NPM.Parse(text)
	return err == nil
}

// Older reports whether version a comes before version b.
func Older(a, b string) bool { return semver.NPM.Compare(a, b) < 0 }

// Excludes reports whether an npm range surely leaves a version out, by npm's
// rules for prereleases. What is no range, such as workspace:*, excludes nothing.
func Excludes(npmRange, version string) bool {
	constraint, err := semver.NPM.ParseConstraint(npmRange)
	return err == nil && IsVersion(version) && !constraint.Match(version)
}

// admits is the Harness's own test of a range, in which a prerelease counts as any other version.
func admits(npmRange, version string) bool {
	constraint, err := semver.NPM.ParseConstraint(npmRange)
	parsed, versionErr := semver.NPM.Parse(version)
	return versionErr != nil || err == nil && npmRange != "" && constraint.MatchVersionPrerelease(parsed)
}
