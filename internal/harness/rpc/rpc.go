// Package rpc talks to a Harness on this machine. It is apart from package harness so that a scan links no HTTP client.
package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	timeout      = 5 * time.Second
	maxReplySize = 16 << 20
)

// ErrLoginRequired comes from a Harness that answers only its own browser session.
var ErrLoginRequired = errors.New("the Harness requires a login")

// Client reaches the Harness on a loopback port, never through a proxy.
type Client struct{ Port int }

func (c Client) do(ctx context.Context, method, path string, body []byte) (status int, reply []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("http://127.0.0.1:%d%s", c.Port, path), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	return response.StatusCode, reply, err
}

// CheckPage fails unless the Harness serves its page, or asks for a login first.
func (c Client) CheckPage(ctx context.Context) error {
	status, _, err := c.do(ctx, http.MethodGet, "/", nil)
	if err == nil && status >= http.StatusBadRequest && status != http.StatusUnauthorized {
		return fmt.Errorf("GET / answered %d", status)
	}
	return err
}

// Call runs one method. Any web server answers a GET; only a Harness returns this envelope.
func (c Client) Call(ctx context.Context, method string, payload map[string]any, value any) error {
	if payload == nil {
		payload = map[string]any{}
	}
	if strings.Contains(method, "/") {
		payload = map[string]any{"args": payload}
	}
	body, err := json.Marshal(map[string]any{"type": "client-request", "rpcId": "doctor", "method": method, "payload": payload})
	if err != nil {
		return err
	}
	status, reply, err := c.do(ctx, http.MethodPost, "/api/"+method, body)
	if err != nil {
		return err
	}
	if status == http.StatusUnauthorized {
		return ErrLoginRequired
	}
	var envelope struct {
		Type   string
		Result struct {
			OK    bool
			Value json.RawMessage
		}
	}
	if json.Unmarshal(reply, &envelope) != nil || envelope.Type != "server-response" || !envelope.Result.OK {
		return fmt.Errorf("%s was not answered (HTTP %d)", method, status)
	}
	return json.Unmarshal(envelope.Result.Value, value)
}

// Plugin is one row of a running Harness.
type Plugin struct {
	ID      string `json:"entryId"`
	Name    string `json:"moduleName"`
	Enabled bool   `json:"enabled"`
	Phase   string `json:"fiberPhase"`
}

// Plugins lists the live rows, under the ids that a patch uses.
func (c Client) Plugins(ctx context.Context) ([]Plugin, error) {
	var inventory struct{ Entries []Plugin }
	err := c.Call(ctx, "pluginInventory/list", nil, &inventory)
	for i := range inventory.Entries {
		inventory.Entries[i].ID = strings.TrimPrefix(inventory.Entries[i].ID, "include:")
	}
	return inventory.Entries, err
}
