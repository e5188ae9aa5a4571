package recover

import (
	"os"
	"testing"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/harness"
)

// testdata/format1 is a history in format version 1. Never regenerate it: users have such files.
func TestFormat1HistoryStillOpens(t *testing.T) {
	setup := harness.Setup{Home: harness.Home(t.TempDir())}
	if err := os.CopyFS(setup.Home.DoctorDir(), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	records, whole := History(setup)
	if !whole || len(records) != 1 {
		t.Fatalf("read %+v, whole: %v", records, whole)
	}
	if r := records[0]; r.Phase != Recovered || r.CheckpointID == "" || r.Results[0].Message.String() != "Mend cordis.patch.yml" ||
		r.Verification.LiveProbe != "passed" || r.FailedBoot.Status != boot.Failed || r.FailedBoot.Issues[0].Line != 2 {
		t.Errorf("read %+v", r)
	}
}
