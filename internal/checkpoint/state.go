package checkpoint

import (
	"encoding/json"

	"dsh-doctor/internal/harness"
)

// ConfigFiles lists what every checkpoint holds: the original tool's eight files,
// the home's patch, and the Doctor's record of what it switched off.
func ConfigFiles(p *harness.Profile) []string {
	return []string{
		p.Path(harness.ManifestName), p.Path(harness.PatchName), p.Path(harness.RootConfigName),
		p.Path(harness.WorkspaceName), p.Path(harness.LockfileName),
		p.Home.Path(harness.SettingsName), p.Home.Path("settings.yml"), p.Home.Path("settings.json"),
		p.Home.Path(harness.PatchName), LedgerPath(p),
	}
}

// Matters reports whether a config file's content affects a boot.
// The Harness rewrites cordis.yml at every start, and never reads the Doctor's files.
func Matters(p *harness.Profile, path string) bool {
	return path != p.Path(harness.RootConfigName) && path != LedgerPath(p)
}

// InstalledVersions maps each dependency that is installed to its version.
func InstalledVersions(p *harness.Profile) map[string]string {
	versions := map[string]string{}
	for name := range p.Manifest.Dependencies {
		if pkg := p.Local(name); pkg != nil {
			versions[name] = pkg.Version
		}
	}
	return versions
}

// Fingerprint is equal for two profiles with the same config files and installed versions.
func Fingerprint(p *harness.Profile) string {
	state := InstalledVersions(p)
	for _, path := range ConfigFiles(p) {
		if file := p.Read(path); file.Err == nil && Matters(p, path) {
			state[path] = Hash(file.Data)
		}
	}
	encoded, _ := json.Marshal(state) // a map of strings always encodes, in sorted order
	return Hash(encoded)
}
