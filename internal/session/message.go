package session

import (
	"bytes"
	"cmp"

	"dsh-doctor/internal/session/jsontape"
)

// message checks an event that the model sees, and puts it on the surface.
func (c *Checker) message(r *row) Problem {
	named, problem := c.upgrade(r)
	if problem != "" {
		return problem
	}
	message := r.data
	if !r.is("user/message") {
		message = r.data.Get("message")
	}
	source, content := message.Get("source"), message.Get("content")
	if !message.Get("id").IsText() {
		return MissingMessageID
	}
	if !validMessage(r, message.Get("role"), source, content) {
		return BadMessage
	}
	if !c.readSources(r) {
		return BadSources
	}
	if problem := c.show(r, message, named); problem != "" {
		return problem
	}

	switch {
	case r.is("user/message") && source.Get("kind").Is("user"):
		c.Prompts++
	case r.is("tool/result"):
		delete(c.turn.calls, c.ids.of(source.Get("callId")))
	case r.is("assistant/message"):
		for block := range content.Items() {
			if id := block.Get("id"); block.Get("type").Is("tool-call") {
				c.turn.calls[c.ids.of(id)] = id.IsText()
			}
		}
		problem = c.meter.answer(c.stepOf(r.data.Get("turn"), r.data.Get("step")), r.data.Get("usage"), c.sources)
	}
	if !measurable(content, 0) {
		return cmp.Or(problem, Unmeasurable)
	}
	return problem
}

func validMessage(r *row, role, source, content jsontape.Value) bool {
	kind := source.Get("kind")
	if !kind.IsText() || content.Kind() != jsontape.Array {
		return false
	}
	switch string(r.kind) {
	case "assistant/message":
		for block := range content.Items() {
			if block.Nullish() {
				return false
			}
		}
		return role.Is("assistant") && kind.Is("model") && namesModel(source)
	case "tool/result":
		call, block := source.Get("callId"), onlyItem(content)
		return role.Is("user") && kind.Is("tool") && call.IsText() && block.Get("type").Is("tool-result") &&
			block.Get("content").Kind() == jsontape.Array && bytes.Equal(block.Get("toolCallId").Text(), call.Text())
	}
	return role.Is("user")
}

// onlyItem is absent unless the array has exactly one item.
func onlyItem(array jsontape.Value) (only jsontape.Value) {
	for item := range array.Items() {
		if only.Exists() {
			return jsontape.Value{}
		}
		only = item
	}
	return only
}

func namesModel(route jsontape.Value) bool {
	return route.Get("provider").IsText() && route.Get("model").IsText()
}

func checkRequestHeader(data jsontape.Value) Problem {
	if data.Get("reason").Is("fallback") {
		return LegacyEvent
	}
	config, defaults := data.Get("header").Get("config"), data.Get("header").Get("adapterDefaults")
	if effort := config.Get("reasoningEffort"); !namesModel(config) || effort.Exists() && !effort.IsText() {
		return BadRequestHeader
	}
	if defaults.Exists() && !defaults.HasOnly("reasoningEffort", "maxTokens") {
		return BadRequestHeader
	}
	for _, setting := range []string{"reasoningEffort", "maxTokens"} {
		if mark := defaults.Get(setting); mark.Exists() && (mark.Kind() != jsontape.True || !config.Has(setting)) {
			return BadRequestHeader
		}
	}
	return ""
}
