package config

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Gateway holds the settings of the HTTP server.
type Gateway struct {
	Host             string   `key:"host" env:"CABINET_HOST" default:"127.0.0.1" check:"host" restart:"true" doc:"The address to listen on. A change needs a restart."`
	Port             int      `key:"port" env:"PORT GATEWAY_PORT" default:"8000" min:"0" max:"65535" restart:"true" doc:"The port to listen on; 0 takes a free one. A change needs a restart."`
	PublicURL        string   `key:"publicUrl" env:"UI_BASE_URL" check:"url" doc:"The address at which people reach Cabinet, for links and the Host check. Unset means the local address."`
	AllowedOrigins   []string `key:"allowedOrigins" env:"BACKEND_ALLOWED_ORIGINS" doc:"Other sites whose pages may call the API."`
	Token            string   `key:"token" env:"CABINET_TOKEN" secret:"true" doc:"The owner's token. It is generated into .env if unset."`
	SharedSecret     string   `key:"sharedSecret" env:"BACKEND_SHARED_SECRET" secret:"true" doc:"Another owner token, for Open Executive's clients."`
	WSToken          string   `key:"wsToken" env:"WS_TOKEN" secret:"true" doc:"Another owner token, for Open Wren's clients."`
	AdminToken       string   `key:"adminToken" env:"SCHEDULED_ADMIN_TOKEN" secret:"true" doc:"Sent as X-Admin-Token, it cancels a scheduled action as the owner, and does nothing else."`
	KeepaliveSeconds float64  `key:"keepaliveSeconds" env:"CHAT_STREAM_KEEPALIVE_S" default:"15" min:"0" doc:"The interval of comments on a quiet event stream. 0 sends none."`
	RateLimit        struct {
		FailedSignInsPerMinute int `key:"failedSignInsPerMinute" default:"20" min:"1" doc:"Wrong tokens that one address may try in a minute."`
	} `key:"rateLimit"`
	OIDC struct {
		Issuer       string `key:"issuer" check:"url" doc:"An OpenID Connect provider through which people on the roster sign in."`
		ClientID     string `key:"clientId" doc:"Cabinet's client id there."`
		ClientSecret string `key:"clientSecret" secret:"true" doc:"Cabinet's client secret there."`
	} `key:"oidc"`
}

// Database says where records are kept.
type Database struct {
	URL string `key:"url" env:"DATABASE_URL" secret:"true" restart:"true" doc:"A PostgreSQL address. Unset means cabinet.db in the workspace. A change needs a restart."`
}

// Log holds the settings of the server's log.
type Log struct {
	Level    string `key:"level" env:"CABINET_LOG_LEVEL" default:"info" enum:"debug info warn error" doc:"The least that is logged."`
	MaxMiB   int    `key:"maxMib" default:"10" min:"1" doc:"The size at which logs/cabinet.log is rotated."`
	MaxFiles int    `key:"maxFiles" default:"5" min:"1" doc:"How many rotated files are kept."`
}

// Address returns the host and port to listen on.
func (g Gateway) Address() string { return net.JoinHostPort(g.Host, strconv.Itoa(g.Port)) }

// Loopback reports whether only this machine can connect.
func (g Gateway) Loopback() bool { return IsLoopback(g.Host) }

// IsLoopback reports whether a host name or an address is this machine's own.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host) // the zero address is no loopback
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// OwnerTokens returns every token that signs the owner in.
func (g Gateway) OwnerTokens() []string {
	return slices.DeleteFunc([]string{g.Token, g.SharedSecret, g.WSToken}, func(t string) bool { return t == "" })
}

// LocalURL returns the URL at which this machine reaches a listening address.
func LocalURL(address string) string {
	if at, err := netip.ParseAddrPort(address); err == nil && at.Addr().IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(int(at.Port()))
	}
	return "http://" + address
}
