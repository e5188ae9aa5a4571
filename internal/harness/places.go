package harness

import (
	"path/filepath"
	"strings"

	"dsh-doctor/internal/yamlfile"
)

// DataPlace is a file or folder that a shipped row owns, and the config key that can move it.
type DataPlace struct {
	Row, Key, Default string
}

// The places where the Harness keeps the user's data.
var (
	SettingsPlace    = DataPlace{"settings", "path", SettingsName}
	CredentialsPlace = DataPlace{"credentials", "path", CredentialsName}
	StoragesPlace    = DataPlace{"storage-json", "root", "storages"}
	SessionsPlace    = DataPlace{"session-persistence-jsonl", "root", "sessions"}
)

// Locate returns where this profile keeps a place. It is empty when the profile does not
// use the place, or computes its path with code. While a layer is broken, the default stands in.
func (p *Profile) Locate(place DataPlace) string {
	if p.Composed() && !p.Uses(place.Row) || place == SettingsPlace && !p.Dialect().ReadsSettingsFile {
		return ""
	}
	config := p.Row(place.Row).Get("config")
	value := config.Get(place.Key)
	switch {
	case value == nil && config.Get("dshHome") == nil:
		return p.Home.Path(place.Default)
	case value == nil:
		return ""
	case value.Kind == yamlfile.String && filepath.IsAbs(value.Text):
		return filepath.Clean(value.Text)
	case value.Kind == yamlfile.String:
		return filepath.Join(p.Project, value.Text)
	case value.Kind == yamlfile.Expr:
		return p.homePathIn(value.Text)
	}
	return ""
}

// homePathIn evaluates dshHomePath('a', 'b'), and returns "" for any other code.
func (p *Profile) homePathIn(code string) string {
	arguments, found := strings.CutPrefix(strings.TrimSpace(code), "dshHomePath(")
	arguments, closed := strings.CutSuffix(arguments, ")")
	if !found || !closed {
		return ""
	}
	var elements []string
	for argument := range strings.SplitSeq(arguments, ",") {
		argument = strings.TrimSpace(argument)
		element := strings.Trim(argument, `'"`)
		if len(argument) != len(element)+2 || strings.ContainsAny(element, `'"\`) {
			return ""
		}
		elements = append(elements, element)
	}
	return p.Home.Path(elements...)
}

// Dotenvs lists the .env files that the Harness reads, the one that wins first.
func (s Setup) Dotenvs() []string {
	if s.Project == string(s.Home) {
		return []string{s.Home.Path(DotenvName)}
	}
	return []string{filepath.Join(s.Project, DotenvName), s.Home.Path(DotenvName)}
}

// DefaultPort is where a web profile listens unless told otherwise.
const DefaultPort = 3080

// Port is where the profile would listen, given --port (or -1 without it). A number in a
// patch beats the flag. It is 0 for any free port, for a port computed by code, and without a web server.
func (p *Profile) Port(flag int) int {
	port := p.Row(RowWebServer).Get("config").Get("port")
	switch {
	case port == nil || !p.Uses(RowWebServer):
		return 0
	case port.Kind == yamlfile.Number:
		number, _ := port.Value().(float64)
		return int(number)
	case port.Kind != yamlfile.Expr || !strings.Contains(port.Text, "webStartup.port"):
		return 0
	case flag >= 0:
		return flag
	case !p.Row(RowWebServer).Last("config").Layer.Shipped() && !strings.HasSuffix(port.Text, " 3080"):
		return 0
	}
	return DefaultPort
}

// Store is a JSON file in the storages folder.
type Store struct {
	Name    string
	Version int
	// Row opens the store, and Table is its only table.
	Row, Table string
	// Cache says that the Harness refills the store by itself.
	Cache bool
}

var (
	workspaceStore  = Store{Name: "workspace", Version: 2, Row: "workspace", Table: "workspaces"}
	feedbackStore   = Store{Name: "message_feedback", Version: 0, Row: "message-feedback", Table: "sessions"}
	projectionCache = Store{Name: "session_projcache", Version: 3, Row: "session-projection-cache", Table: "sessions", Cache: true}
)

// Stores maps the path of each store that this profile opens to its description.
func (p *Profile) Stores() map[string]Store {
	stores := map[string]Store{}
	if root := p.Locate(StoragesPlace); root != "" {
		for _, store := range p.Dialect().Stores {
			if p.Uses(store.Row) {
				stores[filepath.Join(root, store.Name+".json")] = store
			}
		}
	}
	return stores
}
