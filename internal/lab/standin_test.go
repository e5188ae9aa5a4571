package lab

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

// mount installs plugins into the web profile without the cost of pnpm.
func mount(h *Home, plugins ...Plugin) {
	bundles := []string{"@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"}
	h.must(os.MkdirAll(filepath.Join(h.Profile, "node_modules"), 0o755))
	for _, p := range plugins {
		h.must(os.Rename(h.Source(p), filepath.Join(h.Profile, "node_modules", p.Name)))
		bundles = append(bundles, p.Name)
	}
	manifest, err := json.Marshal(map[string]any{"dsh": map[string]any{"profile": map[string]any{"bundles": bundles}}})
	h.must(err)
	h.Write("profiles/web/package.json", string(manifest))
}

func TestStandInsBoot(t *testing.T) {
	const (
		anyFailure      = "Error: dsh: plugin tree failed to load: failed to apply loader entry include (cordis:include): "
		requiredFailure = "Error: dsh: plugin tree failed to load: required startup failure: 1 entry did not activate\nagent-loop ("
		groupedFailure  = "dsh: startup failed: 1 required plugin did not activate\n\nFailed plugins (1):\n  llm\n    Package: dsh-usurper\n    Error: no fuel\n"
	)
	for version, fatal := range map[string]string{
		"0.1.1-rc.2": anyFailure, "0.1.2-rc.1": anyFailure, "0.1.3-alpha.2": anyFailure, "0.1.5-rc.2": anyFailure,
		"0.1.6-alpha.1": requiredFailure, "0.1.6-alpha.2": groupedFailure, "0.1.7-rc.2": groupedFailure, "0.2.1-rc.2": groupedFailure,
		"0.2.2-rc.5": groupedFailure, "0.2.3-alpha.2": groupedFailure, "9.0.0": groupedFailure,
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			home := NewHome(t, StandIn(t, Harness(t), version))
			wantText(t, home.Dsh("--version"), version)
			mount(home, Plugin{Name: "dsh-notes", Top: "import '@deepseek-ai/cordis'"})
			got := home.Boot()
			if !got.Up || got.Active["dsh-notes"] == "" || strings.Contains(got.Output, "/?token=") == (version == "0.1.1-rc.2") {
				t.Fatalf("a working plugin: %+v", got)
			}

			mount(home, Plugin{Name: "dsh-usurper", Row: "llm", Apply: "throw new Error('no fuel')"})
			if got = home.Boot(); got.Up {
				t.Error("it started without llm")
			}
			wantText(t, got.Output, fatal)
			if logs, _ := filepath.Glob(home.Path("logs/startup-*.log")); (len(logs) == 1) != (fatal == groupedFailure) {
				t.Errorf("startup logs: %v", logs)
			}
		})
	}
}

func TestStandInRunsWithoutBadPlugins(t *testing.T) {
	t.Parallel()
	home := NewHome(t, StandIn(t, Harness(t), "0.1.7-rc.2"))
	outdated := map[string]any{"peerDependencies": map[string]string{"@deepseek-ai/dsh-llm": "^0.0.1"}}
	mount(home,
		Plugin{Name: "dsh-boom", Top: "export const inject = ['loader']", Apply: "throw new Error('no fuel')"},
		Plugin{Name: "dsh-gone", Omit: []string{"lib/index.js"}},
		Plugin{Name: "dsh-late", Top: "export const inject = ['nothing']"},
		Plugin{Name: "dsh-torn", Patch: "- ["},
		Plugin{Name: "dsh-old", Manifest: outdated},
		Plugin{Name: "dsh-excused", Manifest: outdated},
	)
	home.Write("profiles/web/compatibility.json", `{"dsh-excused@1.0.0": ["0.1.7-rc.2"]}`)
	home.Write("cordis.patch.yml", "- insert: [{id: by-hand, name: dsh-old}]")
	got := home.Boot()
	if !got.Up || len(got.Active) != 1 || got.Active["dsh-excused"] == "" {
		t.Errorf("%+v", got)
	}
	wantText(t, got.Output, "dsh: warning: 3 entries did not activate\nboom (dsh-boom): Error: no fuel\n", "\ngone (dsh-gone): failed to import\n",
		"\nlate (dsh-late): pending (waiting for service: nothing)\n", `dsh: skipping profile bundle "dsh-torn": Error: dsh: failed to parse overlay`,
		`dsh: skipping profile bundle "dsh-old": Error: Plugin dsh-old@1.0.0 is incompatible with dsh 0.1.7-rc.2`, `dsh: disabling profile plugin row "by-hand": Plugin dsh-old`)
}

func TestStandInLoginAndUserData(t *testing.T) {
	t.Parallel()
	home := NewHome(t, StandIn(t, Harness(t), "0.2.3-alpha.2"))
	home.Write(".credentials.yaml", "DEEPSEEK_API_KEY: sk-test\n")
	home.Write("settings.yaml", "agent-default-model: {model: chosen}\n")
	address, client := home.StartURL(), browser()
	call := func(method, args string) string {
		target := url.URL{Scheme: "http", Host: address.Host, Path: "/api/" + method}
		response, err := client.Post(target.String(), "application/json", strings.NewReader(`{"method":"`+method+`","payload":{"args":`+args+`}}`))
		home.must(err)
		body, err := io.ReadAll(response.Body)
		home.must(err)
		home.must(response.Body.Close())
		return response.Status + " " + string(body)
	}
	wantText(t, call("pluginInventory/list", "{}"), "401 ")
	page, err := client.Get(address.String())
	home.must(err)
	home.must(page.Body.Close())
	if page.Request.Response == nil || page.Request.Response.StatusCode != http.StatusSeeOther {
		t.Error("the token did not lead to a redirect")
	}
	wantText(t, call("host.describe", "{}"), "404 ")
	wantText(t, call("session/modelCatalog", "{}"), `"default":{"provider":"deepseek-official","model":"chosen"}`)
	wantText(t, call("credentials/describe", `{"refs":["DEEPSEEK_API_KEY"]}`), `"value":{"DEEPSEEK_API_KEY":{"configured":true,"source":"file"`)
	wantText(t, home.Read(".credentials.yaml"), "version: 1\nrefs:\n  DEEPSEEK_API_KEY: sk-test\n", "client-connection/browser-session")
	wantText(t, home.Read("profiles/web/cordis.patch.yml"), "- id: agent-default-model", "model: chosen")
	wantText(t, home.Read("settings.yaml.imported"), "chosen")
}

func TestStandInServesTLSBehindAPublicURL(t *testing.T) {
	t.Parallel()
	home := NewHome(t, StandIn(t, Harness(t), "0.2.1-rc.2"))
	donor := httptest.NewTLSServer(nil) // for its certificate and its free port
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	home.must(err)
	home.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	home.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	address := home.StartURL("--tls-cert", home.Path("cert.pem"), "--tls-key", home.Path("key.pem"),
		"--public-url", "https://app.invalid/ui", "--port", strings.TrimPrefix(donor.URL, "https://127.0.0.1:"))
	wantText(t, address.String(), donor.URL+"/?token=")
}

func TestStandInRelistsOnlyBeforeThePluginManager(t *testing.T) {
	t.Parallel()
	home := NewHome(t, StandIn(t, Harness(t), "0.1.6-alpha.2"))
	home.Add(Plugin{Name: "dsh-notes"})
	const listed = ",\n        \"dsh-notes\""
	wantText(t, home.Read("profiles/web/package.json"), listed)
	home.Write("profiles/web/package.json", strings.Replace(home.Read("profiles/web/package.json"), listed, "", 1))
	list := []string{"plugin", "--profile", "web", "list"}
	if home.Dsh(list...); strings.Contains(home.Read("profiles/web/package.json"), listed) {
		t.Error("a bundle that was switched off came back")
	}
	older := filepath.Join(StandIn(t, Harness(t), "0.1.6-alpha.1").Bin, "dsh")
	home.must(home.Command(older, list...).Run())
	wantText(t, home.Read("profiles/web/package.json"), listed)
}

func TestStandInStrandsItsLockOnlyWhenKilled(t *testing.T) {
	t.Parallel()
	home := NewHome(t, StandIn(t, Harness(t), "0.1.5-rc.2"))
	home.Setenv("STANDIN_LOCK_MS", "60000")
	locked := func() bool { return home.Snapshot()["profiles/node_modules.lock"] != "" }
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		s := home.launch([]string{"dsh", "web"})
		for !locked() {
			if s.exitsWithin(10 * time.Millisecond) {
				t.Fatalf("it took no lock:\n%s", s.output())
			}
		}
		home.must(s.cmd.Process.Signal(signal))
		if <-s.exited; locked() != (signal == os.Kill) {
			t.Fatalf("after %v, locked is %v", signal, locked())
		}
	}
	wantText(t, home.Boot().Output, "timed out waiting for the writer lock")
}
