package scan

import (
	"runtime"

	"dsh-doctor/internal/harness"
)

// moreChecks are about particular plugins, idle dependencies and Windows. None predicts a failed boot.
var moreChecks = []check{
	{composed, func(s Subject) findings { return checkKnownPlugins(s, harness.Platform()) }},
	{hasBundles, checkOtherNames},
	{composed, checkInactiveDependencies},
	{composed, func(s Subject) findings { return checkWindows(s, harness.Platform(), runtime.GOARCH) }},
}
