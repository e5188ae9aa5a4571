package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// platform is a target in Go's words.
type platform struct{ os, arch string }

var (
	host      = platform{runtime.GOOS, runtime.GOARCH}
	platforms = []platform{
		{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"windows", "arm64"},
	}
)

// node is the platform in Node's words.
func (p platform) node() (system, cpu string) {
	return strings.Replace(p.os, "windows", "win32", 1), strings.Replace(p.arch, "amd64", "x64", 1)
}

// build compiles a static binary that reports the given version.
func (p platform) build(version string) (file, error) {
	dir, err := os.MkdirTemp("", "dsh-doctor-pack-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)

	binary := file{name: "dsh-doctor", executable: true}
	if p.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(dir, binary.name)
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X dsh-doctor/internal/scan.Version="+version, "-o", path, "./cmd/dsh-doctor")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, fmt.Errorf("building for %s/%s: %w", p.os, p.arch, err)
	}
	binary.data, err = os.ReadFile(path)
	return binary, err
}
