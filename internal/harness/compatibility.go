package harness

import (
	"maps"
	"slices"
	"strings"
)

// CompatibilityName is the profile's list of plugins that may load although their ranges exclude the Harness.
const CompatibilityName = "compatibility.json"

// Refusal is why the Harness leaves a package out.
type Refusal struct {
	// Field is the path, in its package.json, of what excludes this Harness or this platform.
	Field []any
	// Exemptable says that an entry in compatibility.json would let it load.
	Exemptable bool
}

// Refusal applies the Harness's compatibility gate to a package. It is nil for one that may load.
func (p *Profile) Refusal(pkg *Package) *Refusal {
	dialect := p.Dialect()
	if pkg == nil || !dialect.GatesPeers {
		return nil
	}
	// WSL counts as a platform of its own, which only a boot can tell.
	isHere := func(platform string) bool {
		return platform == Platform() || platform == "wsl" && Platform() == "linux"
	}
	if platforms := pkg.Texts("dsh", "bundle", "platforms"); dialect.GatesPlatforms && platforms != nil && !slices.ContainsFunc(platforms, isHere) {
		return &Refusal{Field: []any{"dsh", "bundle", "platforms"}}
	}
	field := p.excludingRange(pkg)
	if field == nil || slices.Contains(ParsePackage(p.Read(p.Path(CompatibilityName))).Texts(pkg.Name+"@"+pkg.Version), p.Install.Version) {
		return nil
	}
	return &Refusal{field, true}
}

func (p *Profile) excludingRange(pkg *Package) []any {
	if pkg.Field("engines", "dsh") != nil && p.Dialect().GatesEngines {
		if admits(pkg.Text("engines", "dsh"), p.Install.Version) {
			return nil
		}
		return []any{"engines", "dsh"}
	}
	peers := pkg.Section("peerDependencies")
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		gated := name == CLIPackage || strings.HasPrefix(name, CLIPackage+"-")
		if gated && !slices.Contains([]string{"workspace:^", "workspace:~", "workspace:*"}, peers[name]) && !admits(peers[name], p.Install.Version) {
			return []any{"peerDependencies", name}
		}
	}
	return nil
}
