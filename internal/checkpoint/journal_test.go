package checkpoint

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"dsh-doctor/internal/harness"
)

func TestJournalLivesFromWriteToClose(t *testing.T) {
	m := newMachine(t)
	expect := func(want *Journal) {
		t.Helper()
		if got, err := ReadJournal(m.Home); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %+v, %v; want %+v", got, err, want)
		}
	}
	expect(nil)
	journal := &Journal{FormatVersion, 42, "web", idAt(1), []string{"profile/package.json"}}
	must(t, journal.Write(m.Home))
	expect(journal)
	must(t, CloseJournal(m.Home))
	expect(nil)

	for _, text := range []string{"", "null", `{"formatVersion":1}`, `{"formatVersion":1,"checkpointId":"a"`, `{"formatVersion":2,"checkpointId":"a"}`} {
		m.write("doctor/journal.json", text)
		if _, err := ReadJournal(m.Home); err == nil {
			t.Errorf("%q passes as a journal, or as none", text)
		}
	}
}

func TestLockExcludesUntilItsHolderDies(t *testing.T) {
	const holderVariable = "TEST_LOCK_HOME"
	if home := os.Getenv(holderVariable); home != "" {
		unlock, err := Lock(t.Context(), harness.Home(home))
		must(t, err)
		defer unlock()
		fmt.Println("held")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}

	m := newMachine(t)
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	holder.Env = append(os.Environ(), holderVariable+"="+string(m.Home))
	_, err := holder.StdinPipe()
	must(t, err)
	stdout, err := holder.StdoutPipe()
	must(t, err)
	must(t, holder.Start())
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "held\n" {
		t.Fatalf("the holder says %q", line)
	}
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := Lock(impatient, m.Home); !errors.Is(err, ErrBusy) {
		t.Errorf("while another process holds it: %v", err)
	}
	must(t, holder.Process.Kill())
	_ = holder.Wait()
	for range 2 {
		unlock, err := Lock(t.Context(), m.Home)
		must(t, err)
		unlock()
	}
}
