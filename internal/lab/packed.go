package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Release is what `make dist npm` packs, for this platform only.
type Release struct {
	Dir      string
	Main     string // the npm package's tarball
	Platform string // the tarball of the package with the binary
	Archive  string
}

// Packed returns the release files, built once per test process. It needs `npm ci`, and skips the test under -short.
func Packed(t testing.TB) Release {
	t.Helper()
	if testing.Short() {
		t.Skip("packs the release")
	}
	release, err := packOnce()
	if err != nil {
		t.Fatalf("packing: %v", err)
	}
	return release
}

// Like the command, the files go beside the test binary.
var packOnce = sync.OnceValues(func() (Release, error) {
	self, err := os.Executable()
	if err != nil {
		return Release{}, err
	}
	return Pack(filepath.Join(filepath.Dir(self), "dist"))
})

// Checkout is the root of this repository.
func Checkout() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(source, "..", "..", "..")
}

// Pack builds the release files into an empty folder. flags are those of tools/pack.
func Pack(dir string, flags ...string) (Release, error) {
	cmd := exec.Command("go", append(append([]string{"run", "./tools/pack", "-host", "-out", dir}, flags...), "dist", "npm")...)
	cmd.Dir = Checkout()
	if out, err := cmd.CombinedOutput(); err != nil {
		return Release{}, fmt.Errorf("%w\n%s", err, out)
	}
	release := Release{Dir: dir}
	for pattern, path := range map[string]*string{
		"dsh-doctor-[0-9]*.tgz": &release.Main, "dsh-doctor-[a-z]*.tgz": &release.Platform, "dsh-doctor_*": &release.Archive,
	} {
		matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // fails only on a bad pattern
		if len(matches) != 1 {
			return Release{}, fmt.Errorf("%d files match %s", len(matches), pattern)
		}
		*path = matches[0]
	}
	return release, nil
}

// WithoutExecve returns a script for `node --require` that makes the launcher start a child, as on Windows and an old Node.js.
func (h *Home) WithoutExecve() string {
	h.t.Helper()
	script := filepath.Join(h.Root, "without-execve.cjs")
	h.must(writeFile(script, "delete process.execve\n"))
	return script
}
