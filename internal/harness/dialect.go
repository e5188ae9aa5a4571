package harness

import (
	"strings"
)

// TestedVersion is the release that the Doctor's tests run against.
const TestedVersion = "0.1.0-rc.8"

// newestKnownVersion is the last release whose source the table below describes.
const newestKnownVersion = "0.2.3-alpha.2"

// Dialect is everything that differs between Harness versions. No other code tests a version.
type Dialect struct {
	// Known is false outside the range of the table; the nearest row then stands in.
	Known bool
	// Node is the range of Node.js versions that the Harness runs on.
	Node string
	// NoOpenFlag says that `dsh web` takes --no-open.
	NoOpenFlag bool
	// LastService arrives in the last step of a boot. Empty when nothing marks that step.
	LastService string
	// PluginFailureIsFatal is false where the Harness runs on without a plugin that fails.
	PluginFailureIsFatal bool
	// BundleFailureIsFatal is false where the Harness skips a bundle that it cannot read.
	BundleFailureIsFatal bool
	// PatchLists says that dsh.bundle.patch may be a list of files.
	PatchLists bool
	// DuplicateIDIsFatal is false where the last row with an id silently replaces the first.
	DuplicateIDIsFatal bool
	// KeepsFallbackLinks says that each boot maintains links in profiles/node_modules.
	KeepsFallbackLinks bool
	// VersionedCredentials says that the credentials file may hold version, refs and records.
	VersionedCredentials bool
	// ReadsSettingsFile is false where settings live in the profile's patch.
	ReadsSettingsFile bool
	// Stores are the storage files that the Harness opens at boot.
	Stores []Store
	// Essentials are the shipped rows without which the Harness still boots, and what is then lost.
	Essentials map[string]Loss
	// Sections are the parts of the settings whose rules are known. With none, nothing is assumed about providers or presets.
	Sections []Section
	// Tested says that the lists taken from the tested version are whole: what the page provides to a browser half, and the event types of a log.
	Tested bool
	// Templates are the bundles of the profiles that the Harness creates on first use.
	Templates map[string][]string
}

// Loss says what a Harness lacks without one of its rows.
type Loss string

// What can be lost.
const (
	LosesServer       Loss = "The Harness starts, but its page cannot talk to it."
	LosesPage         Loss = "The Harness starts, but its page shows only an error."
	LosesConversation Loss = "The Harness starts, but no conversation can be held."
	LosesPart         Loss = "A part of the page is gone."
	LosesSetup        Loss = "The Harness ignores what you have set up there."
)

// dialects holds one row for each release that changed something, oldest first. A row states only its change.
var dialects = []struct {
	since  string
	change func(*Dialect)
}{
	{"0.1.0-rc.6", func(d *Dialect) {
		*d = Dialect{
			Node: "^22.19.0 || >=24.0.0", LastService: "hmr",
			PluginFailureIsFatal: true, BundleFailureIsFatal: true, DuplicateIDIsFatal: true,
			KeepsFallbackLinks: true, ReadsSettingsFile: true,
			Stores: []Store{workspaceStore, feedbackStore, projectionCache},
			Essentials: map[string]Loss{
				"connection": LosesServer, "typert-gateway": LosesServer, "api-gateway": LosesServer,
				"client-runtime": LosesPage, "ui-layout": LosesPage, "ui-renderer": LosesPage, "ui-settings": LosesPage,
				"ui-theme": LosesPage, "locale": LosesPage, "api-remotes": LosesPage,
				RowAgentLoop: LosesConversation, "ui-conversation": LosesConversation,
				"ui-sidebar": LosesPart, "ui-settings-general": LosesPart, "ui-workspace": LosesPart,
				"settings": LosesSetup, "credentials": LosesSetup, "agent-presets": LosesSetup,
			},
			Templates: map[string][]string{"web": {BaseBundle, WebBundle}, "headless": {BaseBundle, HeadlessBundle}},
		}
	}},
	{"0.1.0-rc.8", func(d *Dialect) { d.NoOpenFlag, d.Sections, d.Tested = true, testedSections, true }},
	{"0.1.1-0", func(d *Dialect) { d.VersionedCredentials, d.Sections, d.Tested = true, nil, false }},
	{"0.1.2-0", func(d *Dialect) { d.Stores = []Store{workspaceStore} }},
	{"0.1.5-0", func(d *Dialect) { d.LastService = "" }},
	{"0.1.6-0", func(d *Dialect) { d.PluginFailureIsFatal, d.DuplicateIDIsFatal = false, false }},
	{"0.1.6-alpha.2", func(d *Dialect) { d.KeepsFallbackLinks = false }},
	{"0.1.7-0", func(d *Dialect) { d.BundleFailureIsFatal, d.ReadsSettingsFile, d.PatchLists = false, false, true }},
	{"0.2.2-0", func(d *Dialect) { d.Node = ">=24.9.0" }},
}

// DialectOf looks a version up in the table.
func DialectOf(version string) (d Dialect) {
	if !IsVersion(version) {
		d = DialectOf(newestKnownVersion)
		d.Known = false
		return d
	}
	for i, row := range dialects {
		if i == 0 || !Older(version, row.since) {
			row.change(&d)
		}
	}
	d.Known = !Older(version, dialects[0].since) && !Older(newestKnownVersion, version)
	return d
}

// The Harness's own packages.
const (
	Scope          = "@deepseek-ai/"
	CLIPackage     = Scope + "dsh"
	BaseBundle     = Scope + "dsh-base"
	WebBundle      = Scope + "dsh-web-app"
	HeadlessBundle = Scope + "dsh-headless"
)

// Shipped rows that the Doctor needs to know by id.
const (
	RowAgentLoop      = "agent-loop"
	RowModules        = "modules"
	RowWebServer      = "webserver"
	RowWebStartup     = "web-startup"
	RowWebRuntime     = "web-runtime"
	RowHeadlessStart  = "headless-startup"
	RowHeadlessRunner = "headless-runner"
)

// MarkerRow is a row that shows that a core bundle, or a stand-in for it, is mounted.
func MarkerRow(bundle string) string {
	return map[string]string{BaseBundle: RowAgentLoop, WebBundle: RowWebServer, HeadlessBundle: RowHeadlessRunner}[bundle]
}

// reservedNames may be set only by the launching environment.
const reservedNames = " PATH HOME USERPROFILE SHELL NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED" +
	" LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT BASH_ENV ENV SHELLOPTS BASHOPTS" +
	" PERL5OPT PERL5LIB PYTHONSTARTUP PYTHONPATH PYTHONHOME RUBYOPT RUBYLIB JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS" +
	" GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PAGER GIT_EDITOR GIT_ASKPASS SSH_ASKPASS GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_COUNT" +
	" EDITOR VISUAL PAGER BROWSER DEEPSEEK_BASE_URL DEEPSEEK_SEARCH_BASE_URL" +
	" SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY "

// IsReservedName reports whether the Harness refuses to start when a .env file sets name.
func IsReservedName(name string) bool {
	name = strings.ToUpper(name)
	for _, prefix := range []string{"DSH_", "XDG_", "DYLD_", "BASH_FUNC_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return !strings.Contains(name, " ") && strings.Contains(reservedNames, " "+name+" ")
}
