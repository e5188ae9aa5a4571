//go:build unix

package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/session"
)

// These tests run against a stand-in, written from the upstream source. They show that the Doctor agrees with our reading of it.

var laterVersions = []string{
	"0.1.1-rc.2", "0.1.2-rc.1", "0.1.3-alpha.2", "0.1.5-rc.2", "0.1.6-alpha.1", "0.1.6-alpha.2", "0.1.7-rc.2", "0.2.1-rc.2", "0.2.2-rc.5", "0.2.3-alpha.2",
}

const pageSettings = "- id: calm\n  name: dsh-calm\n  config:\n    token: " + secret + "\n"

func laterWorld(t *testing.T, version string, others ...lab.Plugin) *world {
	t.Helper()
	t.Parallel()
	w := &world{lab.NewHome(t, lab.StandIn(t, lab.Harness(t), version)), t}
	w.Add(append([]lab.Plugin{{Name: "dsh-calm"}}, others...)...)
	w.Write(patchFile, "# mine\n[]\n")
	w.Write(keysFile, "DEEPSEEK_API_KEY: "+apiKey+"\n")
	return w
}

// runsWhole lets the stand-in judge.
func (w *world) runsWhole(plugins ...string) lab.BootResult {
	w.t.Helper()
	booted := w.Boot()
	if !booted.Up || strings.Contains(booted.Output, "dsh: ") {
		w.t.Fatalf("not whole:\n%s", booted.Output)
	}
	for _, name := range append(plugins, "dsh-calm") {
		if booted.Active[name] == "" {
			w.t.Errorf("%s is not active", name)
		}
	}
	return booted
}

func TestEveryLaterVersion(t *testing.T) {
	t.Parallel()
	for i, version := range laterVersions {
		t.Run(version, func(t *testing.T) {
			w := laterWorld(t, version)
			before := w.files()
			if out := w.doctor(0, "boot"); out.Status != "passed" || out.CheckpointID == "" || strings.Contains(out.text, "CREDENTIAL_MISSING") {
				t.Errorf("%s", out.text)
			}
			w.unchanged(before)

			w.Add(lab.Plugin{Name: "dsh-boom", Apply: "throw new Error('no fuel')"}, lab.Plugin{Name: "dsh-gone", Top: "import 'left-pad'"},
				lab.Plugin{Name: "dsh-late", Top: "export const inject = ['nothing']"})
			status, severity := "failed", "error"
			if i >= 4 {
				status, severity = "degraded", "warning"
			}
			out := w.doctor(1, "boot")
			if found := w.find(out, "PLUGIN_RUNTIME_FAILED"); out.Status != status || found.Severity != severity || out.CheckpointID != "" ||
				!strings.Contains(out.text, "no fuel") || !strings.Contains(out.text, "left-pad") {
				t.Errorf("%s", out.text)
			}
			if out := w.doctor(0, "recover", "--yes"); len(out.Plan.Actions) != 3 {
				t.Errorf("%s", out.text)
			}
			w.runsWhole()
			w.doctor(0, "scan")
		})
	}
}

func TestARequiredRowFailsInEachWording(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"0.1.6-alpha.1", "0.2.2-rc.5"} {
		t.Run(version, func(t *testing.T) {
			w := laterWorld(t, version, lab.Plugin{Name: "dsh-gate", Apply: "throw new Error('shut')", Patch: row("gate", "dsh-gate") + "- id: agent-loop\n  inject: [gate]\n"})
			if w.Boot().Up {
				t.Fatal("it should not start")
			}
			if version == "0.2.2-rc.5" && !strings.Contains(w.find(w.doctor(0, "scan"), "RECENT_LOG_FAILURE").Evidence, "row gate (dsh-gate) failed") {
				t.Error("the startup log should name the row")
			}
			if out := w.doctor(1, "boot"); out.Status != "failed" || out.Issues[0].Package != "dsh-gate" || out.Issues[0].Severity != "error" {
				t.Errorf("%s", out.text)
			}
			w.doctor(0, "recover", "--yes")
			w.runsWhole()
		})
	}
}

func TestLoginAndTLS(t *testing.T) {
	w := laterWorld(t, "0.2.2-rc.5")
	w.remove(keysFile)
	w.Write(patchFile, "- id: agent-default-model\n  config:\n    provider: nobody\n    model: m\n")
	// Only the Harness's own answers, behind its login, can show this.
	out := w.doctor(1, "boot")
	if w.find(out, "MODEL_ROUTE_MISSING"); strings.Contains(out.text, "token=") || strings.Contains(out.text, "dsh-auth") {
		t.Errorf("%s", out.text)
	}

	server := httptest.NewTLSServer(nil)
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	w.must(err)
	for name, block := range map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		w.must(os.WriteFile(filepath.Join(w.Project, name), pem.EncodeToMemory(block), 0o600))
	}
	w.Append(patchFile, "- id: webserver\n  config:\n    host: 127.0.0.1\n    port: 0\n    tls: {certFile: cert.pem, keyFile: key.pem}\n"+
		"- id: web-runtime\n  config:\n    publicUrl: https://example.invalid/dsh/\n")
	w.find(w.doctor(1, "boot"), "MODEL_ROUTE_MISSING")

	w.Write(patchFile, "[]\n")
	port := strconv.Itoa(w.Start())
	w.find(w.doctor(0, "scan", "--port", port), "HARNESS_NOT_INSPECTED")
	if out := w.doctor(0, "boot", "--port", port); out.Status != "already-running" {
		t.Errorf("%s", out.text)
	}
}

func TestLaterProfiles(t *testing.T) {
	picky := lab.Plugin{Name: "dsh-picky", Manifest: map[string]any{"peerDependencies": map[string]string{"@deepseek-ai/dsh-llm": "^0.0.1"}}}
	w := laterWorld(t, "0.2.2-rc.5",
		lab.Plugin{Name: "dsh-resting"},
		lab.Plugin{Name: "dsh-parts", Files: map[string]string{"more.yml": "- id: parts\n  config: {from: more}\n"},
			Manifest: map[string]any{"dsh": map[string]any{"bundle": map[string]any{"patch": []string{"./cordis.patch.yml", "./more.yml"}}}}},
		lab.Plugin{Name: picky.Name}, lab.Plugin{Name: "dsh-torn"},
	)
	w.replace(manifestFile, "        \"dsh-resting\",\n", "")
	w.Write("helper.mjs", "export function apply() {}\n")
	w.Write(homePatch, row("helper", "./helper.mjs")+row("calm", "dsh-calm"))
	w.Write(".env", "HTTPS_PROXY=http://127.0.0.1:1\n")
	w.Write(keysFile, "version: 1\nrefs:\n  DEEPSEEK_API_KEY: "+apiKey+"\n")
	w.doctor(0, "scan", "--strict")
	w.doctor(0, "checkpoint")

	// As after an upgrade of the Harness. The new file replaces the link into pnpm's store.
	w.remove("profiles/web/node_modules/dsh-picky/package.json")
	manifest, err := os.ReadFile(filepath.Join(w.Source(picky), "package.json"))
	w.must(err)
	w.Write("profiles/web/node_modules/dsh-picky/package.json", string(manifest))
	w.remove("profiles/web/node_modules/dsh-torn/cordis.patch.yml")
	out := w.doctor(0, "scan")
	if w.find(out, "PLUGIN_INCOMPATIBLE").Package != picky.Name || w.find(out, "BUNDLE_INVALID").Severity != "warning" {
		t.Errorf("%s", out.text)
	}
	if out := w.doctor(1, "boot"); out.Status != "degraded" || out.Issues[2].Severity != "info" {
		t.Errorf("each cause should be one finding:\n%s", out.text)
	}
	w.Write("profiles/web/compatibility.json", `{"dsh-picky@1.0.0": ["0.2.2-rc.5"]}`)
	if out := w.doctor(0, "scan"); strings.Contains(out.text, "PLUGIN_INCOMPATIBLE") {
		t.Errorf("%s", out.text)
	}
	w.remove("profiles/web/compatibility.json")

	w.doctor(0, "recover", "--yes")
	if active := w.runsWhole("dsh-torn").Active; active["dsh-resting"] != "" || !strings.Contains(active["dsh-parts"], "more") {
		t.Errorf("%v", active)
	}
	w.holds(manifestFile, `"dsh-picky": "file:`)
}

func TestARepairThatOnlyBringsTheHarnessUpIsKept(t *testing.T) {
	w := laterWorld(t, "0.1.7-rc.2", lab.Plugin{Name: "dsh-boom", Apply: "throw new Error('no')"})
	w.Write(patchFile, "")
	if out := w.doctor(1, "recover"); len(out.Confirmation) == 0 || !w.Boot().Up {
		t.Errorf("%s", out.text)
	}
}

func TestADuplicateThatSilentlyReplaces(t *testing.T) {
	w := laterWorld(t, "0.1.6-alpha.2", lab.Plugin{Name: "dsh-squatter", Row: "calm"})
	if found := w.find(w.doctor(0, "scan"), "DUPLICATE_ROW_ID"); found.Severity != "warning" || !strings.Contains(found.Message, "silently replaces") {
		t.Errorf("%+v", found)
	}
	w.doctor(0, "recover", "--yes")
	w.runsWhole()
}

func TestSettingsInThePatchSurviveEveryRepair(t *testing.T) {
	w := laterWorld(t, "0.1.7-rc.2")
	w.doctor(0, "checkpoint")
	w.Add(lab.Plugin{Name: "dsh-moody", Config: "mood: fine", Apply: "throw new Error('no')"})
	w.Write(patchFile, "# mine\n"+pageSettings+"- id: moody\n  config:\n    mood: fine\n")
	w.doctor(0, "scan", "--strict")
	w.Append(patchFile, "- id: [broken\n")
	w.doctor(0, "recover", "--reset")
	if !strings.Contains(w.runsWhole().Active["dsh-calm"], secret) {
		t.Error("a reset lost the settings")
	}
	w.Append(patchFile, "- id: [broken\n")
	w.doctor(0, "recover", "--yes")
	if !strings.Contains(w.runsWhole().Active["dsh-calm"], secret) {
		t.Error("a salvage lost the settings")
	}
}

func TestLaterCredentialsAndLocks(t *testing.T) {
	w := laterWorld(t, "0.1.5-rc.2")
	const deadPid = "4194303\n"
	w.Write(keysFile+".lock", deadPid)
	w.Write("profiles/node_modules.lock", deadPid)
	if out := w.doctor(1, "scan"); out.Issues[0].Code != "STALE_LOCK" || out.Issues[1].Severity != "error" {
		t.Errorf("%s", out.text)
	}
	w.doctor(0, "recover")
	w.runsWhole()
	w.holds(keysFile, "version: 1", "records:")
	w.doctor(0, "scan", "--strict")

	// The same home, after a downgrade.
	old := lab.Harness(t)
	if found := w.find(w.doctor(1, "scan", "--dsh", filepath.Join(old.Bin, "dsh")), "CREDENTIALS_FILE_INVALID"); !strings.Contains(found.Message, "newer Harness") {
		t.Errorf("%+v", found)
	}
	w.Append(keysFile, "OTHER_KEY: "+apiKey+"\n")
	if found := w.find(w.doctor(1, "recover", "--yes"), "CREDENTIALS_FILE_INVALID"); !strings.Contains(found.Message, "under refs") {
		t.Errorf("%+v", found)
	}
}

func TestWhichKeyWins(t *testing.T) {
	t.Parallel()
	for version, status := range map[string]int{"0.1.7-rc.2": 1, "0.2.1-rc.2": 0} {
		t.Run(version, func(t *testing.T) {
			w := laterWorld(t, version)
			w.Setenv("DEEPSEEK_API_KEY", "Bearer not a key")
			w.doctor(status, "scan")
		})
	}
}

func TestOtherLaterProfiles(t *testing.T) {
	w := laterWorld(t, "0.2.1-rc.2")
	for _, profile := range []string{"headless", "acp", "sdk"} {
		if out := w.doctor(0, "boot", "-p", profile); out.Status != "passed" {
			t.Errorf("%s", out.text)
		}
	}
	w.Write("profiles/desktop/package.json", `{"dsh":{"profile":{"bundles":["@deepseek-ai/dsh-desktop-only"]}}}`)
	w.find(w.doctor(0, "scan", "--strict"), "PROFILE_OWNED_BY_APP")
	w.Write("profiles/desktop/cordis.patch.yml", "")
	before := w.files()
	w.find(w.doctor(1, "recover", "--yes", "-p", "desktop"), "CORDIS_PATCH_INVALID")
	w.unchanged(before)
}

func TestAnUnknownVersionIsHandledWithCare(t *testing.T) {
	w := laterWorld(t, "0.9.0")
	w.doctor(0, "checkpoint")
	w.Append(patchFile, pageSettings)
	out := w.doctor(0, "scan")
	if found := w.find(out, "CORDIS_PATCH_INVALID"); found.Severity != "warning" || !strings.Contains(found.Message, "0.9.0") {
		t.Errorf("%+v", found)
	}
	w.find(out, "DSH_VERSION_UNSUPPORTED")
	before := w.files()
	if out := w.doctor(1, "recover", "--yes"); !strings.Contains(out.text, "--allow-untested") {
		t.Errorf("%s", out.text)
	}
	w.unchanged(before)

	// No boot can prove the repair while the project's .env stops it.
	w.must(os.WriteFile(filepath.Join(w.Project, ".env"), []byte("NODE_OPTIONS=x\n"), 0o600))
	w.doctor(1, "recover", "--yes", "--allow-untested")
	w.unchanged(before)
	w.must(os.Remove(filepath.Join(w.Project, ".env")))
	id := w.doctor(0, "recover", "--yes", "--allow-untested").Run.CheckpointID

	w.Add(lab.Plugin{Name: "dsh-quit", Apply: "process.exit(0)"})
	if out := w.doctor(1, "boot", "--isolate"); out.Issues[0].Package != "dsh-quit" {
		t.Errorf("%s", out.text)
	}
	w.doctor(0, "rollback", id)
}

func TestLaterSessionGenerations(t *testing.T) {
	w := laterWorld(t, "0.2.2-rc.5")
	store := func(seed uint64, generation int, damage func([]byte) []byte) (rel, id string) {
		log := lab.NewLaterLog(seed, generation, w.Project)
		rel, err := filepath.Rel(w.Dir, log.Path(w.SessionRoot()))
		w.must(err)
		w.Write(rel, string(damage(log.Bytes())))
		w.Write(filepath.Join(rel, "../session.lock"), "")
		return rel, log.Header.ID
	}
	store(1, 2, holed)
	store(1, 4, intact)
	w.doctor(0, "scan", "--strict")

	padded, paddedID := store(2, 4, func(data []byte) []byte { return append(data, make([]byte, 64)...) })
	record := "storages/session_projcache/sessions/" + paddedID + ".json"
	w.Write(record, "{}")
	stale, _ := store(3, 3, intact)
	hopeless, _ := store(3, 4, holed)
	before := w.files()

	release, err := session.LockFolders([]string{w.Path(padded), w.Path(hopeless)})
	w.must(err)
	w.doctor(1, "recover", "--yes", "--strict")
	w.unchanged(before)
	release()

	id := w.doctor(0, "recover", "--yes", "--strict").Run.CheckpointID
	after := w.files()
	if after[padded] == before[padded] || after[record]+after[stale]+after[hopeless] != "" || after[filepath.Join(hopeless, "../session.lock")] == "" {
		t.Errorf("one log should be mended and uncached, and both generations of the other gone but not its lock: %v", after)
	}
	w.doctor(0, "rollback", id)
	w.unchanged(before)
}
