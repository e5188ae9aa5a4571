package boot

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/proc"
)

// isHarnessCommand recognises `node …/dsh web` and `node …/bin.js --profile name`.
func isHarnessCommand(args []string) bool { return profileInCommand(args) != "" }

func profileInCommand(args []string) string {
	script := slices.IndexFunc(args, func(arg string) bool {
		return slices.Contains([]string{"dsh", "bin.js", "bin.ts"}, filepath.Base(arg))
	})
	// Other programs, the Doctor included, may have such a word among their arguments.
	if script < 0 || script > 0 && !strings.HasPrefix(strings.ToLower(filepath.Base(args[0])), "node") {
		return ""
	}
	return ParseArguments(args[script+1:]).Profile
}

// runsOn reports whether a Harness process uses this profile. What cannot be read is taken to agree.
func runsOn(process proc.Process, p *harness.Profile) bool {
	return (len(process.Args) == 0 || profileInCommand(process.Args) == p.Name) && usesHome(process, p.Home)
}

func inSafeMode(process proc.Process, home harness.Home) bool {
	return process.Env != nil && usesHome(process, safeHomeOf(home))
}

func usesHome(process proc.Process, home harness.Home) bool {
	if process.Env == nil {
		return true
	}
	user := process.Env["HOME"]
	if runtime.GOOS == "windows" {
		user = cmp.Or(process.Env["USERPROFILE"], user)
	}
	theirs := harness.HomeFrom(process.Env["DSH_HOME"], user, process.Cwd)
	// Paths cannot settle it on a disk that ignores case.
	one, _ := os.Stat(string(theirs))
	other, _ := os.Stat(string(home))
	return theirs == home || os.SameFile(one, other)
}

// Writer finds a Harness, of any profile, that may be writing to this home. Session logs have no lock, so this is the only guard.
func Writer(home harness.Home) (pid int, found bool) {
	for _, process := range proc.Find(isHarnessCommand) {
		// On Linux, only another account's process or one that is ending hides its environment.
		if hidden := process.Env == nil && runtime.GOOS == "linux"; !hidden && usesHome(process, home) || inSafeMode(process, home) {
			return process.Pid, true
		}
	}
	return 0, false
}
