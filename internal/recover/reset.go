package recover

import (
	"context"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

// Reset goes wholly back to the newest healthy checkpoint, if a boot of that passes.
func Reset(ctx context.Context, setup harness.Setup, profile string, options Options) (*Outcome, error) {
	return execute(ctx, setup, profile, options, func(r *run, ctx context.Context) (bool, error) {
		baseline := r.now.Baseline()
		if baseline == nil {
			r.out.Run.Error = finding.Say("There is no healthy checkpoint to go back to. Run recover without --reset.")
			return true, nil
		}
		actions, err := wholly(r.now.Subject, baseline.Checkpoint, true)
		if err != nil {
			return false, err
		}
		if !r.now.boot.Healthy() && len(baseline.Manifest.Dependencies) > 0 {
			// The same version of a package may still have lost files.
			actions = append(actions, restoreAll(r.now.Subject, baseline.Checkpoint, restoration{installs: true, afresh: true, keepSettings: true}))
		} else if actions[0] == nil {
			return true, nil
		}
		for _, action := range actions {
			if action != nil && r.Ask != nil {
				action.Risk = NeedsConfirmation
			}
		}
		return r.takeOne(ctx, actions, finding.Say("The Harness does not start with that checkpoint's files either. Run recover without --reset."))
	})
}
