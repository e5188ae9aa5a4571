package doctor

import (
	"dsh-doctor/internal/checkpoint"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

// Changes is what differs between a checkpoint and now.
type Changes struct {
	Checkpoint *checkpoint.Checkpoint    `json:"checkpoint"`
	Harness    *checkpoint.PluginChange  `json:"harness,omitempty"`
	Plugins    []checkpoint.PluginChange `json:"plugins"`
	Files      []checkpoint.FileDiff     `json:"files"`
}

// Diff compares the present with the checkpoint that has that id, or with the profile's newest healthy one when id is empty.
func Diff(setup harness.Setup, profile, id string) (*Changes, error) {
	var from *checkpoint.Checkpoint
	var err error
	if id != "" {
		from, err = checkpoint.Find(setup.Home, id)
	} else if from = checkpoint.NewestHealthy(setup.Home, profile); from == nil {
		err = lang.Errorf("profile %q has no healthy checkpoint to compare with; `dsh-doctor checkpoint` makes one", profile)
	}
	if err != nil {
		return nil, err
	}
	baseline, err := from.Open(setup)
	if err != nil {
		return nil, err
	}
	now := setup.Load(from.Profile)
	changes := &Changes{Checkpoint: from, Plugins: baseline.Plugins(now), Files: []checkpoint.FileDiff{}}
	if in := setup.Install; in != nil && from.DshVersion != "" && from.DshVersion != in.Version {
		changes.Harness = &checkpoint.PluginChange{Name: harness.CLIPackage, Then: from.DshVersion, Now: in.Version}
	}
	for _, file := range baseline.Files(now) {
		changes.Files = append(changes.Files, file.Diff())
	}
	return changes, nil
}
