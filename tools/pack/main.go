// Command pack builds the release files: `dist` the archives, `npm` the npm packages. Run it from the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"

	"dsh-doctor/internal/scan"
)

// release is one run's settings.
type release struct {
	version   string
	out       string
	platforms []platform
}

func main() {
	version := flag.String("version", scan.Version, "the version to stamp")
	out := flag.String("out", "dist", "the folder to write to")
	hostOnly := flag.Bool("host", false, "build for this platform only")
	flag.Parse()

	r := release{*version, *out, platforms}
	if *hostOnly {
		r.platforms = []platform{host}
	}
	if err := r.pack(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func (r release) pack(kinds []string) error {
	if len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool { return kind != "dist" && kind != "npm" }) {
		return errors.New("say what to pack, after any flags: dist, npm or both")
	}
	if !regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(r.version) {
		return fmt.Errorf("%q is not a version such as 1.2.3 or 1.2.3-rc.1", r.version)
	}
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	licenseFile := file{name: "LICENSE", data: license}
	if slices.Contains(kinds, "npm") {
		if err := r.packMain(licenseFile); err != nil {
			return err
		}
	}
	for _, p := range r.platforms {
		binary, err := p.build(r.version)
		if err == nil && slices.Contains(kinds, "npm") {
			err = r.packPlatform(p, binary, licenseFile)
		}
		if err == nil && slices.Contains(kinds, "dist") {
			err = r.packArchive(p, binary, licenseFile)
		}
		if err != nil {
			return err
		}
	}
	return r.writeChecksums()
}
