package session

// IsKnownType reports whether the Harness ships an event type. Plugins may add more while they are loaded.
func IsKnownType(eventType string) bool {
	switch eventType {
	case "agent-preset/selected", "agent/inbox/spliced",
		"approval/asked", "approval/decided", "approval/policy",
		"assistant/chunk", "assistant/message",
		"command/done", "command/run",
		"compaction/end", "compaction/prune", "compaction/start", "compaction/summary",
		"feedback/record", "goal/change", "hook/invoked", "hook/result", "llm/retry", "llm/retry-started",
		"permission/preset", "plan/mode", "request/context", "request/header", "sandbox/mode", "schedule/change",
		"session/end-seed", "session/title", "session/title-llm-request",
		"step/end", "step/start", "subagent/descriptor",
		"team/member", "team/message/delivered", "team/message/queued", "team/task", "todo/write",
		"tool-workflow/agent-end", "tool-workflow/agent-start", "tool-workflow/run-end", "tool-workflow/run-start",
		"tool/call", "tool/code-dispatch", "tool/code-dispatch-start", "tool/result",
		"turn/end", "turn/start", "user/message", "web/deepseek-search-llm-request":
		return true
	}
	return false
}
