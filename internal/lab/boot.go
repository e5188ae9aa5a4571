package lab

import (
	"net/http"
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
	s := h.launch(nil)
	defer s.stop()
	up := s.waitUntilUp(h.BootLimit) != nil
	return BootResult{Up: up, Output: s.output(), Active: h.readMarks(s.marks), Took: s.took}
}

// Start leaves `dsh web args... --no-open` running until cleanup and returns its port,
// which is any free one unless args has --port.
func (h *Home) Start(args ...string) int {
	h.t.Helper()
	s := h.launch(args)
	h.t.Cleanup(s.stop)
	address := s.waitUntilUp(h.BootLimit)
	if address == nil {
		h.t.Fatalf("the Harness did not start:\n%s", s.output())
		return 0
	}
	port, err := strconv.Atoi(address.Port())
	h.must(err)
	return port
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
	args = slices.Concat([]string{"web"}, args, []string{"--no-open"})
	if !slices.Contains(args, "--port") {
		args = append(args, "--port", "0")
	}
	marks, err := os.MkdirTemp(h.Root, "boot-")
	h.must(err)
	// A file, not a pipe, so that a plugin's stray child cannot keep Wait from returning.
	log, err := os.Create(marks + ".log")
	h.must(err)

	s := &server{cmd: h.Command("dsh", args...), log: log.Name(), marks: marks, exited: make(chan struct{})}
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

var urlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^dsh web: (http://\S+)\s`) })

// waitUntilUp returns the page's address, or nil if the Harness fails or hangs.
func (s *server) waitUntilUp(limit time.Duration) *url.URL {
	start := time.Now()
	var line []string
	for line == nil {
		if s.exitsWithin(10*time.Millisecond) || time.Since(start) > limit {
			return nil
		}
		line = urlLine().FindStringSubmatch(s.output())
	}
	s.took = time.Since(start)
	address, err := url.Parse(line[1])
	if err == nil && serves(address) && !s.exitsWithin(time.Second) && serves(address) {
		return address
	}
	// A Harness that fails after printing its URL says why only once it has shut down.
	s.exitsWithin(10 * time.Second)
	return nil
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

func serves(address *url.URL) bool {
	client := http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(address.String())
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
