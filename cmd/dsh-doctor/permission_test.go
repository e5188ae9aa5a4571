//go:build unix

package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"dsh-doctor/internal/lab"
)

// asPlainUser scans without root's power to ignore modes. A user namespace of its own takes that from root.
func (w *world) asPlainUser() (out output) {
	w.t.Helper()
	cmd := w.Command(lab.Doctor(w.t), "scan", "--json", "--port", "0")
	if syscall.Geteuid() == 0 {
		if exec.Command("unshare", "--user", "true").Run() != nil {
			w.t.Skip("root ignores file modes, and cannot shed that here")
		}
		cmd = w.Command("unshare", append([]string{"--user"}, cmd.Args...)...)
	}
	stdout, _ := cmd.Output()
	w.must(json.Unmarshal(stdout, &out))
	out.text = string(stdout)
	return out
}

func TestEachDeniedPathIsOnePermissionError(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Dsh("web", "--dump-config")
	w.Write(workspaces, `{"unit":{"name":"workspace","version":2},"tables":{}}`)
	for rel, mode := range map[string]fs.FileMode{
		"profiles": 0, "profiles/node_modules": 0, "profiles/web": 0, "profiles/web/node_modules": 0, "profiles/web/node_modules/dsh-diary": 0,
		"storages": 0, patchFile: 0, settingsFile: 0, "profiles/web/cordis.yml": 0o400,
	} {
		info, err := os.Stat(w.Path(rel))
		w.must(err)
		w.must(os.Chmod(w.Path(rel), mode))
		out := w.asPlainUser()
		w.must(os.Chmod(w.Path(rel), info.Mode()))
		if len(out.Issues) == 0 || out.Issues[0].Code != "CONFIG_PERMISSION" || out.Issues[0].File != filepath.Join("$DSH_HOME", rel) ||
			len(out.Issues) > 1 && out.Issues[1].Severity != "info" {
			t.Errorf("%s:\n%s", rel, out.text)
		}
	}
}
