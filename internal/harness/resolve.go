package harness

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"dsh-doctor/internal/jsonfile"
)

// Obstacle is why a row's name cannot be imported.
type Obstacle int

// The obstacles that reading can find.
const (
	NoObstacle Obstacle = iota
	NotInstalled
	BadPackageManifest
	NotExported
	NoSuchFile
	WindowsPath
)

// Module is what a row's name leads to.
type Module struct {
	Obstacle Obstacle
	// PackageName is empty for a path, a URL or a built-in.
	PackageName string
	// Shipped says that the installation provides the package. Package is then not read.
	Shipped bool
	Package *Package
	// Path is the file to import, where that is known.
	Path string
}

// PackageNameOf is the package in a bare specifier, and empty for any other.
func PackageNameOf(specifier string) string {
	if specifier == "" || strings.ContainsAny(specifier[:1], "./#") || strings.Contains(specifier, ":") {
		return ""
	}
	parts := strings.SplitN(specifier, "/", 3)
	if specifier[0] == '@' && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// Resolve finds a row's name as the Harness's import will, once it has refreshed its links.
func (p *Profile) Resolve(specifier string) Module { return p.modules.get(specifier, p.resolve) }

func (p *Profile) resolve(specifier string) Module {
	name := PackageNameOf(specifier)
	if name == "" {
		return p.resolvePath(specifier)
	}
	module := Module{PackageName: name, Package: p.Local(name)}
	if module.Package == nil {
		if module.Shipped = p.ShippedDir(name) != ""; module.Shipped {
			return module
		}
		module.Package = p.packageIn(p.finder.find(p.Dir, name))
	}
	subpath := "." + specifier[len(name):]
	switch {
	case module.Package == nil:
		// Node needs no package.json to import a folder's index.js.
		bare := &Package{Dir: filepath.Join(p.Modules(), name)}
		if path, obstacle := bare.Entry(subpath); obstacle == NoObstacle && !p.Draft.Removes(bare.Dir) {
			module.Path = path
		} else {
			module.Obstacle = NotInstalled
		}
	case module.Package.Invalid:
		module.Obstacle = BadPackageManifest
	default:
		module.Path, module.Obstacle = module.Package.Entry(subpath)
	}
	return module
}

// Local is the package that the profile itself has installed under name, or nil.
func (p *Profile) Local(name string) *Package {
	return p.locals.get(name, func(name string) *Package { return p.packageIn(p.finder.in(p.Modules(), name)) })
}

// ShippedDir is the folder of a package that the installation offers to plugins, or "".
func (p *Profile) ShippedDir(name string) string {
	if p.Install == nil {
		return ""
	}
	if strings.HasPrefix(name, Scope) {
		if dir := p.finder.find(p.Install.Dir, name); dir != "" {
			return dir
		}
	}
	return p.Install.Linked()[name]
}

// ShippedPackage reads the package that ShippedDir finds, or returns nil.
func (p *Profile) ShippedPackage(name string) *Package { return p.packageIn(p.ShippedDir(name)) }

func (p *Profile) packageIn(dir string) *Package {
	if dir == "" {
		return nil
	}
	return p.packages.get(dir, readPackage)
}

func (p *Profile) resolvePath(specifier string) Module {
	if len(specifier) > 2 && specifier[1] == ':' && strings.ContainsAny(specifier[2:3], `/\`) {
		return Module{Obstacle: WindowsPath}
	}
	ref, err := url.Parse(strings.ReplaceAll(specifier, `\`, "/"))
	if err != nil || ref.Host != "" || ref.Path == "" || ref.Scheme != "" && ref.Scheme != "file" {
		return Module{}
	}
	path := ref.Path
	if strings.HasPrefix(path, ".") {
		path = filepath.Join(p.Dir, path)
	} else if runtime.GOOS == "windows" && len(path) > 2 && path[2] == ':' {
		path = path[1:]
	}
	module := Module{Path: filepath.Clean(path)}
	if !isFile(module.Path) {
		module.Obstacle = NoSuchFile
	}
	return module
}

// FileURL is the file: URL of an absolute path.
func FileURL(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

// Entry is the file that Node imports for a subpath such as "." or "./startup".
// The path is empty where exports are too intricate to judge by reading.
func (p *Package) Entry(subpath string) (string, Obstacle) {
	var candidates []string
	switch {
	case p.Field("exports") != nil:
		target, obstacle := p.exported(subpath)
		if target == "" {
			return "", obstacle
		}
		candidates = []string{target}
	case subpath != ".":
		candidates = []string{subpath}
	default:
		if main := p.Text("main"); main != "" {
			candidates = []string{main, main + ".js", main + ".json", main + ".node", main + "/index.js"}
		}
		candidates = append(candidates, "index.js", "index.json", "index.node")
	}
	for _, candidate := range candidates {
		if path := filepath.Join(p.Dir, candidate); isFile(path) {
			return path, NoObstacle
		}
	}
	return filepath.Join(p.Dir, candidates[0]), NoSuchFile
}

func (p *Package) exported(subpath string) (string, Obstacle) {
	exports, _ := p.Field("exports").(map[string]any)
	bySubpath, hasPattern := false, false
	for key := range exports {
		bySubpath = bySubpath || strings.HasPrefix(key, ".")
		hasPattern = hasPattern || strings.Contains(key, "*")
	}
	switch {
	case !bySubpath && subpath == ".":
		return p.exportAt("exports")
	case exports[subpath] != nil:
		return p.exportAt("exports", subpath)
	case hasPattern && subpath != ".":
		return "", NoObstacle
	}
	return "", NotExported
}

// exportAt is the file that the exports offer at a path of keys.
func (p *Package) exportAt(path ...string) (string, Obstacle) {
	switch target, _ := p.followConditions(path); target := target.(type) {
	case []any:
		return "", NoObstacle
	case string:
		ref, err := url.Parse(target)
		if err != nil {
			return "", NoObstacle
		}
		if strings.HasPrefix(target, "./") && !strings.Contains(target, "/../") {
			return ref.Path, NoObstacle
		}
	}
	return "", NotExported
}

// followConditions takes the first that applies, in the order in which the manifest lists them, even if its target is null.
func (p *Package) followConditions(path []string) (target any, matched bool) {
	target = p.Field(path...)
	if _, isConditions := target.(map[string]any); !isConditions {
		return target, true
	}
	keys := make([]any, len(path))
	for i, key := range path {
		keys[i] = key
	}
	for _, condition := range jsonfile.Keys([]byte(strings.TrimPrefix(string(p.File.Data), "\ufeff")), keys...) {
		if slices.Contains([]string{"node", "import", "module-sync", "node-addons", "default"}, condition) {
			if target, matched := p.followConditions(append(slices.Clip(path), condition)); matched {
				return target, true
			}
		}
	}
	return nil, false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
