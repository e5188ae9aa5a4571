package scan

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"dsh-doctor/internal/finding"
)

// fatalMarkers are the Harness's own words. Only the marker is reported, since a log's lines may hold anything.
var fatalMarkers = []string{
	"plugin tree failed to load", "dsh: fatal ", "dsh: startup failed", "required startup failure", "did not activate",
	"FATAL ERROR: ", "MISSING_CREDENTIAL", "INVALID_CREDENTIAL", "NO_ADAPTER",
}

// checkLogs reads the end of the logs that newer Harnesses, wrappers and service managers leave in the home.
func checkLogs(s Subject) findings {
	const recent, tailBytes = 24 * time.Hour, 256 << 10
	var newest finding.Finding
	since := time.Now().Add(-recent)
	for _, dir := range []string{s.Home.Path("logs"), string(s.Home)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".log") || !entry.Type().IsRegular() {
				continue
			}
			info, err := entry.Info()
			if err != nil || info.ModTime().Before(since) || s.provedAfter(info.ModTime()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			log := readTail(path, info.Size(), tailBytes)
			if marker := cmp.Or(failedInStartupLog(entry.Name(), log), lastMarker(log)); marker != "" {
				since = info.ModTime()
				newest = finding.New(finding.RecentLogFailure, finding.Say("The Harness failed recently, according to %s", entry.Name()),
					finding.Say("The log was written at %s, and no good start follows the error in it.", since.Format(time.DateTime))).
					At(finding.InFile(path)).Quoting(marker).Try(finding.Say("See whether it still fails:"), finding.Doctor(s.Name, "boot"))
			}
		}
	}
	if newest.Code == "" {
		return nil
	}
	return findings{newest}
}

func (s Subject) provedAfter(moment time.Time) bool {
	if s.Baseline() == nil {
		return false
	}
	proved, err := time.Parse(time.RFC3339, s.Baseline().CreatedAt)
	return err == nil && proved.After(moment)
}

func readTail(path string, size, length int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(size-length, 0), length))
	return tail
}

// failedInStartupLog names the rows that failed, according to one of the Harness's own logs of a failed start. The errors in it may hold secrets, and stay there.
func failedInStartupLog(name string, log []byte) string {
	if !strings.HasPrefix(name, "startup-") {
		return ""
	}
	evidence := "startup failed"
	for _, match := range regexp.MustCompile(`\bid: '([\w:-]+)',\s+module: '([^']+)',[^{}]*outcome: \{\s+kind: 'failed'`).FindAllSubmatch(log, 8) {
		evidence += "\nrow " + string(match[1]) + " (" + string(match[2]) + ") failed"
	}
	return evidence
}

// lastMarker ignores what came before the last start that reached its URL.
func lastMarker(log []byte) string {
	log = log[max(bytes.LastIndex(log, []byte("dsh web: http")), 0):]
	for _, marker := range fatalMarkers {
		if bytes.Contains(log, []byte(marker)) {
			return strings.Trim(marker, " :")
		}
	}
	return ""
}
