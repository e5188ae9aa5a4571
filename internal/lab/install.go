// Package lab gives tests, the demo and the benchmark a real Harness and scratch
// homes to run it in. The product never imports it.
package lab

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// Flavour names one way of installing the Harness release under test.
type Flavour string

const (
	// Pinned holds the Cordis packages at the versions that the release was made with.
	Pinned Flavour = "pinned"
	// Drifted lets them float, as a user's install does. It prints its URL and then crashes.
	Drifted Flavour = "drifted"
)

const (
	nodeSpec = "nodejs=24"
	pnpmSpec = "pnpm@11"

	harnessManifest = `{"private":true,"dependencies":{"@deepseek-ai/dsh":"0.1.0-rc.8"}}`
	pnpmSettings    = "nodeLinker: hoisted\nstrictDepBuilds: false\n"
	cordisPins      = `overrides:
  '@deepseek-ai/cordis': 4.0.1
  '@deepseek-ai/cordis-plugin-group': 1.0.1
  '@deepseek-ai/cordis-plugin-hmr': 1.0.16
  '@deepseek-ai/cordis-plugin-include': 1.0.6
  '@deepseek-ai/cordis-plugin-loader': 1.0.2
  '@deepseek-ai/cordis-plugin-timer': 1.1.3
  '@deepseek-ai/cosmokit': 1.8.2
  '@deepseek-ai/schemastery': 3.18.1
`
)

// Install is a Harness that is ready to run. Everyone shares it, so nobody may change it.
type Install struct {
	Bin     string // the folder for PATH: dsh, node, npm and pnpm
	Node    string // the node executable
	Modules string // the installation's node_modules
}

// Ensure installs the Harness into the user's cache, or into $DSH_DOCTOR_LAB, unless
// it is already there. What the installers print goes to progress.
func Ensure(flavour Flavour, progress io.Writer) (Install, error) {
	if runtime.GOOS == "windows" {
		return Install{}, errors.New("the lab needs Linux or macOS: use WSL, or skip its tests with -short")
	}
	root, err := cacheFolder()
	if err != nil {
		return Install{}, err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return Install{}, err
	}
	// go test runs packages side by side, and each of them asks for the Harness.
	lock := flock.New(filepath.Join(root, "lock"))
	if err := lock.Lock(); err != nil {
		return Install{}, err
	}
	defer func() { _ = lock.Unlock() }()

	return installer{root, progress}.harness(flavour)
}

func cacheFolder() (string, error) {
	if dir := os.Getenv("DSH_DOCTOR_LAB"); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "dsh-doctor-lab"), err
}

type installer struct {
	root     string
	progress io.Writer
}

func (i installer) harness(flavour Flavour) (Install, error) {
	dir := filepath.Join(i.root, string(flavour))
	in := Install{
		Bin:     filepath.Join(dir, "bin"),
		Node:    filepath.Join(dir, "bin", "node"),
		Modules: filepath.Join(dir, "node_modules"),
	}
	settings := pnpmSettings
	if flavour == Pinned {
		settings += cordisPins
	}
	return in, buildOnce(dir, harnessManifest+settings+pnpmSpec, in.Node, func() error {
		if err := i.linkTools(in.Bin); err != nil {
			return err
		}
		if err := errors.Join(
			writeFile(filepath.Join(dir, "package.json"), harnessManifest),
			writeFile(filepath.Join(dir, "pnpm-workspace.yaml"), settings),
			os.Symlink(filepath.Join(in.Modules, "@deepseek-ai/dsh/lib/bin.js"), filepath.Join(in.Bin, "dsh")),
		); err != nil {
			return err
		}
		return i.run(in.Bin, "pnpm", "--dir", dir, "install", "--no-frozen-lockfile", "--store-dir", filepath.Join(i.root, "store"))
	})
}

// linkTools puts node, npm and pnpm into bin.
func (i installer) linkTools(bin string) error {
	node, err := i.node()
	if err != nil {
		return err
	}
	pnpmDir := filepath.Join(i.root, "pnpm")
	pnpm := filepath.Join(pnpmDir, "node_modules/.bin/pnpm")
	if err := errors.Join(
		os.MkdirAll(bin, 0o755),
		os.Symlink(node, filepath.Join(bin, "node")),
		os.Symlink(filepath.Join(filepath.Dir(node), "npm"), filepath.Join(bin, "npm")),
		os.Symlink(pnpm, filepath.Join(bin, "pnpm")),
	); err != nil {
		return err
	}
	return buildOnce(pnpmDir, pnpmSpec, pnpm, func() error {
		return i.run(bin, "npm", "install", "--prefix", pnpmDir, "--no-audit", "--no-fund", pnpmSpec)
	})
}

// node returns a Node.js that the Harness supports: the one on PATH, or else conda-forge's.
func (i installer) node() (string, error) {
	// execPath sees through a version manager's shim, which needs the user's real HOME.
	out, err := exec.Command("node", "-p", "process.version + ' ' + process.execPath").Output()
	if version, path, _ := strings.Cut(strings.TrimSpace(string(out)), " "); err == nil && supportedNode(version) {
		return path, nil
	}
	dir := filepath.Join(i.root, "node")
	node := filepath.Join(dir, "bin", "node")
	return node, buildOnce(dir, nodeSpec, node, func() error {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return errors.New("the Harness needs Node.js ^22.19 or >=24: put one on PATH, or install micromamba so that the lab can fetch it")
		}
		return i.run(filepath.Dir(micromamba), "micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--channel", "conda-forge", nodeSpec)
	})
}

func supportedNode(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "v%d.%d", &major, &minor)
	return err == nil && (major == 22 && minor >= 19 || major >= 24)
}

// run starts a program in bin with the user's own environment, which holds their registry settings.
func (i installer) run(bin, name string, args ...string) error {
	cmd := exec.Command(filepath.Join(bin, name), args...)
	cmd.Dir = i.root
	cmd.Env = append(cmd.Environ(), pathWith(bin))
	cmd.Stdout, cmd.Stderr = i.progress, i.progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", name, strings.Join(args, " "), err)
	}
	return nil
}

// buildOnce builds dir from nothing, unless it was finished by the same recipe and its
// program is still there. The recipe is recorded last, so an interrupted build starts over.
func buildOnce(dir, recipe, program string, build func() error) error {
	stamp := filepath.Join(dir, ".recipe")
	recorded, _ := os.ReadFile(stamp)
	if _, err := os.Stat(program); err == nil && string(recorded) == recipe {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := build(); err != nil {
		return err
	}
	return writeFile(stamp, recipe)
}

// pathWith is the PATH entry of an environment in which bin comes first.
func pathWith(bin string) string {
	return "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")
}

// writeFile keeps new files private, since the Harness refuses a credentials file that is not.
func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
