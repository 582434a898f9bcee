//go:build !js

// Signalload puts a signalling server of your own under load, and measures what
// that costs it. docs/performance.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/load"
)

func main() {
	cli.Main("signalload", "Puts a signalling server under load, and measures what that costs it.", &struct {
		Offers offersCommand `cmd:"" help:"Count the offers of 1 KiB relayed for each CPU-second."`
		Idle   idleCommand   `cmd:"" help:"Measure the memory of an idle connection, on a fresh server."`
		Churn  churnCommand  `cmd:"" help:"Open and close rooms for a long time, and check that nothing is lost."`
	}{})
}

type targetFlags struct {
	Signal      string       `default:"ws://127.0.0.1:8080" placeholder:"ws://HOST:PORT" help:"The server (default ${default})."`
	PeerJS      bool         `name:"peerjs" help:"The server is a PeerJS server."`
	PID         int          `name:"pid" placeholder:"N" help:"The server's process, if it is on this Linux machine. Without it CPU and memory are not measured."`
	From        netip.Prefix `placeholder:"CIDR" help:"Local addresses to connect from in turn, such as 127.0.1.0/24, to stay within the limits for each address."`
	Connections int          `default:"1000" placeholder:"N" help:"Connections, in rooms of four (default ${default})."`
}

func (f targetFlags) target() *load.Target {
	return &load.Target{URL: f.Signal, PeerJS: f.PeerJS, Sources: f.From, Meter: func() (load.Usage, error) {
		if f.PID == 0 {
			return load.Usage{}, nil
		}
		return load.ReadUsage(f.PID)
	}}
}

type offersCommand struct {
	targetFlags `embed:""`

	Offers   uint32 `default:"300000" placeholder:"N" help:"Offers to relay (default ${default})."`
	InFlight uint16 `default:"64" placeholder:"N" help:"Offers under way at once (default ${default})."`
}

func (c *offersCommand) Validate() error {
	if c.Offers == 0 || c.InFlight == 0 {
		return errors.New("--offers and --in-flight must be above zero")
	}
	return nil
}

func (c *offersCommand) Run(ctx context.Context, env cli.Env) error {
	relayed, cpu, err := c.target().Offers(ctx, c.Connections, int(c.Offers), int(c.InFlight))
	switch {
	case err != nil:
	case cpu == 0:
		fmt.Fprintf(env.Stdout, "%d offers, none lost\n", relayed)
	default:
		fmt.Fprintf(env.Stdout, "%d offers, none lost, in %v of CPU: %.0f a CPU-second\n", relayed, cpu, float64(relayed)/cpu.Seconds())
	}
	return err
}

type idleCommand struct {
	targetFlags `embed:""`

	Wait time.Duration `default:"35s" placeholder:"TIME" help:"How long the connections idle (default ${default}: three pings)."`
}

func (c *idleCommand) Validate() error {
	if c.PID == 0 {
		return errors.New("--pid is needed, to read the server's memory")
	}
	return nil
}

func (c *idleCommand) Run(ctx context.Context, env cli.Env) error {
	grown, err := c.target().Idle(ctx, c.Connections, c.Wait)
	if err == nil {
		fmt.Fprintf(env.Stdout, "%d connections took %.1f MiB: %.1f KiB each\n", c.Connections, mebi(grown), float64(grown)/1024/float64(c.Connections))
	}
	return err
}

type churnCommand struct {
	targetFlags `embed:""`

	Length   time.Duration `default:"10m" placeholder:"TIME" help:"How long to go on (default ${default})."`
	Lifetime time.Duration `default:"1m" placeholder:"TIME" help:"How long a room lasts (default ${default})."`
}

func (c *churnCommand) Validate() error {
	if c.Length <= 0 || c.Lifetime < time.Second {
		return errors.New("--length must be above zero, and --lifetime 1s or more")
	}
	return nil
}

func (c *churnCommand) Run(ctx context.Context, env cli.Env) error {
	return c.target().Churn(ctx, c.Connections, c.Length, c.Lifetime, func(p load.Progress) {
		fmt.Fprintf(env.Stdout, "%v: %d rooms opened, %d offers, %d lost", p.Elapsed.Round(time.Second), p.Rooms, p.Offers, p.Lost)
		if c.PID != 0 {
			fmt.Fprintf(env.Stdout, "; %.1f MiB resident, %v of CPU", mebi(p.Resident), p.CPU)
		}
		fmt.Fprintln(env.Stdout)
	})
}

func mebi(bytes int64) float64 { return float64(bytes) / (1 << 20) }
