package recover

import (
	"context"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// RemoveCulprit switches off a plugin whose fault no trial would show, such as a late crash, if the Harness boots without it.
func RemoveCulprit(ctx context.Context, setup harness.Setup, profile string, crash finding.Finding, options Options) (*Outcome, error) {
	return execute(ctx, setup, profile, options, func(r *run, ctx context.Context) (bool, error) {
		var actions []*Action
		for _, remedy := range []remedy{disablePlugin, unmountPlugin} {
			for _, action := range remedy(r.now.Subject, crash) {
				if action != nil {
					action.IssueCode, action.Cause = crash.Code, crash
					actions = append(actions, action)
				}
			}
		}
		r.out.Found = append(r.out.Found, crash)
		return r.takeOne(ctx, actions, finding.Say("The Harness does not work without %s, so it stays on.", crash.Package))
	})
}
