// Package rpc talks to a Harness on this machine. It is apart from package harness so that a scan links no HTTP client.
package rpc

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"dsh-doctor/internal/lang"
)

const (
	timeout      = 5 * time.Second
	maxReplySize = 16 << 20
)

// ErrLoginRequired comes from a Harness that answers only its own browser session.
var ErrLoginRequired = lang.Error("the Harness requires a login")

// Client reaches the Harness on a loopback port, never through a proxy.
type Client struct {
	Port int
	// TLS and Slashes are for later Harnesses, which may serve https, and whose methods are all named namespace/method.
	TLS, Slashes bool
	cookie       string
}

type reply struct {
	status  int
	cookies []*http.Cookie
	body    []byte
}

func (c Client) do(ctx context.Context, method, path string, body []byte) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	scheme := map[bool]string{false: "http", true: "https"}[c.TLS]
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s://127.0.0.1:%d%s", scheme, c.Port, path), bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.cookie != "" {
		request.Header.Set("Cookie", c.cookie)
	}
	// The certificate is for the Harness's public name, and the peer is a process on this machine.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}} //nolint:gosec // see above
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	return reply{response.StatusCode, response.Cookies(), body}, err
}

// LogIn trades the token that our own child printed for its cookie.
func (c Client) LogIn(ctx context.Context, token string) (Client, error) {
	got, err := c.do(ctx, http.MethodGet, "/?token="+token, nil)
	if err != nil || len(got.cookies) == 0 {
		return c, ErrLoginRequired
	}
	c.cookie = got.cookies[0].Name + "=" + got.cookies[0].Value
	return c, nil
}

// AsksForLogin reports whether a Harness is alive there and wants its token.
func (c Client) AsksForLogin(ctx context.Context) bool {
	got, err := c.do(ctx, http.MethodGet, "/", nil)
	return err == nil && got.status == http.StatusUnauthorized && bytes.Contains(got.body, []byte("dsh web authentication required"))
}

// CheckPage fails unless the Harness serves its page, or asks for a login first.
func (c Client) CheckPage(ctx context.Context) error {
	got, err := c.do(ctx, http.MethodGet, "/", nil)
	if err == nil && got.status >= http.StatusBadRequest && got.status != http.StatusUnauthorized {
		return lang.Errorf("GET / answered %d", got.status)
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
	got, err := c.do(ctx, http.MethodPost, "/api/"+method, body)
	if err != nil {
		return err
	}
	if got.status == http.StatusUnauthorized {
		return ErrLoginRequired
	}
	var envelope struct {
		Type   string
		Result struct {
			OK    bool
			Value json.RawMessage
		}
	}
	if json.Unmarshal(got.body, &envelope) != nil || envelope.Type != "server-response" || !envelope.Result.OK {
		return lang.Errorf("%s was not answered (HTTP %d)", method, got.status)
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
