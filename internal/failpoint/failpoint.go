// Package failpoint names the steps at which tests kill the Doctor or make it fail.
// Without the build tag "failpoints" every call compiles to nothing.
package failpoint

// Hook is set by a test, and hears each step before it is taken.
var Hook func(step string) error

// At marks a step. Its error stands for that of the step itself.
func At(step string) error {
	if enabled && Hook != nil {
		return Hook(step)
	}
	return nil
}
