package finding

import (
	"strings"

	"dsh-doctor/internal/lang"
)

// String is the step on one line.
func (s Step) String() string { return strings.TrimSpace(lang.Join(s.Why.String(), s.Command)) }
