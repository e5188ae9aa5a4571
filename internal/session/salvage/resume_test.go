package salvage_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dsh-doctor/internal/harness/rpc"
	"dsh-doctor/internal/lab"
)

type chatMessage struct {
	Role       string
	Content    any
	ToolCallID string                `json:"tool_call_id"`
	ToolCalls  []struct{ ID string } `json:"tool_calls"`
}

func pairsUp(messages []chatMessage) bool {
	var owed []string
	for _, m := range messages {
		if at := slices.Index(owed, m.ToolCallID); m.Role == "tool" && at >= 0 {
			owed = slices.Delete(owed, at, at+1)
		} else if m.Role == "tool" || len(owed) > 0 {
			return false
		}
		for _, call := range m.ToolCalls {
			owed = append(owed, call.ID)
		}
	}
	return len(owed) == 0
}

// strictModel calls a tool once for each prompt. Like the real API, it refuses calls and results that do not pair up.
type strictModel struct {
	calls atomic.Int64
	heard atomic.Value // the last conversation that it finished
}

func (m *strictModel) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	var body struct {
		Messages []chatMessage
		Tools    []any
	}
	if json.NewDecoder(request.Body).Decode(&body) != nil || len(body.Messages) == 0 || !pairsUp(body.Messages) {
		http.Error(out, `{"error":{"message":"tool calls and results do not pair up"}}`, http.StatusBadRequest)
		return
	}
	delta, reason := `"content":"All done."`, "stop"
	if body.Messages[len(body.Messages)-1].Role == "tool" {
		m.heard.Store(fmt.Sprint(body.Messages))
	} else if len(body.Tools) > 0 {
		delta, reason = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function",`+
			`"function":{"name":"glob","arguments":"{\"pattern\":\"*\"}"}}]`, m.calls.Add(1)), "tool_calls"
	}
	out.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(out, "data: {\"choices\":[{\"index\":0,\"delta\":{%s},\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", delta, reason)
}

// converse sends a prompt and returns why its turn ended.
func converse(t *testing.T, client rpc.Client, id, prompt string) string {
	t.Helper()
	content := []any{map[string]any{"type": "text", "text": prompt}}
	must(t, client.Call(t.Context(), "session.prompt", map[string]any{"sessionId": id, "mode": "queue", "content": content}, new(any)))
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		var history struct {
			Events []struct{ Event json.RawMessage }
		}
		must(t, client.Call(t.Context(), "session.history", map[string]any{"sessionId": id}, &history))
		asked := false
		for _, item := range history.Events {
			var e struct {
				Type string
				Data struct{ Reason struct{ Kind string } }
			}
			asked = asked || strings.Contains(string(item.Event), prompt)
			if json.Unmarshal(item.Event, &e) == nil && asked && e.Type == "turn/end" {
				return e.Data.Reason.Kind
			}
		}
	}
	return "never"
}

func TestASalvagedSessionFinishesATurnInTheHarness(t *testing.T) {
	home := lab.NewHome(t, lab.Harness(t))
	model := new(strictModel)
	server := httptest.NewServer(model)
	defer server.Close()
	home.Setenv("DEEPSEEK_BASE_URL", server.URL)
	home.Setenv("DEEPSEEK_API_KEY", "test")
	home.Dsh("--profile", "headless", "the first task")

	s := &store{t: t, root: home.SessionRoot()}
	written := s.verify()[0]
	data, err := os.ReadFile(written.Path)
	must(t, err)
	log := lab.SessionLog{Frames: framesOf(data)}
	end := len(log.Frames) - 1
	orphaned := withFrames(log, log.Frames, [][]string{rivalAfter(log, end).turn("one-window", unansweredCall).rows})
	forked := interfere(orphaned, end, "another-window")
	s.put(written.Path, dropNth(dropNth(dropNth(forked, "session", 0), "user/message", 0), "assistant/message", 0).Bytes())
	s.mustRepair()

	// The control has only the unanswered call, with which it loads and yet cannot go on.
	control := editingNth(orphaned, "session", 0, written.ID, "control")
	control.Header.ID, control.Header.Cwd = "control", written.Cwd
	s.put(s.pathOf(control), control.Bytes())

	client := rpc.Client{Port: home.Start()}
	if reason := converse(t, client, "control", "go on, control"); reason != "error" {
		t.Errorf("the damaged session's turn ended as %q", reason)
	}
	if reason := converse(t, client, written.ID, "go on, salvaged"); reason != "completed" {
		t.Fatalf("the salvaged session's turn ended as %q", reason)
	}
	for _, prompt := range []string{"the first task", "from one-window", "from another-window", "go on, salvaged"} {
		if heard, _ := model.heard.Load().(string); !strings.Contains(heard, prompt) {
			t.Errorf("the model did not hear %q", prompt)
		}
	}
}
