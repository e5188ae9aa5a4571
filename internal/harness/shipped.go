package harness

import (
	"slices"
	"strings"
)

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
	RowACPServer      = "acp"
	RowSDKServer      = "sdk-jsonrpc-server"
)

// MarkerRow is a row that shows that a core bundle, or a stand-in for it, is mounted.
func MarkerRow(bundle string) string {
	return map[string]string{BaseBundle: RowAgentLoop, WebBundle: RowWebServer, HeadlessBundle: RowHeadlessRunner}[bundle]
}

// RoutesModel reports whether a shipped row decides where requests to the model go.
func RoutesModel(id string) bool { return strings.HasPrefix(id, "llm-") || id == "agent-default-model" }

// Guards reports whether a shipped row decides what the agent may do.
func Guards(id string) bool {
	return slices.ContainsFunc([]string{"sandbox", "approval", "permission", "-policy", "tool"}, func(word string) bool { return strings.Contains(id, word) })
}

// UploadRows are the shipped rows that send data about the user's sessions elsewhere.
var UploadRows = []string{"session-telemetry-otel", "session-log-deepseek"}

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

var essentials = map[string]Loss{
	"connection": LosesServer, "typert-gateway": LosesServer, "api-gateway": LosesServer,
	"client-runtime": LosesPage, "ui-layout": LosesPage, "ui-renderer": LosesPage, "ui-settings": LosesPage,
	"ui-theme": LosesPage, "locale": LosesPage, "api-remotes": LosesPage,
	RowAgentLoop: LosesConversation, "ui-conversation": LosesConversation,
	"ui-sidebar": LosesPart, "ui-settings-general": LosesPart, "ui-workspace": LosesPart,
	"settings": LosesSetup, "credentials": LosesSetup, "agent-presets": LosesSetup,
}
