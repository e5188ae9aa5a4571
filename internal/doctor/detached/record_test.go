package detached

import (
	"os"
	"slices"
	"testing"

	"dsh-doctor/internal/harness"
)

// testdata/format1 is a record in format version 1. Never regenerate it: a newer Doctor must find the supervisor of an older one.
func TestFormat1RecordStillOpens(t *testing.T) {
	home := harness.Home(t.TempDir())
	if err := os.CopyFS(home.DoctorDir(), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	if r := readRecord(home); r.Supervisor.Pid != 26538 || r.Harness.Born != 1578716 || r.Harness.Boot == "" || r.State != "up" ||
		r.URL != "http://127.0.0.1:34331" || r.Folder != "/home/user/project" || !slices.Contains(r.Command, "--no-open") {
		t.Errorf("read %+v", r)
	}
}
