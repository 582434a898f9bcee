package main

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/signal/server"
)

type guardFlags struct {
	MaxConnections           positive      `default:"20000" placeholder:"N" help:"WebSockets in all (default ${default})."`
	MaxConnectionsPerAddress positive      `default:"2000" placeholder:"N" help:"WebSockets from one address (default ${default})."`
	MaxRooms                 positive      `default:"20000" placeholder:"N" help:"Rooms in all (default ${default})."`
	MaxRoomsPerAddress       positive      `default:"1000" placeholder:"N" help:"Rooms opened from one address (default ${default})."`
	MaxTickets               positive      `default:"10000" placeholder:"N" help:"Parties that search for a match (default ${default})."`
	MaxTicketsPerAddress     positive      `default:"500" placeholder:"N" help:"Such parties whose hosts share an address (default ${default})."`
	MaxConnectionsPerSubject positive      `default:"64" placeholder:"N" help:"WebSockets of one signed-in subject (default ${default})."`
	MaxRoomsPerSubject       positive      `default:"16" placeholder:"N" help:"Rooms that it has opened (default ${default})."`
	MaxTicketsPerSubject     positive      `default:"4" placeholder:"N" help:"Parties that it hosts in a search (default ${default})."`
	MaxGuessesPerMinute      positive      `default:"120" placeholder:"N" help:"Wrong codes and tokens from one address, and as many wrong passwords, a quarter of them at one room (default ${default})."`
	MaxMessageBytes          positive      `default:"21504" placeholder:"N" help:"The largest message (default and most ${default})."`
	MaxBytesPerSecond        positive      `default:"262144" placeholder:"N" help:"A connection's rate, with what it makes the server send (default ${default})."`
	MaxRelayBytesPerSecond   positive      `default:"1048576" placeholder:"N" help:"A connection's rate for the links that the server carries (default ${default})."`
	NoRelay                  bool          `help:"Carry no links. Players whom WebRTC cannot connect then cannot play."`
	HelloTimeout             time.Duration `default:"10s" placeholder:"TIME" help:"How long a connection has to create or join a room (default ${default})."`
	SilenceTimeout           time.Duration `default:"30s" placeholder:"TIME" help:"How long a client may send nothing, read nothing or stay over its rate (default ${default})."`
	IPv6Prefix               positive      `name:"ipv6-prefix" env:"SIGNALD_IPV6_PREFIX" default:"48" placeholder:"BITS" help:"How much of an IPv6 address counts as one address (default ${default})."`
	Origin                   []string      `placeholder:"ORIGIN" help:"Web pages that may connect, such as https://game.example or https://*.example.com. Without it any may."`
	Name                     []string      `placeholder:"HOST" help:"Names by which players dial this server, if they use several, such as game.example or 203.0.113.7:8080."`
	TrustedProxy             []addresses   `placeholder:"CIDR" help:"Proxies whose --proxy-header is believed."`
	ProxyHeader              string        `default:"X-Forwarded-For" placeholder:"NAME" help:"The header in which they give the client's address, such as Fly-Client-IP (default ${default})."`
	ProxyHops                positive      `default:"1" placeholder:"N" help:"How many addresses they append to it, the client's first (default ${default})."`
}

// check has the server judge each flag alone, so that an error can name it.
func (f guardFlags) check() error {
	if f.HelloTimeout <= 0 || f.SilenceTimeout <= 0 {
		return fmt.Errorf("--hello-timeout and --silence-timeout must be above zero, not %v and %v", f.HelloTimeout, f.SilenceTimeout)
	}
	for flag, alone := range map[string]guardFlags{
		"--max-message-bytes":          {MaxMessageBytes: f.MaxMessageBytes},
		"--max-bytes-per-second":       {MaxBytesPerSecond: f.MaxBytesPerSecond},
		"--max-relay-bytes-per-second": {MaxRelayBytesPerSecond: f.MaxRelayBytesPerSecond},
		"--silence-timeout":            {SilenceTimeout: f.SilenceTimeout},
		"--ipv6-prefix":                {IPv6Prefix: f.IPv6Prefix},
		"--origin":                     {Origin: f.Origin},
		"--name":                       {Name: f.Name},
		"--proxy-header":               {ProxyHeader: f.ProxyHeader, TrustedProxy: f.TrustedProxy},
		"--proxy-hops":                 {ProxyHops: f.ProxyHops, TrustedProxy: f.TrustedProxy},
	} {
		if _, err := server.New(alone.options()); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	return nil
}

func (f guardFlags) options() server.Options {
	return server.Options{
		HelloTimeout: f.HelloTimeout, SilenceTimeout: f.SilenceTimeout, NoRelay: f.NoRelay, Origins: f.Origin, Names: f.Name,
		TrustedProxies: prefixes(f.TrustedProxy), ProxyHeader: f.ProxyHeader, ProxyHops: int(f.ProxyHops),
		Limits: server.Limits{
			Connections: int(f.MaxConnections), ConnectionsPerAddress: int(f.MaxConnectionsPerAddress),
			Rooms: int(f.MaxRooms), RoomsPerAddress: int(f.MaxRoomsPerAddress),
			Tickets: int(f.MaxTickets), TicketsPerAddress: int(f.MaxTicketsPerAddress),
			ConnectionsPerSubject: int(f.MaxConnectionsPerSubject), RoomsPerSubject: int(f.MaxRoomsPerSubject), TicketsPerSubject: int(f.MaxTicketsPerSubject),
			GuessesPerMinute: int(f.MaxGuessesPerMinute), IPv6Prefix: int(f.IPv6Prefix),
			MessageBytes: int(f.MaxMessageBytes), BytesPerSecond: int(f.MaxBytesPerSecond), RelayBytesPerSecond: int(f.MaxRelayBytesPerSecond),
		},
	}
}
