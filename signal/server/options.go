package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"time"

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
