package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/turn"
)

type turnFlags struct {
	Addr           string        `name:"turn-addr" placeholder:"HOST:PORT" help:"Serve STUN and TURN on this UDP address, such as :3478."`
	TCPAddr        string        `name:"turn-tcp-addr" placeholder:"HOST:PORT" help:"Also serve TURN on this TCP address, for networks that let no UDP out."`
	TLSAddr        string        `name:"turn-tls-addr" placeholder:"HOST:PORT" help:"Also serve TURN over TLS there, such as :443, with the server's certificate. Give the same as --addr to share its port."`
	PublicIP       netip.Addr    `name:"public-ip" placeholder:"IP" help:"The address at which players reach this machine. --turn-addr needs it, unless it names one."`
	Ports          portRange     `name:"turn-ports" default:"49152-65535" placeholder:"MIN-MAX" help:"The UDP ports to relay on (default ${default})."`
	Allow          []addresses   `name:"turn-allow" placeholder:"CIDR" help:"Private or loopback ranges to relay to, for a LAN or a test."`
	PerMember      positive      `name:"turn-max-per-member" default:"64" placeholder:"N" help:"Relay ports for one member (default ${default})."`
	PerAddress     positive      `name:"turn-max-per-address" default:"4000" placeholder:"N" help:"Relay ports for all members at one address (default ${default})."`
	BytesPerSecond positive      `name:"turn-max-bytes-per-second" default:"524288" placeholder:"N" help:"A relay port's rate each way (default ${default})."`
	DrainTimeout   time.Duration `name:"turn-drain-timeout" default:"0s" placeholder:"TIME" help:"How long to go on relaying for live links once the clients have their notice (default ${default})."`
	URLs           []string      `name:"turn-url" placeholder:"URL" help:"A TURN server elsewhere, such as turn:example.com:3478. With --turn-addr, what players are told in place of its address."`
	Secret         string        `name:"turn-secret" placeholder:"TEXT" help:"The secret that the TURN server elsewhere shares."`
	SecretFile     string        `name:"turn-secret-file" placeholder:"FILE" help:"Read that secret from this file."`

	outside server.TURN
}

func (f *turnFlags) check() error {
	secret, err := readSecret("--turn-secret", f.Secret, f.SecretFile)
	switch {
	case err != nil:
		return err
	case f.DrainTimeout < 0:
		return errors.New("--turn-drain-timeout cannot be negative")
	case f.Addr != "" && secret != nil:
		return errors.New("--turn-secret is for a server elsewhere, and --turn-addr needs none")
	case f.Addr != "":
		return f.checkEmbedded()
	case f.PublicIP.IsValid() || len(f.Allow) > 0:
		return errors.New("--public-ip and --turn-allow need --turn-addr")
	case (secret == nil) != (len(f.URLs) == 0):
		return errors.New("a TURN server elsewhere needs both --turn-url and --turn-secret")
	case secret != nil:
		if f.outside, err = turn.Outside(f.URLs, secret); err != nil {
			return fmt.Errorf("--turn-url: %w", err)
		}
	}
	return nil
}

func (f *turnFlags) checkEmbedded() error {
	if f.BytesPerSecond < 16<<10 {
		return fmt.Errorf("--turn-max-bytes-per-second must be at least %d, or no run would fit", 16<<10)
	}
	if _, err := turn.Outside(f.URLs, make([]byte, 32)); err != nil && len(f.URLs) > 0 {
		return fmt.Errorf("--turn-url: %w", err)
	}
	if err := checkAddr("--turn-addr", f.Addr); err != nil || f.PublicIP.IsValid() {
		return err
	}
	addr, err := netip.ParseAddrPort(f.Addr)
	f.PublicIP = addr.Addr()
	if err != nil || f.PublicIP.IsUnspecified() {
		return errors.New("--turn-addr needs --public-ip, the address at which players reach this machine")
	}
	return nil
}

// start returns what to lend members, if anything. The caller owes a stop.
func (f *turnFlags) start(l listeners, cert certificate, logger *slog.Logger) (lent server.TURN, stop func(), err error) {
	if f.Addr == "" {
		return f.outside, func() {}, nil
	}
	socket, err := net.ListenPacket("udp", f.Addr)
	if err != nil {
		return nil, nil, err
	}
	urls, err := f.urls(socket.LocalAddr(), l, cert)
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	relay, err := turn.New(socket.(*net.UDPConn), turn.Options{
		PublicIP: f.PublicIP, URLs: urls, MinPort: f.Ports.first, MaxPort: f.Ports.last, Allow: prefixes(f.Allow),
		PerMember: int(f.PerMember), PerAddress: int(f.PerAddress), BytesPerSecond: int(f.BytesPerSecond),
	})
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	logger.Info("serving STUN and TURN", "addr", socket.LocalAddr().String(), "public", f.PublicIP)
	return relay, func() {
		grace, cancel := context.WithTimeout(context.Background(), f.DrainTimeout)
		defer cancel()
		relay.Shutdown(grace)
	}, nil
}
