package finding

import "strings"

// String is the step on one line.
func (s Step) String() string { return strings.TrimSpace(s.Why.String() + " " + s.Command) }
