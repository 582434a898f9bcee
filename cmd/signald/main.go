// Signald is coopkit's signalling server. It holds rooms and helps their
// members link to each other. docs/operating.md is its manual.
package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
)

const name = "signald"

var serverDescription = "The signalling server: it holds rooms and helps their members link to each other.\n\n" +
	"The operator's commands each have a --help of their own: " + strings.Join(operatorCommandNames, ", ") + "."

// variables lets SIGNALD_ROOM_SIZE stand for --room-size, and so for every flag.
var variables = kong.DefaultEnvars("SIGNALD")

func main() {
	description, grammar := grammarFor(os.Args[1:])
	cli.Main(name, description, grammar, variables)
}

type command struct {
	Addr         string        `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve HTTP and WebSocket (default ${default}). Port 0 takes a free one."`
	RoomSize     int           `default:"16" placeholder:"N" help:"Members a room, whatever the game's own limit (default and most ${default})."`
	MetricsAddr  string        `placeholder:"HOST:PORT" help:"Serve Prometheus metrics there, at /metrics."`
	LogLevel     slog.Level    `default:"info" placeholder:"LEVEL" help:"The least level to log: debug, info, warn or error (default ${default})."`
	LogFormat    string        `default:"text" enum:"text,json" placeholder:"FORMAT" help:"How to write logs: text or json (default ${default})."`
	DrainDelay   time.Duration `default:"0s" placeholder:"TIME" help:"How long after SIGTERM to go on serving while not ready, for a load balancer to notice (default ${default})."`
	DrainTimeout time.Duration `default:"5s" placeholder:"TIME" help:"How long clients then have to take their notice and hang up (default ${default})."`
	StateDir     string        `placeholder:"DIR" help:"Keep what must outlive a restart there: certificates, bans, and a secret if none is given. With --domain the default is signald in the user's configuration folder."`

	Signing secretFlags `embed:""`
	ACME    domainFlags `embed:""`
	TLS     tlsFlags    `embed:""`
	Guards  guardFlags  `embed:"" group:"Guards:"`
	Auth    authFlags   `embed:"" group:"Sign-in:"`
	Admin   adminFlags  `embed:"" group:"The operator's API:"`
	TURN    turnFlags   `embed:"" group:"STUN and TURN:"`
	NATS    natsFlags   `embed:"" group:"Cluster:"`

	Profiles profileFlags `embed:"" group:"Profiles:"`

	secret []byte // read once, since its file may be a pipe
}

// Validate finds wrong usage.
func (c *command) Validate() error {
	if c.RoomSize < 1 || c.RoomSize > signal.MaxMembers {
		return fmt.Errorf("--room-size must be from 1 to %d, not %d", signal.MaxMembers, c.RoomSize)
	}
	if c.DrainDelay < 0 || c.DrainTimeout <= 0 {
		return errors.New("--drain-delay cannot be negative, and --drain-timeout must be above zero")
	}
	var err error
	c.secret, err = c.Signing.read()
	if err == nil {
		err = c.NATS.check(c.secret)
	}
	err = errors.Join(err, c.Profiles.check(c.NATS))
	if c.MetricsAddr != "" {
		err = errors.Join(err, checkAddr("--metrics-addr", c.MetricsAddr))
	}
	err = errors.Join(err, c.ACME.check(c.TLS), c.defaultStateDir(), c.checkTURNOverTCP(), c.Auth.check(), c.checkAdmin())
	return errors.Join(err, checkAddr("--addr", c.Addr), c.TLS.check(), c.Guards.check(), c.TURN.check())
}

func checkAddr(flag, addr string) error {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return fmt.Errorf("%s must be HOST:PORT, such as 127.0.0.1:8080 or :8080, not %q", flag, addr)
	}
	return nil
}

func (c *command) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
