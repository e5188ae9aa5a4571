package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// shipped are the files under npm/ that go into the main package as they are.
var shipped = []string{"README.md", "cordis.patch.yml", "launcher.cjs", "binary.cjs", "host/index.js", "host/engine.js", "host/harness.js"}

func (p platform) packageName() string {
	system, cpu := p.node()
	return "dsh-doctor-" + system + "-" + cpu
}

func (r release) tarball(name string) string { return name + "-" + r.version + ".tgz" }

func (r release) packMain(license file) error {
	template, err := os.ReadFile("npm/package.json")
	if err != nil {
		return err
	}
	var manifest map[string]any
	if err := json.Unmarshal(template, &manifest); err != nil {
		return fmt.Errorf("npm/package.json: %w", err)
	}
	// Files, not versions: npm then takes the tarball beside this one, and nobody asks a registry for names that are not ours.
	binaries := map[string]string{}
	for _, p := range platforms {
		binaries[p.packageName()] = "file:" + r.tarball(p.packageName())
	}
	manifest["optionalDependencies"] = binaries

	bundler := exec.Command("node", "tools/pack/bundle.mjs")
	bundler.Stderr = os.Stderr
	client, err := bundler.Output()
	if err != nil {
		return fmt.Errorf("bundling the browser half, which needs `npm ci`: %w", err)
	}
	files := []file{license, {name: "client.js", data: client}}
	for _, name := range shipped {
		data, err := os.ReadFile(filepath.Join("npm", name))
		if err != nil {
			return err
		}
		files = append(files, file{
			name: name, data: bytes.ReplaceAll(data, []byte("-VERSION.tgz"), []byte(r.tarball(""))), executable: bytes.HasPrefix(data, []byte("#!")),
		})
	}
	return r.savePackage("dsh-doctor", manifest, files)
}

func (r release) packPlatform(p platform, binary, license file) error {
	system, cpu := p.node()
	return r.savePackage(p.packageName(), map[string]any{
		"description": fmt.Sprintf("The dsh-doctor binary for %s on %s", system, cpu), "license": "MIT",
		"os": []string{system}, "cpu": []string{cpu}, "binarySize": len(binary.data),
	}, []file{binary, license})
}

func (r release) savePackage(name string, manifest map[string]any, files []file) error {
	manifest["name"], manifest["version"] = name, r.version
	encoded, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return r.save(r.tarball(name), writeTarball, "package", append([]file{{name: "package.json", data: append(encoded, '\n')}}, files...))
}
