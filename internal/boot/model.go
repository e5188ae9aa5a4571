package boot

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/harness/rpc"
	"dsh-doctor/internal/scan"
	"dsh-doctor/internal/session"
)

// modelPatience is how long the model may take over its few tokens.
const modelPatience = 20 * time.Second

// ModelProbe is the outcome of one tiny request, which the Harness sends with its own key.
type ModelProbe struct {
	// Status is passed, skipped, no-key, wrong-key, no-balance, rate-limited, unreachable, no-answer or failed.
	Status   string `json:"status"`
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
}

// modelReply is the probe's account of the request. It holds no text from the provider, which may echo the key.
type modelReply struct {
	Provider, Model, Code string
	HTTPStatus            int
}

// readModelReply explains a reply, which is nil when no request was made.
func readModelReply(s scan.Subject, reply *modelReply, keyName string) (*ModelProbe, []finding.Finding) {
	if reply == nil {
		return &ModelProbe{Status: "skipped"}, nil
	}
	probe := &ModelProbe{Status: "passed", Provider: reply.Provider, Model: reply.Model}
	keyName = cmp.Or(keyName, s.KeyName(reply.Provider))
	fault := func(status string, code finding.Code, cause, message finding.Text) (*ModelProbe, []finding.Finding) {
		f := finding.New(code, s.CannotConverse(cause), message).As(finding.Error).Quoting(reply.Code)
		if probe.Status = status; reply.HTTPStatus != 0 {
			f.Evidence += fmt.Sprintf(" (HTTP %d)", reply.HTTPStatus)
		}
		if code == finding.CredentialInvalid {
			f = f.About(keyName)
		}
		return probe, []finding.Finding{f.Try(finding.Say("Then try again:"), finding.Doctor(s.Name, "boot", "--probe-model"))}
	}
	switch {
	case reply.Code == "":
		return probe, nil
	case reply.Code == "MISSING_CREDENTIAL":
		probe.Status = "no-key"
		return probe, []finding.Finding{s.MissingKey(keyName).As(finding.Error)}
	case reply.Code == "NO_ADAPTER":
		probe.Status = "failed"
		return probe, []finding.Finding{s.UnknownProvider(reply.Provider, s.Providers())}
	case reply.Code == "AUTH" || reply.Code == "INVALID_CREDENTIAL":
		message := finding.Say("Replace the key.")
		if source := s.KeySource(keyName); !source.IsZero() {
			message = finding.Say("The Harness takes %s from %s. Replace it there.", keyName, source)
		}
		return fault("wrong-key", finding.CredentialInvalid, finding.Say("%s refuses the API key", reply.Provider), message)
	case reply.Code == "QUOTA" || reply.HTTPStatus == 402:
		return fault("no-balance", finding.NoBalance, finding.Say("the account at %s has no balance", reply.Provider), finding.Say("The key is accepted. Top up the account."))
	case reply.Code == "RATE_LIMIT":
		return fault("rate-limited", finding.RateLimited, finding.Say("%s is limiting your requests", reply.Provider), finding.Say("The key is accepted. Wait a little."))
	case reply.Code == "ABORTED" || reply.Code == "TIMEOUT":
		return fault("no-answer", finding.NoAnswer, finding.Say("%s does not answer", reply.Provider), finding.Say("The request went out, and nothing came back in time. Check your network and proxy."))
	case reply.Code == "TRANSPORT":
		return fault("unreachable", finding.RouteUnavailable, finding.Say("%s cannot be reached", reply.Provider), finding.Say("No connection could be made. Check the base URL, your network and your proxy."))
	}
	return fault("failed", finding.RouteUnavailable, finding.Say("%s answers with an error", reply.Provider), finding.Say("Check the base URL, and that the provider has the model %q.", reply.Model))
}

// providerFailures are the Harness's codes for a request that failed on its way to the model or back.
var providerFailures = []string{"MISSING_CREDENTIAL", "NO_ADAPTER", "AUTH", "INVALID_CREDENTIAL", "QUOTA", "RATE_LIMIT", "TIMEOUT", "TRANSPORT", "SERVER"}

// ExplainPrompt says why a prompt failed in the running Harness, from the failure's code and HTTP status, or else from the session's log and a scan.
func ExplainPrompt(ctx context.Context, s scan.Subject, port int, sessionID, code string, httpStatus int) ([]finding.Finding, error) {
	if slices.Contains(providerFailures, code) || httpStatus == http.StatusPaymentRequired || httpStatus == http.StatusNotFound {
		reply, keyName := &modelReply{s.Setting(harness.SectionModel, "provider").Node.Str(), s.Setting(harness.SectionModel, "model").Node.Str(), cmp.Or(code, "UNKNOWN"), httpStatus}, ""
		if facts, err := (rpc.Client{Port: port}).Conversation(ctx); err == nil {
			reply.Provider, keyName = cmp.Or(facts.Provider, reply.Provider), facts.KeyName
		}
		_, found := readModelReply(s, reply, keyName)
		return s.Annotate(found), nil
	}
	logs, err := s.Logs(ctx)
	own := slices.DeleteFunc(slices.Clone(logs), func(log session.Log) bool { return s.SessionName(log) != sessionID && log.Verdict != session.Blocking })
	return append(s.Annotate(s.DescribeLogs(own)), slices.DeleteFunc(scan.RunOnConfig(s).Findings, func(f finding.Finding) bool {
		return f.Severity != finding.Error || !f.Code.Kind().AfterStart()
	})...), err
}
