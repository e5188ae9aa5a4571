package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestALaunchThatGivesUpOffersThePageAndSafeMode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.must(os.WriteFile(filepath.Join(w.Project, ".env"), []byte("PATH=/nowhere\n"), 0o600))
	keyboard, terminal := lab.OpenTerminal(t)
	cmd := w.command("launch", "--auto-recover", "--", "--no-open", "--port", "0")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	w.must(cmd.Start())
	w.must(terminal.Close())
	t.Cleanup(func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() })

	screen, seen := bufio.NewScanner(keyboard), ""
	await := func(pattern string) string {
		for screen.Scan() {
			if seen += screen.Text() + "\n"; regexp.MustCompile(pattern).MatchString(screen.Text()) {
				return regexp.MustCompile(pattern).FindString(screen.Text())
			}
		}
		t.Fatalf("no %s in:\n%s", pattern, seen)
		return ""
	}
	response, err := http.Get(await(`http://127\.0\.0\.1:\d+/#\w{26}`))
	w.must(err)
	w.must(response.Body.Close())
	if response.StatusCode != http.StatusOK || !strings.Contains(seen, "DOTENV_RESERVED_NAME") {
		t.Errorf("status %d after:\n%s", response.StatusCode, seen)
	}
	_, err = fmt.Fprintln(keyboard, "y")
	w.must(err)
	await(`dsh web: http://`)
}
