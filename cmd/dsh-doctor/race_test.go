//go:build race && unix

package main

import (
	"bufio"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestTheBinaryHasNoDataRace(t *testing.T) {
	w := newWorld(t, thrower)
	built, err := buildinfo.ReadFile(lab.Doctor(t))
	w.must(err)
	if !slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Fatal("the Doctor was built without the race detector; set GOFLAGS=-race")
	}
	// Reports go to files, as the supervisor has no stderr.
	reports := filepath.Join(w.Root, "race")
	w.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+reports)
	t.Cleanup(func() {
		found, _ := filepath.Glob(reports + ".*")
		for _, path := range found {
			report, _ := os.ReadFile(path)
			t.Errorf("%s", report)
		}
	})
	w.MakeSessions(1, 30, 1)
	w.storeLog(w.SessionRoot(), 2, holed)
	for _, profile := range []string{"work", "play", "headless"} {
		w.Write("profiles/"+profile+"/package.json", w.Read(manifestFile))
	}

	w.doctor(1, "scan")
	w.text("sessions", "--no-cache")
	w.doctor(0, "recover", "--yes")

	watch := w.command("watch", "--json")
	stdout, err := watch.StdoutPipe()
	w.must(err)
	w.must(watch.Start())
	events := bufio.NewReader(stdout)
	_, err = events.ReadString('\n')
	w.must(err)
	w.Write(homePatch, "{")
	_, err = events.ReadString('\n')
	w.must(err)
	w.must(watch.Process.Signal(os.Interrupt))
	w.must(watch.Wait())
	w.remove(homePatch)

	first := w.started()
	_ = w.command("scan").Run() // it asks the running Harness; only its races matter here
	harness, err := os.FindProcess(first.HarnessPid)
	w.must(err)
	w.must(harness.Kill())
	eventually(t, "the supervisor starts it again", func() bool {
		d, _ := w.daemon("status")
		return d.State == "up" && d.Starts == 2
	})
}
