package doctor

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/scan"
)

// askServer checks a profile with one row, and words the findings. Every config must name a server of the test's own.
func askServer(ctx context.Context, t *testing.T, row, config string) string {
	t.Setenv("POWERCONTEXT_DSH_BASE_URL", "")
	t.Setenv("POWERCONTEXT_DSH_AUTHORIZATION", "")
	home := lab.NewHome(t, lab.Install{})
	t.Setenv("HOME", home.User)
	t.Setenv("USERPROFILE", home.User)
	home.Write("profiles/mine/package.json", "{}")
	home.Write("profiles/mine/cordis.patch.yml", fmt.Sprintf("- insert: [{id: %s, name: ./plugin.js, config: {%s}}]\n", row, config))
	setup := harness.Setup{Home: harness.Home(home.Dir), Project: home.Project}
	var said []string
	for _, f := range pluginServers(ctx, scan.NewSubject(setup.Load("mine"))) {
		if f.Code != finding.ServerUnavailable || f.Profile != "mine" || f.Row != row {
			t.Errorf("unexpected finding %+v", f)
		}
		said = append(said, fmt.Sprint(f.Severity, ": ", f.Message))
	}
	return strings.Join(said, "\n")
}

func TestPluginServers(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another host was followed") }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a credential was sent")
		}
		switch r.URL.Path {
		case "/health/live", "/starting/health/live", "/viking/health":
		case "/health/ready":
			fmt.Fprint(w, `{"status":"degraded"}`)
		case "/starting/health/ready":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/locked/health/live":
			w.WriteHeader(http.StatusUnauthorized)
		case "/moved/health/live", "/moved/health/ready":
			http.Redirect(w, r, strings.TrimPrefix(r.URL.Path, "/moved"), http.StatusFound)
		case "/away/health/live":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/loop/health/live":
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()

	const pc, ov, bearer = "powercontext-dsh", "openviking-memory-runtime", ", authorization: Bearer abc"
	at := func(path string) string { return "baseUrl: " + server.URL + path }
	for _, c := range []struct{ row, config, want string }{
		{pc, at("") + bearer, ""},
		{pc, at("/"), ""},
		{pc, at("/moved"), ""},
		{pc, at("/starting"), "warning: /health/ready answered with status 503. Turns go on without recall."},
		{pc, at("/locked"), "warning: /health/live answered with status 401"},
		{pc, at("/locked") + bearer, "info: It is up"},
		{pc, at("/away"), "info: /health/live redirects"},
		{pc, at("/loop"), "info: /health/live redirects"},
		{pc, "baseUrl: " + down.URL, "warning: No connection"},
		{pc, "baseUrl: " + untrusted.URL, "warning: Its TLS certificate"},
		{pc, "baseUrl: " + strings.Replace(server.URL, "//", "//me:secret@", 1), ""},
		{pc, "baseUrl: !!js address()", "info: Its address is computed"},
		{ov, "endpoint: " + server.URL + "/viking", ""},
		{ov, "endpoint: " + server.URL, "warning: /health answered with status 404"},
		{"unknown", "baseUrl: " + down.URL, ""},
	} {
		if got := askServer(t.Context(), t, c.row, c.config); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.config, got, c.want)
		}
	}
}

func TestPluginServerThatNeverAnswers(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if got := askServer(ctx, t, "powercontext-dsh", "baseUrl: "+server.URL); !strings.HasPrefix(got, "warning: /health/live did not answer in time") {
		t.Errorf("got %q", got)
	}
}
