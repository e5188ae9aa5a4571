package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dsh-doctor/internal/lab"
)

func portOf(server *httptest.Server) string {
	return strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port)
}

func TestBootTellsWhoHasThePort(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stranger := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer stranger.Close()
	if out := w.doctor(1, "boot", "--port", portOf(stranger)); out.Status != "failed" || !strings.Contains(w.find(out, "PORT_IN_USE").Message, "Another program") {
		t.Errorf("a stranger on the port:\n%s", out.text)
	}

	own := strconv.Itoa(w.Start())
	if out := w.doctor(0, "boot", "--port", own); out.Status != "already-running" {
		t.Errorf("our own Harness on the port:\n%s", out.text)
	}
	other := newWorld(t)
	if found := other.find(other.doctor(1, "boot", "--port", own), "PORT_IN_USE"); !strings.Contains(found.Message, "another home") {
		t.Errorf("another home's Harness on the port: %+v", found)
	}
}

func TestARunningHarnessIsAsked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, lab.Plugin{Name: "dsh-needy", Plain: true, Top: "export const inject = ['unicorn']"})
	w.remove(keysFile)
	port := strconv.Itoa(w.Start())
	w.Setenv("DEEPSEEK_API_KEY", apiKey) // too late for the Harness that is running
	if found := w.find(w.doctor(1, "scan", "--port", port), "CREDENTIAL_MISSING"); found.Severity != "error" {
		t.Errorf("%+v", found)
	}

	w.Write(keysFile, "DEEPSEEK_API_KEY: "+apiKey+"\n")
	w.Append(patchFile, row("needy", "dsh-needy"))
	eventually(t, "the live row is reported", func() bool {
		stdout, _, _ := w.text("scan", "--port", port)
		return strings.Contains(stdout, "PLUGIN_RUNTIME_PENDING") && !strings.Contains(stdout, "CREDENTIAL_MISSING")
	})
	if out := w.doctor(0, "recover", "--yes", "--port", port); out.Run.Phase != "restart-required" {
		t.Errorf("phase %s", out.Run.Phase)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func TestADriftedInstallationIsNotTheProfilesFault(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	drifted, err := lab.Ensure(lab.Drifted, io.Discard)
	w.must(err)
	before := w.files()
	out := w.doctor(1, "recover", "--yes", "--dsh", filepath.Join(drifted.Bin, "dsh"))
	if found := w.find(out, "DSH_INSTALLATION_BROKEN"); !strings.Contains(found.Message, "cordis-plugin-hmr") || found.Package != "" {
		t.Errorf("%+v", found)
	}
	w.unchanged(before)
}

// model is a loopback chat API that counts its requests.
func model(w *world, answer http.HandlerFunc) *atomic.Int32 {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		_, _ = io.Copy(io.Discard, request.Body)
		answer(out, request)
	}))
	w.t.Cleanup(server.Close)
	w.Setenv("DEEPSEEK_BASE_URL", server.URL)
	return &requests
}

func answerHello(out http.ResponseWriter, _ *http.Request) {
	out.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(out, `data: {"choices":[{"index":0,"delta":{"role":"assistant","content":"hello"}}]}`+"\n\n"+
		`data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`+"\n\ndata: [DONE]\n\n")
}

func TestHeadlessAndCustomProfilesBootWithoutATask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	requests := model(w, answerHello)
	w.Dsh("--profile", "headless", "--dump-config")
	w.Dsh("plugin", "--profile", "bot", "add", w.Pack(lab.Plugin{Name: "dsh-bot"}))
	before := w.files()
	for _, profile := range []string{"headless", "bot"} {
		if out := w.doctor(0, "boot", "-p", profile); out.Status != "passed" || out.CheckpointID == "" {
			t.Errorf("%s:\n%s", profile, out.text)
		}
	}
	if w.unchanged(before); requests.Load() != 0 {
		t.Error("a trial called the model")
	}

	w.Dsh("plugin", "--profile", "headless", "add", w.Pack(lab.Plugin{Name: "dsh-webby", Top: "export const inject = ['webServer']"}))
	if found := w.find(w.doctor(1, "boot", "-p", "headless"), "PLUGIN_RUNTIME_PENDING"); found.Package != "dsh-webby" {
		t.Errorf("%+v", found)
	}
}

func TestAHomeRowIsSwitchedOffOnlyWhereItFails(t *testing.T) {
	t.Parallel()
	skin := lab.Plugin{Name: "dsh-skin", Plain: true}
	w := newWorld(t, skin)
	w.Dsh("--profile", "headless", "--dump-config")
	w.Write(homePatch, row("skin", skin.Name))
	w.doctor(0, "recover", "--yes", "-p", "headless")
	if w.works().Active[skin.Name] == "" {
		t.Error("the web profile lost its plugin")
	}
}

func TestModelProbe(t *testing.T) {
	t.Parallel()
	refuse := func(status int, message string) http.HandlerFunc {
		return func(out http.ResponseWriter, _ *http.Request) {
			out.WriteHeader(status)
			_, _ = fmt.Fprintf(out, `{"error":{"message":%q}}`, message)
		}
	}
	for status, c := range map[string]struct {
		answer http.HandlerFunc
		damage func(*world)
		code   string
	}{
		"passed":       {answer: answerHello},
		"wrong-key":    {answer: refuse(401, "Your api key "+apiKey+" is invalid"), code: "CREDENTIAL_INVALID"},
		"no-balance":   {answer: refuse(402, "Insufficient Balance"), code: "MODEL_NO_BALANCE"},
		"rate-limited": {answer: refuse(429, "Rate Limit Reached"), code: "MODEL_RATE_LIMITED"},
		"no-answer":    {answer: func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }, code: "MODEL_NO_ANSWER"},
		"no-key":       {answer: answerHello, damage: func(w *world) { w.remove(keysFile) }, code: "CREDENTIAL_MISSING"},
		"skipped":      {answer: answerHello, damage: appendTo(patchFile, "\tbroken: ["), code: "CORDIS_PATCH_INVALID"},
		"unreachable": {code: "MODEL_ROUTE_UNAVAILABLE", damage: func(w *world) {
			closed := httptest.NewServer(nil)
			closed.Close()
			w.Setenv("DEEPSEEK_BASE_URL", closed.URL)
		}},
	} {
		t.Run(status, func(t *testing.T) {
			t.Parallel()
			w := emptyWorld(t)
			w.Dsh("web", "--dump-config")
			w.Write(keysFile, "DEEPSEEK_API_KEY: "+apiKey+"\n")
			requests := model(w, c.answer)
			if c.damage != nil {
				c.damage(w)
			}
			out := w.doctor(min(len(c.code), 1), "boot", "--probe-model", "--timeout", "15000")
			if out.ModelProbe.Status != status || c.code != "" && w.find(out, c.code).Severity != "error" {
				t.Errorf("%s", out.text)
			}
			if sent := requests.Load(); (sent == 1) != (c.damage == nil) || sent > 1 {
				t.Errorf("%d requests", sent)
			}
			if _, err := os.Stat(w.Path("sessions")); err == nil {
				t.Error("the probe made a session")
			}
		})
	}
}
