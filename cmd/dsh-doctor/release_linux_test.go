package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestAnInstalledReleaseRecoversABrokenHarness(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const version = "9.8.7-rc.1"
	release, err := lab.Pack(filepath.Join(w.User, "release"), "-version", version)
	w.must(err)
	check := w.Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = release.Dir
	w.expect(check, "exit status 0", filepath.Base(release.Archive)+": OK", filepath.Base(release.Main)+": OK")
	w.expect(w.Command("tar", "xzf", release.Archive), "exit status 0")
	unpacked := filepath.Join(w.Project, strings.TrimSuffix(filepath.Base(release.Archive), ".tar.gz"), "dsh-doctor")
	w.expect(w.Command(unpacked, "--version"), "exit status 0", version)

	// Go keeps its own caches, and with these flags finds the release's work in them.
	clone, bin := filepath.Join(w.User, "clone"), filepath.Join(w.User, "bin")
	w.expect(w.Command("git", "clone", "--quiet", "--depth=1", "file://"+lab.Checkout(), clone), "exit status 0")
	install := w.Command("go", "install", "./cmd/dsh-doctor")
	install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+bin, "CGO_ENABLED=0", "GOFLAGS=-trimpath")
	w.expect(install, "exit status 0")

	for _, doctor := range []string{unpacked, filepath.Join(bin, "dsh-doctor")} {
		w.Write(patchFile, "[]\n"+userPatch)
		w.expect(w.Command("dsh", "web", "--dump-config"), "exit status 1")
		w.expect(w.Command(doctor, "recover", "--port", "0"), "exit status 0")
		w.holds(patchFile, userPatch)
		w.expect(w.Command("dsh", "web", "--dump-config"), "exit status 0")
	}
	w.works()
}
