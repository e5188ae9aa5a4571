package session

import (
	"encoding/json"
	"fmt"
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

func validLegacyError(reason jsontape.Value) bool {
	if !reason.Get("step").IsInt(0) {
		return false
	}
	if failure := reason.Get("failure"); reason.HasExactly("kind", "step", "failure") {
		return failure.HasOnly("message", "code", "status", "providerRetryAfterMs", "requestId") &&
			failure.Get("message").Kind() == jsontape.String && failure.Get("code").Kind() == jsontape.String &&
			optional(failure.Get("status"), jsontape.Number) && optional(failure.Get("providerRetryAfterMs"), jsontape.Number) &&
			optional(failure.Get("requestId"), jsontape.String)
	}
	return reason.HasOnly("kind", "step", "message", "code") &&
		reason.Get("message").Kind() == jsontape.String && optional(reason.Get("code"), jsontape.String)
}

// upgrade gives an old message event the shape that the Harness gives it on loading, and reports whether it had to name it.
func (c *Checker) upgrade(r *row) (named bool, problem Problem) {
	if r.is("steering/message") {
		wrapped := r.data.Get("message")
		switch {
		case !r.data.Get("turn").IsInt(-jsontape.MaxSafeInteger):
			return false, LegacyEvent
		case wrapped.Kind() == jsontape.Object && r.data.HasOnly("turn", "message"):
			r.data = wrapped
		case !r.data.HasExactly("turn", "content", "source"):
			return false, LegacyEvent
		}
		r.kind = []byte("user/message")
	}
	data := r.data
	if data.Has("message") || !data.Has("content") {
		return false, ""
	}
	id := func() string { return quote(fmt.Sprintf("legacy-message:%s:%d", c.header.ID, c.Events)) }
	var text []byte
	switch {
	case r.is("user/message") && !data.Has("id") && !data.Has("role") && data.Has("source"):
		text = fmt.Appendf(nil, `{%s"id":%s,"role":"user"}`, membersBut(data), id())
	case r.is("assistant/message") && data.Has("provenance"):
		text = fmt.Appendf(nil, `{%s"message":{"id":%s,"role":"assistant","content":%s,"source":{%s"kind":"model"}}}`,
			membersBut(data, "content", "provenance"), id(), data.Get("content").Raw(), membersBut(data.Get("provenance")))
	case r.is("tool/result") && data.Has("callId", "isError"):
		text = fmt.Appendf(nil, `{%s"message":{"id":%s,"role":"user","content":[{"type":"tool-result","content":%s,"isError":%s,`+
			`"toolCallId":%[5]s}],"source":{"kind":"tool","callId":%[5]s}}}`,
			membersBut(data, "callId", "content", "isError"), id(), data.Get("content").Raw(), data.Get("isError").Raw(), data.Get("callId").Raw())
	default:
		return false, ""
	}
	r.data, problem = parseRow(&c.upgraded, text)
	return true, problem
}

// membersBut spells an object's other members, each followed by a comma.
func membersBut(object jsontape.Value, omitted ...string) (text []byte) {
	for key, value := range object.Members() {
		if !slices.Contains(omitted, string(key)) {
			text = fmt.Appendf(text, "%s:%s,", quote(string(key)), value.Raw())
		}
	}
	return text
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
