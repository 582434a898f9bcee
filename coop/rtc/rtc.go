// Package rtc is the real network of a [coop.Client]: a WebSocket to the
// signalling server, and WebRTC data channels between the host and each guest.
// It runs natively on pion, and under js/wasm on the browser's own WebRTC.
//
// It contacts no server but those that the app names, and those that its
// signalling server does.
//
// # Proxies
//
// A native client reaches a wss server through the proxy in HTTPS_PROXY, and a ws server through
// the one in HTTP_PROXY. It uses none for a server in NO_PROXY or on the LAN: a loopback, private
// or link-local address, a .local name, or a name with no dot. The proxy's URL is http, https or
// socks5, and may hold a user and a password. An HTTP proxy must allow CONNECT to the server's
// port.
//
// WebRTC and TURN use no proxy, so a player with no other way out plays through the signalling
// server's relay.
package rtc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/internal/socket"
)

// Options say where the servers are. Only Server is required.
type Options struct {
	// Server is the signalling server: a ws, wss, http or https URL, or a bare "host:port", which
	// means ws.
	Server string
	// SignIn returns a token from the game's own login, for a server that asks for one. It is
	// called for each connection and again before the token expires, so keep the last one while it
	// is good. Calls may overlap, and each must return soon after ctx ends. A failure keeps a
	// player out of new rooms, and ends no run. It needs wss, unless the server is on the LAN.
	SignIn func(ctx context.Context) (credential string, err error)
	// ICEServers help players behind different routers to link, together with any
	// that the signalling server lends. With none, links reach only as far as the
	// players' own addresses do.
	ICEServers []ICEServer
	// RelayedOnly hides this player's addresses from the other players, natively and in a browser. It
	// links only through a TURN server, or else through the signalling server. It sends the others no
	// candidate but the TURN server's, with no related address, and looks up no host name of their
	// choice. The server's operator still sees its address.
	RelayedOnly bool
	// LoopbackOnly keeps links on this machine and sends no multicast, for
	// tests and local bots. A browser ignores it.
	LoopbackOnly bool
	// Carry, if set, is told the size of each UDP packet of a direct link, and
	// calls send when it is to leave, or never: a bad network to try a game on.
	// Turn the server's relay off with it, or a link that suffers will move there.
	// It must not block, and calls may overlap. A browser shows no packets, so there
	// it gets each unreliable message, such as input, and reliable ones go at once.
	Carry func(size int, send func())
	// Logger gets this package's logs and pion's, all at debug level. Nil means
	// no logs. pion may log a last line just after a link has closed.
	Logger Logger
	// DialTimeout is how long the server has to accept a connection. The
	// default is 10 s.
	DialTimeout time.Duration
	// SilenceTimeout is how long the server may say nothing before it counts as
	// lost. The default of 35 s spans three of its pings. A cluster's node that is
	// gone is noticed sooner, by asking the others.
	SilenceTimeout time.Duration
}

// Logger is the part of a [log/slog.Logger] that this package uses. Importing that
// package would add 100 kB to the download of a game that logs nothing.
type Logger interface {
	Debug(message string, keysAndValues ...any)
}

type noLogs struct{}

func (noLogs) Debug(string, ...any) {}

// rooms is checked options. It is never changed, so seats share it.
type rooms struct {
	Options

	url  string
	name servername.Name
	// pacer is nil but in Firefox.
	pacer *dialPacer
}

// ServerName implements [coop.NamedRooms].
func (r *rooms) ServerName() string { return string(r.name) }

// New checks the options. It opens nothing: each seat does that for itself.
func New(options Options) (coop.Rooms, error) {
	if options.DialTimeout < 0 || options.SilenceTimeout < 0 {
		return nil, errors.New("DialTimeout and SilenceTimeout cannot be negative")
	}
	options.DialTimeout = cmp.Or(options.DialTimeout, 10*time.Second)
	options.SilenceTimeout = cmp.Or(options.SilenceTimeout, 35*time.Second)
	if v := reflect.ValueOf(options.Logger); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		options.Logger = noLogs{}
	}

	address, err := socket.ParseURL(options.Server)
	if err != nil {
		return nil, fmt.Errorf("signalling server %q: %w; write it as ws://host:port", options.Server, err)
	}
	name := servername.OfURL(address)
	if options.SignIn != nil && address.Scheme != "wss" && !name.IsLocal() {
		return nil, fmt.Errorf("signalling server %q: a sign-in would cross the internet in the clear; use wss", options.Server)
	}
	for _, server := range options.ICEServers {
		if err := server.check(); err != nil {
			return nil, err
		}
	}
	options.ICEServers = slices.Clone(options.ICEServers)
	for i, server := range options.ICEServers {
		options.ICEServers[i].URLs = slices.Clone(server.URLs)
	}
	return &rooms{Options: options, url: address.String(), name: name, pacer: newDialPacer(address.String())}, nil
}
