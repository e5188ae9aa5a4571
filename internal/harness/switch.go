package harness

import (
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"dsh-doctor/internal/yamlfile"
)

// Switch is whether a row will load.
type Switch int

// A row is Undecided when that depends on code that only a boot can run.
const (
	On Switch = iota
	Undecided
	Off
)

// State is whether the Harness will load a row. A nil row is Off.
func (p *Profile) State(row *Row) Switch {
	if row == nil || row.replaced {
		return Off
	}
	return row.switchState(p.Name)
}

// Uses reports whether the row with that id exists and may load.
func (p *Profile) Uses(id string) bool { return p.State(p.Row(id)) != Off }

func (r *Row) switchState(profile string) (state Switch) {
	for row := r; row != nil; row = row.Parent {
		switch disabled := row.Get("disabled"); {
		case disabled != nil && disabled.Kind == yamlfile.Expr:
			state = max(state, evaluate(strings.TrimSpace(disabled.Text), profile))
		case disabled.Truthy():
			return Off
		}
	}
	return state
}

// OnlyInProfile is a `disabled` expression for the home's patch that spares the other profiles.
func OnlyInProfile(name string) string {
	return fmt.Sprintf("ctx.baseUrl.endsWith(%q)", "/"+url.PathEscape(name)+"/")
}

var platformTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^process\.platform\s*([!=])==?\s*['"](\w+)['"]$`)
})

// evaluate decides the few `disabled` expressions that are common and need no JavaScript.
func evaluate(code, profile string) Switch {
	off := code == "true" || code == OnlyInProfile(profile)
	if match := platformTest().FindStringSubmatch(code); match != nil {
		off = (match[2] == Platform()) == (match[1] == "=")
	} else if !off && code != "false" {
		return Undecided
	}
	if off {
		return Off
	}
	return On
}

// Platform is Node's name for this operating system.
func Platform() string {
	if runtime.GOOS == "windows" {
		return "win32"
	}
	return runtime.GOOS
}
