package known

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Server is the service that a plugin talks to. URL and Credential name settings.
type Server struct {
	URL, Credential string
	Health          []string
	Outage          string
}

// Connection is how a mounted plugin reaches its server.
type Connection struct {
	Address Value
	// URL is nil when the address is computed, or is none that a plugin can add a path to and fetch.
	URL           *url.URL
	HasCredential bool
}

// Connection resolves the server's settings. The plugin must have a server.
func (m Mount) Connection() Connection {
	credential := m.Value(m.setting(m.Server.Credential))
	c := Connection{Address: m.Value(m.setting(m.Server.URL)), HasCredential: credential.Text != "" || credential.Computed}
	parsed, err := url.Parse(c.Address.Text)
	if err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil && !strings.ContainsAny(c.Address.Text, "?#") {
		c.URL = parsed
	}
	return c
}

func (p *Plugin) setting(name string) Setting {
	if i := slices.IndexFunc(p.Settings, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return p.Settings[i]
	}
	return Setting{}
}

// ExposesCredential reports whether the credential leaves this computer unencrypted.
func (c Connection) ExposesCredential() bool {
	if !c.HasCredential || c.URL == nil || c.URL.Scheme != "http" {
		return false
	}
	host := strings.ToLower(c.URL.Hostname())
	ip, _ := netip.ParseAddr(host) // a name gives the zero address, which is not local
	return host != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified()
}
