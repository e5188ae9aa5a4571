package doctor

// Tried is what a plugin or an upgrade would do to a profile.
type Tried struct{}
