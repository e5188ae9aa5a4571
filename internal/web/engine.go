// Package web is the Doctor in a browser: the calls that its page makes, and the loopback server of the rescue page.
// A request names a call and ids that the engine gave out. It never carries a path or a command.
package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/doctor"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/scan"
)

const maxRequestBytes = 64 << 10

// Engine answers the page's calls about one profile.
type Engine struct {
	Setup harness.Setup
	// Args are those with which the Harness runs, or would be started.
	Args   boot.Arguments
	Repair recover.Options
	// StartCommand makes a Doctor the detached supervisor of this Harness, given further flags and the Harness's arguments.
	StartCommand func(flags, harnessArgs []string) []string
	// HostPid is the Harness whose plugin made the call, or 0 for the rescue page.
	HostPid int
}

type request struct {
	Call string `json:"call"`
	Lang string `json:"lang"`
	goal
	PlanID     string   `json:"planId"`
	Actions    []string `json:"actions"`
	Session    string   `json:"session"`
	Failure    string   `json:"failure"`
	HTTPStatus int      `json:"httpStatus"`
}

// Reply holds either a value or an error.
type Reply struct {
	Value any      `json:"value,omitempty"`
	Error *Refusal `json:"error,omitempty"`
}

// Refusal is an error with a code by which the page knows what to do.
type Refusal struct {
	Code    string       `json:"code"`
	Message finding.Text `json:"message"`
}

func (r *Refusal) Error() string { return r.Message.String() }

// Verdict is how a call that does something went.
type Verdict struct {
	OK      bool              `json:"ok"`
	Message finding.Text      `json:"message"`
	Issues  []finding.Finding `json:"issues"`
}

func verdict(ok bool, message finding.Text, issues []finding.Finding) Verdict {
	return Verdict{ok, message, finding.Tidy(issues)}
}

// Answer reads one request and carries it out. It sets the process's language, so a process answers only one.
func (e Engine) Answer(ctx context.Context, in io.Reader) Reply {
	var asked request
	decoder := json.NewDecoder(io.LimitReader(in, maxRequestBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&asked); err != nil {
		return Reply{Error: badRequest()}
	}
	if language, err := lang.Parse(asked.Lang); err == nil {
		lang.Set(language)
	}
	e.Repair.Boot.Port = e.Args.Port
	value, err := e.call(ctx, asked)
	refusal := &Refusal{"failed", finding.Say("%v", err)}
	switch {
	case err == nil:
		return Reply{Value: value}
	case errors.As(err, &refusal):
	case errors.Is(err, checkpoint.ErrBusy):
		refusal.Code = "busy"
	case errors.Is(err, recover.ErrStale):
		refusal = planExpired()
	}
	return Reply{Error: refusal}
}

func badRequest() *Refusal {
	return &Refusal{"bad-request", finding.Say("The Doctor does not know this request. Reload the page.")}
}

func (e Engine) call(ctx context.Context, asked request) (any, error) {
	switch {
	case asked.Call == "status":
		return e.status(ctx)
	case asked.Call == "plan" && asked.isOneThing():
		return e.plan(ctx, asked.goal)
	case asked.Call == "apply":
		return e.apply(ctx, asked.PlanID, asked.Actions)
	case asked.Call == "diff":
		return e.diff(asked.Checkpoint)
	case asked.Call == "checkpoint":
		return e.checkpoint(ctx)
	case asked.Call == "probe":
		return e.probe(ctx)
	case asked.Call == "explain":
		issues, err := boot.ExplainPrompt(ctx, e.subject(), e.Args.Port, asked.Session, asked.Failure, asked.HTTPStatus)
		return map[string]any{"issues": e.forPage(issues)}, err
	case asked.Call == "start" && e.HostPid == 0:
		return e.start(ctx)
	case asked.Call == "restart" && e.HostPid != 0:
		return e.restart(ctx)
	}
	return nil, badRequest()
}

func (e Engine) subject() scan.Subject { return scan.NewSubject(e.Setup.Load(e.Args.Profile)) }

// ownCheckpoint finds a checkpoint of this profile. The page has no say over any other.
func (e Engine) ownCheckpoint(id string) (*checkpoint.Checkpoint, error) {
	found, err := checkpoint.Find(e.Setup.Home, id)
	if err == nil && found.Profile != e.Args.Profile {
		return nil, badRequest()
	}
	return found, err
}

func (e Engine) diff(id string) (*doctor.Changes, error) {
	from, err := e.ownCheckpoint(id)
	if err != nil {
		return nil, err
	}
	return doctor.Diff(e.Setup, from.Profile, from.ID)
}

func (e Engine) checkpoint(ctx context.Context) (Verdict, error) {
	e.Setup.Overlays = nil // a checkpoint holds none, so none may help it boot
	saved, err := doctor.Checkpoint(ctx, e.Setup, e.Args.Profile, e.Repair.Boot)
	if err != nil {
		return Verdict{}, err
	}
	if !saved.IsHealthy() {
		return verdict(false, finding.Say("Saved as checkpoint %s, which is not healthy: recover will not go back to it.", saved.ShortID()), saved.Boot.Issues), nil
	}
	return verdict(true, finding.Say("Saved as healthy checkpoint %s.", saved.ShortID()), saved.Boot.Issues), nil
}

func (e Engine) probe(ctx context.Context) (Verdict, error) {
	options := e.Repair.Boot
	options.ProbeModel = true
	booted, err := doctor.Boot(ctx, e.Setup, e.Args.Profile, options, false)
	switch {
	case err != nil:
		return Verdict{}, err
	case booted.Model.Status == "passed":
		return verdict(true, finding.Say("The model %s answered.", booted.Model.Model), nil), nil
	case booted.Model.Status == "skipped":
		return verdict(false, finding.Say("The model was not tried."), booted.Issues), nil
	}
	return verdict(false, finding.Say("The request to the model failed."), e.forPage(booted.Issues)), nil
}

// forPage fits the next steps to a user inside the running Harness. Its form for a key is of no use if the environment has one.
func (e Engine) forPage(issues []finding.Finding) []finding.Finding {
	issues = finding.Tidy(issues)
	for i, f := range issues {
		if f.Code == finding.CredentialInvalid && e.HostPid != 0 && len(f.Names) > 0 && os.Getenv(f.Names[0]) == "" {
			issues[i].Next = []finding.Step{{Why: finding.Say("Enter a valid key in Settings, Models, and send your prompt again.")}}
		}
		if f.Code == finding.SessionCorrupt && f.Recoverability != finding.Manual {
			issues[i].Next = []finding.Step{{Why: finding.Say("To salvage what is damaged, stop the Harness and run:"), Command: finding.Doctor(e.Args.Profile, "recover")}}
		}
	}
	return issues
}
