package main

import (
	"os"
	"testing"
)

func TestOutputThatCannotBeWrittenNeverGivesZero(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.Write(manifestFile, "{")
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	w.must(err)
	defer full.Close()
	reader, unread, err := os.Pipe()
	w.must(err)
	defer unread.Close()
	w.must(reader.Close())
	for _, c := range []struct {
		args []string
		to   *os.File
		want int
	}{{[]string{"report"}, full, 2}, {[]string{"scan", "--format", "sarif"}, unread, 1}, {[]string{"scan"}, unread, 1}} {
		cmd := w.command(c.args...)
		cmd.Stdout = c.to
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != c.want {
			t.Errorf("%v exited %d, want %d", c.args, cmd.ProcessState.ExitCode(), c.want)
		}
	}
}
