package boot

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"dsh-doctor/internal/harness"
)

// NoPort is the value of --port when it is not given.
const NoPort = -1

// Arguments is a dsh command line, split as the Harness splits it.
type Arguments struct {
	Profile  string
	Overlays []string
	// App is what follows the launcher's own flags.
	App  []string
	Port int
}

// ParseArguments reads what follows `dsh`. Launcher flags come first; the first other word ends them.
func ParseArguments(args []string) Arguments {
	parsed := Arguments{Port: NoPort}
	if len(args) > 0 && args[0] != "plugin" && !strings.HasPrefix(args[0], "-") {
		parsed.Profile, args = args[0], args[1:]
	}
	for len(args) > 0 {
		if value, rest, ok := flagValue(args, "--profile"); ok {
			parsed.Profile, args = value, rest
		} else if value, rest, ok := flagValue(args, "--patch"); ok {
			if path, err := filepath.Abs(value); err == nil {
				value = path
			}
			parsed.Overlays, args = append(parsed.Overlays, value), rest
		} else {
			break
		}
	}
	// A Harness under launch has the probe's overlay among its own arguments.
	parsed.Overlays = slices.DeleteFunc(parsed.Overlays, func(path string) bool { return filepath.Dir(filepath.Dir(path)) == os.Getenv(launchVariable) })
	parsed.App = args
	for i := range args {
		if value, _, ok := flagValue(args[i:], "--port"); ok {
			if port, err := strconv.ParseUint(value, 10, 16); err == nil {
				parsed.Port = int(port)
			}
		}
	}
	return parsed
}

func flagValue(args []string, name string) (value string, rest []string, ok bool) {
	if args[0] == name && len(args) > 1 {
		return args[1], args[2:], true
	}
	value, ok = strings.CutPrefix(args[0], name+"=")
	return value, args[1:], ok
}

// Line is the arguments as dsh takes them after the profile.
func (a Arguments) Line() (line []string) {
	for _, path := range a.Overlays {
		line = append(line, "--patch", path)
	}
	return append(line, a.App...)
}

// onPort returns the arguments with another --port, as the last one counts.
func (a Arguments) onPort(port int) Arguments {
	a.Port, a.App = port, append(slices.Clip(a.App), "--port", strconv.Itoa(port))
	return a
}

// Again returns the arguments for starting a Harness that had served on a port: the same port if
// that is free, so that an open page reconnects, and no further browser tab.
func (a Arguments) Again(p *harness.Profile, port int) Arguments {
	if port == 0 || !p.Uses(harness.RowWebStartup) {
		return a
	}
	if a.Port == 0 && tryPort(port) == nil {
		a = a.onPort(port)
	}
	if p.Dialect().NoOpenFlag && !slices.Contains(a.App, "--no-open") {
		a.App = append(slices.Clip(a.App), "--no-open")
	}
	return a
}

// OnlyPrints reports whether the Harness will print something and exit, without serving or running a task.
func (a Arguments) OnlyPrints() bool {
	return slices.ContainsFunc(a.App, func(arg string) bool {
		return slices.Contains([]string{"-h", "--help", "-V", "--version", "--dump-config", "--dump-default-config"}, arg)
	})
}
