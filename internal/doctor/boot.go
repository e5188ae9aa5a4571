package doctor

import (
	"context"
	"errors"
	"slices"

	"dsh-doctor/internal/boot"
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
	"dsh-doctor/internal/recover"
	"dsh-doctor/internal/scan"
)

// Booted is the verdict of a trial boot.
type Booted struct {
	*boot.Result
	Profile string `json:"profile"`
	// CheckpointID is the healthy checkpoint that the boot earned.
	CheckpointID string `json:"checkpointId,omitempty"`
}

func examine(ctx context.Context, setup harness.Setup, profile string, options boot.Options) (*Booted, error) {
	examiner := boot.NewExaminer(options)
	defer examiner.Close()
	subject := scan.NewSubject(setup.Load(profile))
	static, err := scan.Run(ctx, subject)
	if err != nil {
		return nil, err
	}
	result, err := examiner.Examine(ctx, subject, static.Findings)
	return &Booted{Result: result, Profile: profile}, err
}

// Boot tries the profile in a shadow home. With save, a boot that passes refreshes the healthy checkpoint.
func Boot(ctx context.Context, setup harness.Setup, profile string, options boot.Options, save bool) (*Booted, error) {
	if save && harness.Exists(setup.Home.ProfileDir(profile)) {
		unlock, _, err := recover.Lock(ctx, setup)
		switch {
		case errors.Is(err, checkpoint.ErrBusy):
			return nil, err
		case err != nil:
			// A home that cannot be written is just what the user needs diagnosed.
			options.Progress(finding.Say("No checkpoint will be saved: %v", err))
			return examine(ctx, setup, profile, options)
		}
		defer unlock()
	} else {
		save = false
	}
	booted, err := examine(ctx, setup, profile, options)
	if err != nil || !save || !booted.Healthy() {
		return booted, err
	}
	_, err = booted.save(setup)
	return booted, err
}

func (b *Booted) save(setup harness.Setup) (*checkpoint.Checkpoint, error) {
	proved := ""
	if b.Healthy() {
		proved = b.Fingerprint
	}
	saved, err := recover.SaveCheckpoint(setup, b.Profile, proved)
	if err == nil && saved.IsHealthy() {
		b.CheckpointID = saved.ID
		b.Issues = slices.DeleteFunc(slices.Clone(b.Issues), func(f finding.Finding) bool { return f.Code == finding.NoCheckpoint })
	}
	return saved, err
}

// Saved is a new checkpoint, with the boot that decided whether it is healthy.
type Saved struct {
	*checkpoint.Checkpoint
	Boot *Booted `json:"boot"`
}

// Checkpoint saves the profile's files: as healthy if a boot proves them, and otherwise as manual.
func Checkpoint(ctx context.Context, setup harness.Setup, profile string, options boot.Options) (*Saved, error) {
	if !harness.Exists(setup.Home.ProfileDir(profile)) {
		return nil, lang.Errorf("there is no profile %q in %s, so there is nothing to save", profile, setup.Home)
	}
	unlock, _, err := recover.Lock(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer unlock()
	booted, err := examine(ctx, setup, profile, options)
	if err != nil {
		return nil, err
	}
	saved, err := booted.save(setup)
	return &Saved{saved, booted}, err
}
