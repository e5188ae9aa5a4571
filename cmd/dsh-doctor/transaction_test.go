//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"dsh-doctor/internal/lab"
)

var thrower = lab.Plugin{Name: "dsh-thrower", Apply: "if (!process.env.THROWER_FIXED) throw new Error('token " + apiKey + " \\x1b[2J refused')"}

func TestWithoutConsentOnlySafeStepsAreTaken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thrower)
	w.Write(manifestFile, "\ufeff"+w.Read(manifestFile))
	before := w.files()

	dry := w.doctor(1, "recover", "--dry-run")
	if w.unchanged(before); dry.Run.Phase != "ready" || len(dry.Plan.Actions) != 2 {
		t.Errorf("a dry run should plan both repairs:\n%s", dry.text)
	}
	if _, err := os.Stat(w.Path("doctor")); err == nil {
		t.Error("a dry run wrote to the home")
	}

	out := w.doctor(1, "recover")
	if len(out.Confirmation) != 1 || out.Confirmation[0].Kind != "disable-plugin" || out.Run.Phase != "failed" {
		t.Errorf("switching off should be listed and skipped:\n%s", out.text)
	}
	if w.Read(patchFile) != userPatch || strings.HasPrefix(w.Read(manifestFile), "\ufeff") {
		t.Error("only the byte order mark should have gone")
	}
	if stdout, _, _ := w.text("recover"); !strings.Contains(stdout, "+  disabled: true") || !strings.Contains(stdout, "--yes") {
		t.Errorf("the text should show the diff and how to agree:\n%s", stdout)
	}
}

func TestTheCheckpointNeedsNoConsentAndKeepsLaterWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.doctor(0, "checkpoint")
	w.Add(thrower, lab.Plugin{Name: "dsh-good"})
	if out := w.doctor(0, "recover"); len(out.Confirmation) != 0 || out.Plan.Actions[0].Step != 3 || !strings.Contains(w.find(out, "PLUGIN_RUNTIME_FAILED").Changed, "was added") {
		t.Errorf("%s", out.text)
	}
	w.Dsh("plugin", "--profile", "web", "install", "--frozen-lockfile")
	if w.works().Active["dsh-good"] == "" {
		t.Error("the innocent newcomer is gone")
	}

	w.Setenv("THROWER_FIXED", "1")
	w.doctor(0, "enable", thrower.Name, "--yes")
	if w.works().Active[thrower.Name] == "" {
		t.Error("the unmounted plugin did not come back")
	}
}

func TestEnable(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thrower)
	w.doctor(0, "recover", "--yes")
	before := w.files()
	w.doctor(2, "enable", diary.Name, "--yes")
	w.find(w.doctor(1, "enable", thrower.Name, "--yes"), "PLUGIN_RUNTIME_FAILED")
	w.Setenv("THROWER_FIXED", "1")
	w.doctor(1, "enable", "thrower")
	w.unchanged(before)

	w.Append(patchFile, off("thrower"))
	w.doctor(0, "enable", "thrower", "--yes")
	w.replace(patchFile, off("thrower"), "")
	if w.Read(patchFile) != userPatch {
		t.Errorf("the patch should be as the user wrote it:\n%s", w.Read(patchFile))
	}
	if out := w.doctor(0, "scan"); strings.Contains(out.text, "PLUGIN_DISABLED") {
		t.Errorf("%s", out.text)
	}
}

func TestRollbackRestoresEveryByteAndCanBeUndone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dotfiles := filepath.Join(w.User, "dotfiles-patch.yml")
	w.must(os.WriteFile(dotfiles, []byte("[]\r\n"+off("long-gone")), 0o640))
	w.must(os.Symlink(dotfiles, w.Path(homePatch)))
	w.must(os.Chmod(w.Path(keysFile), 0o644))
	w.remove("profiles/web/node_modules/dsh-diary")
	w.Write("profiles/node_modules/@deepseek-ai/dsh-llm/package.json", "{}")
	w.Write(workspaces, "{")
	broken := w.files()

	out := w.doctor(0, "recover", "--yes")
	repaired := w.files()
	if info, err := os.Stat(dotfiles); err != nil || info.Mode().Perm() != 0o640 || repaired[homePatch] != broken[homePatch] {
		t.Error("the link into the dotfiles, or its mode, was not kept")
	}
	w.must(filepath.WalkDir(w.Path("doctor"), func(path string, _ os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), apiKey) {
			t.Errorf("%s holds the key", path)
		}
		return err
	}))

	id := out.Run.CheckpointID
	back := w.doctor(0, "rollback", id[len(id)-8:len(id)-2])
	w.unchanged(broken)
	if back.ID != id || w.Read(homePatch) != "[]\r\n"+off("long-gone") {
		t.Errorf("%s", back.text)
	}
	w.doctor(0, "rollback", back.UndoCheckpointID)
	w.unchanged(repaired)
	w.works()
}

func TestResetGoesWhollyBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-old"}, lab.Plugin{Name: "dsh-dropped"})
	w.doctor(1, "recover", "--reset")
	manifest := w.Read(manifestFile)
	w.Add(lab.Plugin{Name: "dsh-old", Version: "2.0.0"}, thrower)
	w.Dsh("plugin", "--profile", "web", "remove", "dsh-dropped")
	w.Append(patchFile, "- id: weather\n  config:\n    token: "+secret+"\n")
	w.Write(homePatch, off("diary"))

	diff, _, _ := w.text("checkpoint", "diff")
	for _, line := range []string{"added    dsh-thrower", "changed  dsh-old (1.0.0 to 2.0.0)", "removed  dsh-dropped", "+    token: <redacted>", "+- id: diary"} {
		if !strings.Contains(diff, line) {
			t.Errorf("the diff lacks %q:\n%s", line, diff)
		}
	}
	w.doctor(0, "recover", "--reset")
	active := w.works().Active
	if w.Read(manifestFile) != manifest || w.Read(patchFile) != userPatch || !strings.Contains(active["dsh-old"], "1.0.0") || active["dsh-dropped"] == "" {
		t.Errorf("not wholly back: %v", active)
	}
	if _, err := os.Stat(w.Path("profiles/web/node_modules/dsh-thrower")); err == nil {
		t.Error("the later plugin is still installed")
	}
}

func TestOnlyABootMakesACheckpointHealthy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thrower)
	if out := w.doctor(1, "checkpoint"); out.Kind != "manual" || out.Valid {
		t.Errorf("%s", out.text)
	}
	w.find(w.doctor(0, "scan"), "COLD_START_NO_CHECKPOINT")
	w.Setenv("THROWER_FIXED", "1")
	if out := w.doctor(0, "checkpoint"); out.Kind != "healthy" || !out.Valid {
		t.Errorf("%s", out.text)
	}
}

// stallInstall makes pnpm damage the profile and then hang, so that a repair can be caught half done.
func stallInstall(w *world) (resume func()) {
	bin, path := filepath.Join(w.Root, "stalling"), ""
	for _, entry := range w.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	w.must(os.Mkdir(bin, 0o700))
	w.must(os.WriteFile(filepath.Join(bin, "pnpm"), []byte("#!/bin/sh\nrm -r node_modules/@home\necho half > pnpm-lock.yaml\nexec sleep 600\n"), 0o700))
	w.Setenv("PATH", bin+":"+path)
	return func() { w.Setenv("PATH", path) }
}

func TestARepairCaughtHalfWay(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Write(patchFile, "[]\n"+userPatch)
			w.remove("profiles/web/node_modules/dsh-diary")
			before, resume := w.files(), stallInstall(w)
			first := w.command("recover", "--yes")
			w.must(first.Start())
			eventually(t, "pnpm runs", func() bool { return w.Read("profiles/web/pnpm-lock.yaml") == "half\n" })

			if out, _ := w.command("recover", "--yes").CombinedOutput(); !strings.Contains(string(out), "another dsh-doctor") {
				t.Errorf("a second Doctor should wait its turn: %s", out)
			}
			w.must(first.Process.Signal(signal))
			_ = first.Wait()
			resume()
			if signal == syscall.SIGKILL {
				out, _ := w.command("scan").Output()
				if !strings.Contains(string(out), "was interrupted") {
					t.Errorf("scan should report the journal:\n%s", out)
				}
				if _, stderr, status := w.text("boot"); status != 1 || !strings.Contains(stderr, "are in checkpoint") {
					t.Errorf("boot exited %d, and should say where the undone files went:\n%s", status, stderr)
				}
			}
			w.unchanged(before)
		})
	}
}

func TestAnEditBetweenTwoWritesSurvivesTheRollback(t *testing.T) {
	t.Parallel()
	// It fails, and stands in for the user's editor in the trial that follows the first write: the change of mode.
	w := newWorld(t, lab.Plugin{Name: "dsh-editor", Top: "import fs from 'node:fs'", Apply: `if (!(fs.statSync(process.env.REAL_KEYS).mode & 0o77)) {
		fs.appendFileSync(process.env.REAL_PATCH, '# just typed\n'); throw new Error('no') }`})
	w.Setenv("REAL_PATCH", w.Path(patchFile))
	w.Setenv("REAL_KEYS", w.Path(keysFile))
	w.must(os.Chmod(w.Path(keysFile), 0o644))
	w.text("recover", "--yes")
	w.holds(patchFile, userPatch+"# just typed\n")
}

func TestAPluginThatWritesBesideItsCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{
		Name: "dsh-counter", Files: map[string]string{"state.txt": "."}, Top: "import fs from 'node:fs'",
		Apply: "fs.appendFileSync(new URL('../state.txt', import.meta.url), '.'); fs.writeFileSync(config.file, '')",
	})
	w.Append(patchFile, "- id: counter\n  config:\n    file: "+w.Path("counter.db")+"\n")
	before := w.files()
	w.doctor(0, "boot")
	w.unchanged(before)

	w.remove("profiles/web/node_modules/dsh-diary")
	id := w.doctor(0, "recover", "--yes").Run.CheckpointID
	w.works()
	w.doctor(0, "rollback", id)
	w.doctor(0, "recover", "--reset")
	w.remove("profiles/web/node_modules/dsh-diary/lib/index.js")
	w.doctor(0, "recover", "--reset")
	w.works()
}

func TestAFileSavedDuringARepairIsNotOverwritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The plugin stands in for the user's editor: it runs during the trial of the repair.
	w.Add(lab.Plugin{Name: "dsh-editor", Top: "import fs from 'node:fs'", Apply: "fs.appendFileSync(process.env.REAL_PATCH, '# just typed\\n')"})
	w.Setenv("REAL_PATCH", w.Path(patchFile))
	w.Write(patchFile, "[]\n"+userPatch)
	if out := w.doctor(2, "recover", "--yes"); !strings.Contains(out.Error, "changed") || w.Read(patchFile) != "[]\n"+userPatch+"# just typed\n" {
		t.Errorf("%s\n%s", out.text, w.Read(patchFile))
	}
}
