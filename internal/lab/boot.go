package lab

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// BootResult is the Harness's own verdict on a home. It owes nothing to the Doctor's code.
type BootResult struct {
	Up     bool              // it served its page, and did so again a second later
	Output string            // stdout and stderr
	Active map[string]string // for each lab plugin that applied, by name: {"version":…,"config":…}
	Took   time.Duration     // until it printed its URL, if it did
}

// Boot starts the web profile on a free port, judges it and stops it.
func (h *Home) Boot() BootResult {
	h.t.Helper()
	return h.BootThrough("dsh", "web")
}

// BootThrough is Boot with another command, to which the Harness's arguments are added.
func (h *Home) BootThrough(command ...string) BootResult {
	h.t.Helper()
	s := h.launch(command)
	defer s.stop()
	up := s.waitUntilUp(h.BootLimit) != nil
	return BootResult{Up: up, Output: s.output(), Active: h.readMarks(s.marks), Took: s.took}
}

// Start leaves `dsh web args... --no-open` running until cleanup and returns its port,
// which is any free one unless args has --port. --public-url needs a --port beside it.
func (h *Home) Start(args ...string) int {
	h.t.Helper()
	port, err := strconv.Atoi(h.StartURL(args...).Port())
	h.must(err)
	return port
}

// StartURL is Start for callers that need the scheme or the token.
func (h *Home) StartURL(args ...string) *url.URL {
	h.t.Helper()
	s := h.launch(append([]string{"dsh", "web"}, args...))
	h.t.Cleanup(s.stop)
	address := s.waitUntilUp(h.BootLimit)
	if address == nil {
		h.t.Fatalf("the Harness did not start:\n%s", s.output())
	}
	return address
}

func (h *Home) readMarks(dir string) map[string]string {
	h.t.Helper()
	entries, err := os.ReadDir(dir)
	h.must(err)
	active := map[string]string{}
	for _, entry := range entries {
		name, err := url.PathUnescape(entry.Name())
		h.must(err)
		mark, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		h.must(err)
		active[name] = string(mark)
	}
	return active
}

// server is one run of the Harness.
type server struct {
	cmd    *exec.Cmd
	log    string
	marks  string
	exited chan struct{}
	took   time.Duration
}

func (h *Home) launch(args []string) *server {
	h.t.Helper()
	args = slices.Concat(args, []string{"--no-open"})
	if !slices.Contains(args, "--port") {
		args = append(args, "--port", "0")
	}
	marks, err := os.MkdirTemp(h.Root, "boot-")
	h.must(err)
	// A file, not a pipe, so that a plugin's stray child cannot keep Wait from returning.
	log, err := os.Create(marks + ".log")
	h.must(err)

	s := &server{cmd: h.Command(args[0], args[1:]...), log: log.Name(), marks: marks, exited: make(chan struct{})}
	s.cmd.Env = append(s.cmd.Env, marksVariable+"="+marks)
	s.cmd.Stdout, s.cmd.Stderr = log, log
	h.must(startGroup(s.cmd))
	go func() {
		_ = s.cmd.Wait()
		_ = log.Close()
		close(s.exited)
	}()
	return s
}

var urlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^dsh web: (https?://\S+)\s`) })

// waitUntilUp returns the page's address, or nil if the Harness fails or hangs.
func (s *server) waitUntilUp(limit time.Duration) *url.URL {
	start := time.Now()
	var line []string
	for line == nil {
		if s.exitsWithin(2*time.Millisecond) || time.Since(start) > limit {
			return nil
		}
		line = urlLine().FindStringSubmatch(s.output())
	}
	s.took = time.Since(start)
	address, err := url.Parse(line[1])
	if err != nil {
		return nil
	}
	if !net.ParseIP(address.Hostname()).IsLoopback() {
		// A public URL says nothing about the listener, and the lab reaches no other host.
		address = &url.URL{Scheme: s.scheme(), Host: "127.0.0.1:" + s.cmd.Args[slices.Index(s.cmd.Args, "--port")+1], Path: "/", RawQuery: address.RawQuery}
	}
	if serves(address) && !s.exitsWithin(time.Second) && serves(address) {
		return address
	}
	// A Harness that fails after printing its URL says why only once it has shut down.
	s.exitsWithin(10 * time.Second)
	return nil
}

func (s *server) scheme() string {
	if slices.Contains(s.cmd.Args, "--tls-cert") {
		return "https"
	}
	return "http"
}

func (s *server) exitsWithin(wait time.Duration) bool {
	select {
	case <-s.exited:
		return true
	case <-time.After(wait):
		return false
	}
}

func (s *server) output() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

func (s *server) stop() {
	killGroup(s.cmd)
	<-s.exited
}

// browser keeps the cookie that a token URL sets, and accepts the certificate that a test made.
func browser() *http.Client {
	jar, _ := cookiejar.New(nil) // fails only on options
	return &http.Client{Jar: jar, Timeout: 20 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
}

func serves(address *url.URL) bool {
	response, err := browser().Get(address.String())
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
