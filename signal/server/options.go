package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// Options set up a [Server]. The zero value is the default.
type Options struct {
	// RoomSize is the most members in a room, whatever the game's own limit.
	// The default and the most is [signal.MaxMembers].
	RoomSize int
	// Secret signs seat tokens and room records, so that a server which is started
	// again with it gets its rooms back. It should be random, and must be at least
	// 16 bytes. Without one the server makes its own, and logs a warning.
	Secret []byte
	// Logger is warned when a guard acts, and hears of each connection at debug
	// level. It never hears a name, code, token, secret or relay. Nil means no logs.
	Logger *slog.Logger
	// HelloTimeout is how long a new connection has to create or join a room.
	// The default is 10 s.
	HelloTimeout time.Duration
	// PingInterval is the time between pings. The default is 10 s. Keep it well
	// under the silence that clients bear, which by default is 35 s.
	PingInterval time.Duration
	// SilenceTimeout is how long a member may send nothing, or read nothing,
	// before it is dropped. It must exceed PingInterval, and by default is
	// three times that.
	SilenceTimeout time.Duration
	// DrainTimeout is how long [Server.Shutdown] gives clients to take their notice
	// and hang up. The default is 2 s.
	DrainTimeout time.Duration
	// Limits bound what clients can take.
	Limits Limits
	// Origins are the web pages that may connect, such as "https://game.example"
	// or "https://*.example.com". None means any. Native clients are always let in.
	Origins []string
	// Names are those by which players dial the server, such as "game.example" or
	// "203.0.113.7:8080". They are needed only where players of one room use different
	// ones, beyond the machine's own addresses: a host refuses a key's proof that was
	// made for any other name than its own and these.
	Names []string
	// TrustedProxies are those whose ProxyHeader is believed. Without them all
	// clients of a proxy count as one address. A Unix socket counts as 127.0.0.1.
	TrustedProxies []netip.Prefix
	// ProxyHeader has the client's address, such as "Fly-Client-IP". Every trusted proxy
	// must set it or append to it. The default is "X-Forwarded-For".
	ProxyHeader string
	// ProxyHops is how many addresses the proxies append to that header, of which the first
	// is the client's. The default is 1. Each one too many lets clients choose their address.
	ProxyHops int
	// NoRelay stops the server from carrying the links of players whom WebRTC cannot
	// connect. They then cannot play together.
	NoRelay bool
	// TURN, if set, is lent to every member, and package rtc uses it unasked.
	TURN TURN
	// SignIn, if set, lets in only players whose credential it takes. A program that
	// reconnects to its seat needs none, so that no outage of the login ends a run.
	SignIn SignIn
	// Profiles, if set, serves the paths that end in /profiles.
	Profiles http.Handler
	// Cluster, if set, makes the server one of several that share their rooms. They need
	// the same Secret.
	Cluster *Bus
}

func (o Options) withDefaults() (Options, error) {
	o.RoomSize = cmp.Or(o.RoomSize, signal.MaxMembers)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	o.HelloTimeout = cmp.Or(o.HelloTimeout, 10*time.Second)
	o.PingInterval = cmp.Or(o.PingInterval, 10*time.Second)
	o.SilenceTimeout = cmp.Or(o.SilenceTimeout, 3*o.PingInterval)
	o.DrainTimeout = cmp.Or(o.DrainTimeout, closeTimeout)
	switch {
	case o.RoomSize < 1 || o.RoomSize > signal.MaxMembers:
		return o, fmt.Errorf("a room holds 1 to %d members, not %d", signal.MaxMembers, o.RoomSize)
	case o.HelloTimeout < 0 || o.PingInterval < 0 || o.DrainTimeout < 0:
		return o, errors.New("HelloTimeout, PingInterval and DrainTimeout cannot be negative")
	case o.SilenceTimeout <= o.PingInterval:
		return o, fmt.Errorf("SilenceTimeout (%v) must exceed PingInterval (%v)", o.SilenceTimeout, o.PingInterval)
	case o.Cluster != nil && o.Cluster.unseal() == nil:
		return o, errors.New("a Bus must come from natsbus.Connect")
	}
	for _, pattern := range o.Origins {
		if err := checkOrigin(pattern); err != nil {
			return o, err
		}
	}
	if err := o.checkProxies(); err != nil {
		return o, err
	}
	o.ProxyHeader = cmp.Or(o.ProxyHeader, forwardedFor)
	o.ProxyHops = cmp.Or(o.ProxyHops, 1)
	var err error
	o.Limits, err = o.Limits.withDefaults()
	return o, err
}

func (o Options) secret() ([]byte, error) {
	switch {
	case len(o.Secret) == 0 && o.Cluster != nil:
		return nil, errors.New("the servers of a cluster need a secret, the same for all")
	case len(o.Secret) == 0:
		o.Logger.Warn("no secret was given, so rooms and seat tokens will not outlive this process")
		return []byte(rand.Text()), nil
	case len(o.Secret) < record.MinSecret:
		return nil, fmt.Errorf("the secret has %d bytes and needs at least %d: make one with `openssl rand -hex 32`", len(o.Secret), record.MinSecret)
	}
	return o.Secret, nil
}

// allowsOrigin lets in a request with no origin, which is no web page's.
func (o *Options) allowsOrigin(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	return origin == "" || len(o.Origins) == 0 || slices.ContainsFunc(o.Origins, func(pattern string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), origin) // checkOrigin has seen the pattern
		return matches || strings.EqualFold(pattern, origin)       // an IPv6 host's brackets are no pattern
	})
}

func checkOrigin(pattern string) error {
	scheme, host, _ := strings.Cut(pattern, "://")
	isOrigin := scheme != "" && host != "" && !strings.Contains(host, "/")
	if _, err := path.Match(pattern, ""); err != nil || !isOrigin {
		return fmt.Errorf("an origin is such as https://game.example or https://*.example.com:8443, not %q", pattern)
	}
	return nil
}
