package recover

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"dsh-doctor/internal/failpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/scan"
)

// The subject of the crash tests is this test binary, built with failpoints. It runs the real transaction, without a boot.
const jobVariable = "CRASH_TEST_JOB"

type fault string

const (
	kill      fault = "kill"
	fullOnce  fault = "a disk that is full once"
	staysFull fault = "a disk that stays full"
	pause     fault = "a pause" // until a line arrives on stdin
)

type job struct {
	// Task is "repair", "rollback" to Checkpoint, or "lock", which is how every command that may write begins.
	Task, Checkpoint string
	// Fault strikes at the step with this number, counted from 1.
	Fault fault
	At    int
	// KillAt is a later step, for a kill that follows the fault.
	KillAt int
}

func TestMain(m *testing.M) {
	var j job
	if json.Unmarshal([]byte(os.Getenv(jobVariable)), &j) != nil {
		m.Run()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	taken := 0
	failpoint.Hook = func(step string) error {
		fmt.Println(step)
		switch taken++; {
		case taken == j.At && j.Fault == kill, taken == j.KillAt:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case taken == j.At && j.Fault == pause:
			_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		case taken == j.At && j.Fault == fullOnce, taken >= j.At && j.Fault == staysFull:
			return &os.LinkError{Op: step, Err: syscall.ENOSPC}
		}
		return nil
	}
	err := j.do(ctx, harness.Setup{Home: harness.Home(os.Getenv("DSH_HOME"))})
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func (j job) do(ctx context.Context, setup harness.Setup) error {
	if j.Task == "rollback" {
		_, err := Rollback(ctx, setup, j.Checkpoint, false)
		return err
	}
	unlock, _, err := Lock(ctx, setup)
	if err != nil {
		return err
	}
	defer unlock()
	if j.Task == "lock" {
		return nil
	}
	tx := transaction{setup: setup, profile: "web"}
	for _, plan := range []func(context.Context, scan.Subject) ([]*Action, error){planFilesAndLogs, planReinstall, planInstallBesideALostSource} {
		actions, err := plan(ctx, scan.NewSubject(setup.Load("web")))
		if err == nil {
			err = tx.apply(ctx, actions)
		}
		if err != nil {
			_, err = tx.abort(err)
			return err
		}
	}
	id, err := tx.commit()
	if err != nil {
		return err
	}
	_, err = SaveCheckpoint(setup, "web", "")
	return afterCommit(id, errors.Join(err, remember(setup, Record{Run: Run{Phase: Recovered}})))
}

func planFilesAndLogs(ctx context.Context, s scan.Subject) ([]*Action, error) {
	e := newEdit(s, Mend, "edit")
	e.write(s.Home.Path(linkedPatch))([]byte(sessionsRow+" # repaired\n"), nil)
	e.write(s.Home.Path(danglingPatch))([]byte("[]\n"), nil)
	e.write(s.Home.Path(linkedStore))(nil, nil)
	e.write(s.Home.Path(plainStore))(nil, nil)
	actions := append(tightenMode(s, finding.Finding{Place: finding.InFile(s.Home.Path(harness.CredentialsName))}), e.Action)
	logs, err := s.Logs(ctx)
	for _, log := range logs {
		action, err := salvageLog(ctx, s, finding.Finding{Place: finding.InFile(log.Path)})
		if action == nil {
			return nil, errors.Join(err, &fs.PathError{Op: "salvage", Path: log.Path, Err: fs.ErrInvalid})
		}
		actions = append(actions, action)
	}
	return actions, err
}

func planReinstall(_ context.Context, s scan.Subject) ([]*Action, error) {
	e := newEdit(s, Mend, "edit")
	e.write(s.Home.Path(settings))(append(s.Read(s.Home.Path(settings)).Data, "repaired: true\n"...), nil)
	return append(one(e.Action), reinstall(s, finding.Finding{Code: finding.DependencyMissing, Names: []string{"notes"}})...), nil
}

func planInstallBesideALostSource(_ context.Context, s scan.Subject) ([]*Action, error) {
	e := newEdit(s, ChangeOne, "install")
	e.installs = true
	e.setJSON("file:lost.tgz", "dependencies", "clock")
	e.setJSON("1.0.0", "dependencies", "extra")
	return one(e.Action), nil
}
