package scan

import (
	"runtime"
	"slices"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

func checkNode(setup harness.Setup) findings {
	needed, version := setup.Dialect().Node, setup.Node.Version()
	install := finding.Say("Install a current Node.js from https://nodejs.org, open a new terminal, and check:")
	switch {
	case version == "":
		return findings{finding.New(finding.NodeMissing, harnessCannotStart(finding.Say("no working Node.js is on PATH")),
			finding.Say("The Harness is a Node.js program and needs version %s.", needed)).Try(install, "node --version")}
	case harness.Excludes(needed, version):
		return findings{finding.New(finding.NodeVersionUnsupported, harnessCannotStart(finding.Say("Node.js %s is not supported", version)),
			finding.Say("This Harness needs Node.js %s. On other versions it fails with unrelated errors, or exits in silence.", needed)).
			Quoting("v"+version).Try(install, "node --version")}
	case setup.Dialect().NodeAdvised != "" && harness.Excludes(setup.Dialect().NodeAdvised, version):
		return findings{finding.New(finding.NodeVersionUnsupported, finding.Say("This Harness asks for a newer Node.js than %s", version),
			finding.Say("It declares %s and does not enforce it, so it may start and then misbehave.", setup.Dialect().NodeAdvised)).
			As(finding.Warning).Try(install, "node --version")}
	}
	return nil
}

func checkPlatform(harness.Setup) findings {
	if slices.Contains([]string{"linux", "darwin", "windows"}, runtime.GOOS) && slices.Contains([]string{"amd64", "arm64"}, runtime.GOARCH) {
		return nil
	}
	return findings{finding.New(finding.PlatformUnsupported, finding.Say("The Harness may not run on %s/%s", runtime.GOOS, runtime.GOARCH),
		finding.Say("Its native modules are built for Linux, macOS and Windows, on x64 and arm64."))}
}

// Reinstall adds the way out of a missing or broken installation.
func Reinstall(f finding.Finding) finding.Finding {
	return f.Try(finding.Say("Install the Harness afresh (your profiles and sessions stay):"), finding.Command("npm", "install", "--global", harness.CLIPackage))
}

func checkInstallation(setup harness.Setup) findings {
	in := setup.Install
	switch {
	case in == nil:
		return findings{Reinstall(finding.New(finding.HarnessNotFound, finding.Say("No DeepSeek Harness was found"),
			finding.Say("There is no dsh on PATH, none in the npx cache, and none that this home last used. If yours is elsewhere, name it with --dsh.")))}
	case !harness.Exists(in.Bin()):
		return findings{Reinstall(finding.New(finding.InstallationBroken, harnessCannotStart(finding.Say("its installation has no program")),
			finding.Say("The package is there without its built files. A source checkout must be built first.")).At(finding.InFile(in.Bin())))}
	case !harness.IsVersion(in.Version):
		return findings{finding.New(finding.VersionUnknown, finding.Say("The Harness's version cannot be read"),
			finding.Say("The checks assume the newest version that the Doctor knows.")).At(finding.InFile(in.File.Path))}
	case !in.Dialect.Known:
		return findings{finding.New(finding.VersionUnsupported, finding.Say("Harness %s is outside the versions that this Doctor knows", in.Version),
			finding.Say("The checks assume the nearest known version, so their errors are only warnings. A boot is still a sound test. recover changes nothing without --allow-untested.")).
			Quoting(in.Version).Try(finding.Say("Let your Harness judge:"), finding.Doctor("", "boot"))}
	}
	return nil
}

func checkNoProfiles(setup harness.Setup) findings {
	if locked := checkReachable(NewSubject(setup.Load("web"))); locked != nil {
		return locked
	}
	return findings{finding.New(finding.NoProfiles, finding.Say("This home has no profile yet"),
		finding.Say("The Harness creates one on its first start. If you have used it before, check DSH_HOME.")).
		At(finding.InFile(string(setup.Home))).Try(finding.Say("Start the Harness:"), finding.Command(setup.Install.CommandLine("web")...))}
}

// checkReachable comes before all other checks of a profile, and stands in for them.
func checkReachable(s Subject) findings {
	if dir := s.lockedFolder(); dir != "" {
		return findings{noAccess(dir, finding.Say("a folder that it needs cannot be opened"))}
	}
	if harness.Exists(s.Dir) || s.Template() != nil {
		return nil
	}
	message := finding.Say("The Harness creates only its own profiles by itself.")
	if names := s.Home.Profiles(); names != nil {
		message = message.Then(finding.Say("This home has %s.", finding.List(names)))
	}
	return findings{finding.New(finding.ProfileMissing, finding.Say("There is no profile %q", s.Name), message).
		At(finding.InFile(s.Dir)).Try(finding.Say("Scan the profiles that exist:"), finding.Doctor("", "scan"))}
}

func checkOwner(s Subject) findings {
	if !s.BelongsToApp() {
		return nil
	}
	return findings{finding.New(finding.AppProfile, finding.Say("Profile %q belongs to the desktop app, so only its files are checked", s.Name),
		finding.Say("The app has its own installation, and dsh refuses to start this profile."))}
}
