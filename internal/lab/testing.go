package lab

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Harness returns the pinned Harness, installing it on first use. It skips the test under -short.
func Harness(t testing.TB) Install {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the real Harness")
	}
	var progress bytes.Buffer
	in, err := Ensure(Pinned, &progress)
	if err != nil {
		t.Fatalf("installing the Harness: %v\n%s", err, &progress)
	}
	return in
}

// Doctor returns the path of the dsh-doctor command, built once per test process.
// $DSH_DOCTOR_BUILT names one that is ready, for Wine, which has no Go to build with.
func Doctor(t testing.TB) string {
	t.Helper()
	path, err := buildDoctor()
	if err != nil {
		t.Fatalf("building dsh-doctor: %v", err)
	}
	return path
}

// The command outlives any one test, so it goes beside the test binary, in a folder that go test removes.
var buildDoctor = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("DSH_DOCTOR_BUILT"); built != "" {
		return filepath.Abs(built)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(self)
	cmd := exec.Command("go", "build", "-o", dir, "dsh-doctor/cmd/dsh-doctor")
	_, source, _, _ := runtime.Caller(0)
	cmd.Dir = filepath.Dir(source) // a test may have left the module's folder
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return exec.LookPath(filepath.Join(dir, "dsh-doctor")) // adds .exe on Windows
})
