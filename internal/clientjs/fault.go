// Package clientjs finds what would stop a plugin's browser half from loading,
// without running it. It reports only what is sure to happen.
package clientjs

// Kind says how a script fails.
type Kind int

const (
	// Syntax: the script is not JavaScript.
	Syntax Kind = iota
	// ModuleSyntax: import, export, import.meta or top-level await, none of
	// which a classic script may hold.
	ModuleSyntax
	// NeverRegisters: the script has no way to hand the module loader an id.
	NeverRegisters
	// WrongID: the script registers, but not under its package's name.
	WrongID
	// NodeGlobal: the script reads a global that only Node has.
	NodeGlobal
	// UnknownRequire: the factory requires a module that the loader lacks.
	UnknownRequire
)

// Fault is one reason why the page will not load.
type Fault struct {
	Kind Kind
	// Name is the id that was registered, the module or the global.
	Name string
	// Offset and Length are bytes in the source. Both are 0 when no one place
	// is to blame, or the source is UTF-16.
	Offset, Length int
}

// PlatformModules lists what require knows without any plugin.
func PlatformModules() []string {
	return []string{
		"react",
		"react/jsx-runtime",
		"react-dom",
		"react-dom/client",
		"@deepseek-ai/cordis",
		"@deepseek-ai/dsh-client-ui-slots",
		"@deepseek-ai/dsh-client-ui-primitives",
	}
}
