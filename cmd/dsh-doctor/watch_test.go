package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dsh-doctor/internal/lab"
)

const unparsablePatch = userPatch + "- id: [oops\n"

type watchEvent struct {
	line                   string
	Event                  string
	Profiles, Files        []string
	StopsBoot, BrokeBoot   bool
	Added, Cleared, Issues []issue
}

// watching is a running `dsh-doctor watch`.
type watching struct {
	*world
	cmd    *exec.Cmd
	stdout io.Closer
	lines  chan string
}

func (w *world) watch(args ...string) *watching {
	w.t.Helper()
	cmd := w.command(append([]string{"watch"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	w.must(err)
	cmd.Stderr = w.t.Output()
	w.must(cmd.Start())
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := make(chan string, 1000)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return &watching{w, cmd, stdout, lines}
}

func (w *watching) line() string {
	w.t.Helper()
	select {
	case line, open := <-w.lines:
		if !open {
			w.t.Fatal("watch has ended")
		}
		if strings.Contains(line, secret) || strings.Contains(line, w.User) || strings.Contains(line, "\x1b") {
			w.t.Errorf("watch printed a secret, a private path or an escape: %s", line)
		}
		return line
	case <-time.After(time.Minute):
		w.t.Fatal("watch said nothing")
		return ""
	}
}

// until reads text up to the line that holds want.
func (w *watching) until(want string) (text string) {
	w.t.Helper()
	for !strings.Contains(text, want) {
		text += w.line() + "\n"
	}
	return text
}

func (w *watching) next() (event watchEvent) {
	w.t.Helper()
	event.line = w.line()
	w.must(json.Unmarshal([]byte(event.line), &event))
	return event
}

func hasCode(found []issue, code string) bool {
	return slices.ContainsFunc(found, func(f issue) bool { return f.Code == code })
}

// adds passes over events that raise no alarm, as a loaded machine may split one step in two.
func (w *watching) adds(code string) watchEvent {
	w.t.Helper()
	for {
		if event := w.next(); hasCode(event.Added, code) {
			return event
		} else if event.BrokeBoot {
			w.t.Fatalf("want %s, got another alarm: %s", code, event.line)
		}
	}
}

func (w *watching) clears(code string) {
	w.t.Helper()
	for event := w.next(); !hasCode(event.Cleared, code); event = w.next() {
		if event.BrokeBoot {
			w.t.Fatalf("want %s cleared, got an alarm: %s", code, event.line)
		}
	}
}

func (w *world) saveByRename(path, text string) {
	w.t.Helper()
	w.must(os.WriteFile(path+".tmp", []byte(text), 0o600))
	w.must(os.Rename(path+".tmp", path))
}

func TestWatchWarnsOfWhatARunningHarnessHides(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stream, text := w.watch("--json"), w.watch("--profile", "web")
	if start := stream.next(); start.Event != "start" || start.StopsBoot || !slices.Equal(start.Profiles, []string{"web"}) {
		t.Fatalf("not a healthy start: %s", start.line)
	}
	text.until("No problems.")

	// Neither a Harness's start, nor its sessions, nor the Doctor's own folder is worth a line.
	address := w.StartURL()
	w.Write("sessions/stray", "x")
	w.Write("doctor/stray", "x")
	w.saveByRename(w.Path(patchFile), unparsablePatch)
	if event := stream.next(); !event.BrokeBoot || !hasCode(event.Added, "CORDIS_PATCH_INVALID") || !slices.Equal(event.Files, []string{"$DSH_HOME/" + patchFile}) {
		t.Fatalf("the next line is not the warning: %s", event.line)
	} else if len(event.Cleared) > 0 {
		t.Errorf("a finding whose check was skipped is called fixed: %s", event.line)
	}
	if said := text.until("This edit will stop the next boot."); !strings.Contains(said, "[oops") {
		t.Errorf("the line at fault is not shown:\n%s", said)
	}
	if w.Boot().Up {
		t.Error("the next boot works after all")
	}
	if page, err := http.Get(address.String()); err != nil {
		t.Errorf("the running Harness did not carry on: %v", err)
	} else {
		w.must(page.Body.Close())
	}

	w.Write(patchFile, "# A line further down.\n"+unparsablePatch)
	if event := stream.next(); !event.StopsBoot || event.BrokeBoot || len(event.Added) > 0 {
		t.Errorf("an old fault is told as new: %s", event.line)
	}
	w.Write(patchFile, userPatch)
	stream.clears("CORDIS_PATCH_INVALID")
	text.until("Nothing in these files stops the next boot now.")

	// A secret that is younger than the watch, and shown where nothing marks it as one.
	w.Append(keysFile, "LATER: Late7Kq93vTz1\n")
	w.Write(patchFile, userPatch+row("late", "./Late7Kq93vTz1.mjs"))
	if event := stream.adds("PATCH_NAME_UNRESOLVED"); strings.Contains(event.line, "Late7Kq93vTz1") {
		t.Errorf("a new secret is printed: %s", event.line)
	}
	w.Write("profiles/web/Late7Kq93vTz1.mjs", "export function apply() {}\n")
	stream.clears("PATCH_NAME_UNRESOLVED")

	w.must(text.cmd.Process.Signal(os.Interrupt))
	if err := text.cmd.Wait(); err != nil {
		t.Errorf("Ctrl-C is not a clean end: %v", err)
	}
	w.must(stream.stdout.Close())
	w.Write(patchFile, userPatch)
	overdue := time.AfterFunc(time.Minute, func() { _ = stream.cmd.Process.Kill() })
	if _ = stream.cmd.Wait(); !overdue.Stop() {
		t.Error("watch outlived its reader")
	}
}

func TestWatchFollowsInstallsLinksAndFolders(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.must(os.Remove(w.Dir))
	stream := w.watch("--json")
	stream.adds("NO_PROFILES")

	// A false alarm from pnpm's half-done work would fail the step that follows it.
	linked := lab.Plugin{Name: "@me/dsh-linked", Client: page("@me/dsh-linked", "")}
	source := w.Source(linked)
	w.Add(diary, weather)
	w.Dsh("plugin", "--profile", "web", "add", "link:"+source)
	w.Dsh("plugin", "--profile", "web", "remove", weather.Name)
	w.saveByRename(filepath.Join(source, "lib", "client.js"), page("wrong-id", ""))
	stream.adds("BROWSER_HALF_BROKEN")

	w.must(os.RemoveAll(filepath.Join(source, "lib")))
	stream.adds("PLUGIN_ENTRY_MISSING")
	w.Source(linked)
	stream.clears("PLUGIN_ENTRY_MISSING")

	dotfile := filepath.Join(w.User, "dotfiles", "patch.yml")
	w.must(os.Mkdir(filepath.Dir(dotfile), 0o755))
	w.saveByRename(dotfile, "- id: [oops\n")
	w.must(os.Symlink(dotfile, w.Path(homePatch)))
	stream.adds("CORDIS_PATCH_INVALID")
	w.saveByRename(dotfile, "[]\n")
	stream.clears("CORDIS_PATCH_INVALID")

	w.Write(keysFile, "DEEPSEEK_API_KEY: "+apiKey+"\n")
	w.must(os.Chmod(w.Path(keysFile), 0o644))
	stream.adds("CREDENTIALS_FILE_MODE")
	w.must(os.Chmod(w.Path(keysFile), 0o600))
	stream.clears("CREDENTIALS_FILE_MODE")

	w.must(os.Rename(w.Dir, w.Dir+".away"))
	stream.adds("NO_PROFILES")
	w.must(os.Rename(w.Dir+".away", w.Dir))
	stream.clears("NO_PROFILES")

	// A file that never rests does not hold back the verdict on another.
	go func() {
		for t.Context().Err() == nil {
			_ = os.Chtimes(dotfile, time.Now(), time.Now())
			time.Sleep(5 * time.Millisecond)
		}
	}()
	w.must(os.WriteFile(filepath.Join(w.Project, ".env"), []byte("NODE_OPTIONS=x\n"), 0o600))
	stream.adds("DOTENV_RESERVED_NAME")
}
