// Package recover chooses repairs and runs the transaction. It is the only code that changes the user's files.
//
// A repair is first tried in memory: scanned, and booted in a shadow home. Only one that clears its
// fault is offered and written. What cannot be tried that way, such as an install, is done for real and undone if it does not help.
package recover

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/scan"
)

// PlanLifetime is how long a plan may wait to be applied.
const PlanLifetime = 10 * time.Minute

var errExpired = lang.Error("the plan is more than ten minutes old, so the repair was called off; run the command again")

// Options say what a run may do.
type Options struct {
	Boot                boot.Options
	Yes, DryRun, Online bool
	// AllowUntested permits changes for a Harness whose version the Doctor does not know.
	AllowUntested bool
	// Ask shows an action with its cause, and returns the user's answer. It is nil without a terminal.
	Ask func(*Action) bool
	// Permits, unless nil, alone decides which actions are taken, the safe ones too.
	Permits func(*Action) bool
}

// state is a profile, real or drafted, and what is wrong with it.
type state struct {
	scan.Subject
	static scan.Result
	// boot is nil while a scan alone shows that the Harness cannot start.
	boot   *boot.Result
	issues []finding.Finding
}

// run is one command's work on one profile.
type run struct {
	Options
	setup    harness.Setup
	examiner *boot.Examiner
	tx       transaction
	out      *Outcome

	start, now state
	// accepted are the actions behind now, of which the first written are on disk.
	accepted []*Action
	written  int
	planned  time.Time
	// settled marks the findings for which nothing more will be tried, and withheld those that only lacked consent.
	settled, withheld map[string]bool
	// unproved is set when a dry run has come to an action that it cannot try.
	unproved bool
}

// Recover repairs what is wrong with a profile, as far as it is allowed to.
func Recover(ctx context.Context, setup harness.Setup, profile string, options Options) (*Outcome, error) {
	return execute(ctx, setup, profile, options, (*run).climb)
}

// execute wraps a way of choosing actions in the lock, the first diagnosis and the transaction.
func execute(ctx context.Context, setup harness.Setup, profile string, options Options, choose func(*run, context.Context) (keep bool, err error)) (*Outcome, error) {
	options.Boot.Isolate, options.Boot.RepairFollows = true, true
	options.Yes = options.Yes || options.Permits != nil
	r := &run{
		Options: options, setup: setup, examiner: boot.NewExaminer(options.Boot), planned: time.Now(),
		tx:      transaction{setup: setup, profile: profile, online: options.Online},
		settled: map[string]bool{}, withheld: map[string]bool{},
		out: &Outcome{Found: []finding.Finding{}, Confirmation: []*Action{}, Run: Run{
			FormatVersion: checkpoint.FormatVersion, ID: scan.NewID(), StartedAt: checkpoint.Timestamp(time.Now()), Profile: profile, Results: []Result{},
		}},
	}
	defer r.examiner.Close()
	forbidden := !setup.Dialect().Known && !options.AllowUntested && !options.DryRun
	r.DryRun = r.DryRun || forbidden
	mayWrite := !r.DryRun && harness.Exists(string(setup.Home))
	if mayWrite {
		unlock, undone, err := Lock(ctx, setup)
		switch {
		case errors.Is(err, fs.ErrPermission):
			// A home that cannot be written is just what the user needs diagnosed.
			r.DryRun, mayWrite, r.out.Run.Error = true, false, finding.Say("The Doctor cannot repair this home: %v.", err)
		case err != nil:
			return nil, err
		default:
			defer unlock()
		}
		if undone != nil {
			r.out.Run.UndoneID = undone.ID
		}
	}

	subject := scan.NewSubject(setup.Load(profile))
	r.out.Plan.Fingerprint = checkpoint.Fingerprint(subject.Profile)
	var err error
	if r.start, err = r.diagnose(ctx, subject, true); err != nil {
		return nil, err
	}
	r.now = r.start
	keep, err := choose(r, ctx)
	if forbidden && len(r.accepted) > 0 {
		r.out.Run.Error = finding.Say("The Doctor does not know Harness %q. With --allow-untested it makes these changes, if a trial boot proves them.", setup.Install.Version)
	}
	if err == nil && keep && !r.DryRun {
		keep, err = r.writeAndVerify(ctx)
	}
	if err != nil || !keep {
		if _, err = r.tx.abort(err); err != nil {
			return nil, err
		}
	} else if r.out.Run.CheckpointID, err = r.tx.commit(); err != nil {
		return nil, err
	}
	r.conclude(keep)
	if mayWrite {
		err = afterCommit(r.out.Run.CheckpointID, r.keepRecords(keep))
	}
	return r.out, err
}

// diagnose scans, and boots unless the scan already shows a fault that can be worked on, or one that should have gone.
func (r *run) diagnose(ctx context.Context, s scan.Subject, mustBoot bool, repaired ...finding.Finding) (state, error) {
	static, err := scan.Run(ctx, s)
	st := state{Subject: s, static: static, issues: static.Findings}
	if err != nil || !mustBoot && slices.ContainsFunc(st.issues, func(f finding.Finding) bool {
		return (f.StopsBoot() || f.Code == finding.SessionCorrupt) && r.isOpen(f) || slices.ContainsFunc(repaired, sameAs(f))
	}) {
		return st, err
	}
	if st.boot, err = r.examiner.Examine(ctx, s, st.issues); err == nil {
		st.issues = st.boot.Issues
	}
	return st, err
}

// try returns the state after an action. One that cannot be drafted is carried out, with all before it.
func (r *run) try(ctx context.Context, action *Action, mustBoot bool) (state, error) {
	draft, whole := action.draft()
	if whole {
		return r.diagnose(ctx, r.now.After(draft), mustBoot, action.Cause)
	}
	r.Boot.Progress(action.Title)
	if err := r.write(ctx, append(slices.Clone(r.accepted), action)); err != nil {
		return state{}, err
	}
	return r.diagnose(ctx, r.onDisk(), mustBoot, action.Cause)
}

func (r *run) onDisk() scan.Subject {
	return r.start.For(r.setup.Load(r.start.Name))
}

// write brings the disk up to the end of actions.
func (r *run) write(ctx context.Context, actions []*Action) error {
	if len(actions) == r.written {
		return nil
	}
	if time.Since(r.planned) > PlanLifetime {
		return errExpired
	}
	r.examiner.Forget()
	unwritten := actions[r.written:]
	r.written = len(actions)
	return r.tx.apply(ctx, unwritten)
}

// retract undoes an action that was carried out and did not help, by going back to the start and repeating the accepted ones that must be on disk.
func (r *run) retract(ctx context.Context) error {
	if r.written <= len(r.accepted) {
		return nil
	}
	if err := r.tx.rollBack(); err != nil {
		return err
	}
	r.written, r.planned = 0, time.Now()
	r.examiner.Forget()
	for i, action := range slices.Backward(r.accepted) {
		if _, whole := action.draft(); !whole {
			return r.write(ctx, r.accepted[:i+1])
		}
	}
	return nil
}

// writeAndVerify writes what is still a draft. The trial that passed stands as proof only if the files are now those that it booted.
func (r *run) writeAndVerify(ctx context.Context) (keep bool, err error) {
	if len(r.accepted) == 0 {
		return true, nil
	}
	tried, worked := checkpoint.Fingerprint(r.now.Profile), r.now.boot != nil && r.now.boot.Proved
	// Our reading of a version that has never been run is no ground for changing its config. Its own boot is.
	dialect := r.setup.Dialect()
	needsProof := !dialect.Known || !dialect.Tested && slices.ContainsFunc(r.accepted, func(a *Action) bool { return a.IssueCode != finding.SessionCorrupt })
	if cameUp := worked || r.now.boot != nil && r.now.boot.Status == boot.Degraded && !r.start.boot.Proved; needsProof && !cameUp {
		r.out.Run.Error = finding.Say("On this Harness version a repair is kept only if the Harness then comes up in a trial boot, and it did not.")
		return false, nil
	}
	if err := r.write(ctx, r.accepted); err != nil {
		return false, err
	}
	written := r.onDisk()
	if r.now.boot != nil && checkpoint.Fingerprint(written.Profile) == tried {
		r.now.Subject = written
		return true, nil
	}
	r.now, err = r.diagnose(ctx, written, true)
	return err == nil && (r.now.boot.Proved || !worked), err
}
