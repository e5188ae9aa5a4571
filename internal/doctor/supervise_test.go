package doctor

import (
	"testing"
	"time"
)

func TestOnlyALongRunClearsAStreak(t *testing.T) {
	var s streak
	for i, want := range []time.Duration{1, 2, 4, 8} {
		if pause, again := s.fail(stableAfter - time.Second); pause != want*time.Second || !again {
			t.Fatalf("failure %d: %v, %v", i+1, pause, again)
		}
	}
	for i, plugin := range []string{"", "", "a", "b", "a"} {
		if repeated := s.blame(plugin); repeated != (i == 4) {
			t.Errorf("crash %d, in %q: repeated is %v", i+1, plugin, repeated)
		}
	}
	if _, again := s.fail(0); again {
		t.Error("the fifth failure was not the last")
	}
	if pause, again := s.fail(stableAfter); pause != firstPause || !again || s.blame("a") {
		t.Errorf("after a long run: %v, %v, %v", pause, again, s.blamed)
	}
}
