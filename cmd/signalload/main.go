//go:build !js

// Signalload puts a signalling server of your own under load, and measures what
// that costs it. docs/reference/performance.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/cmd/signalload/internal/load"
	"github.com/coopkit/coopkit/internal/cli"
)

func main() {
	cli.Main("signalload", "Puts a signalling server under load, and measures what that costs it.", &struct {
		Offers offersCommand `cmd:"" help:"Count the offers of 1 KiB relayed for each CPU-second, and measure an offer's latency and NATS traffic."`
		Rooms  roomsCommand  `cmd:"" help:"Measure the CPU, latency and NATS traffic of opening and closing a room of four."`
		Idle   idleCommand   `cmd:"" help:"Measure the memory of an idle connection, on a fresh server."`
		Churn  churnCommand  `cmd:"" help:"Open and close rooms for a long time, and check that nothing is lost."`
		Endure endureCommand `cmd:"" help:"Keep rooms busy while you cause faults, and report losses and recovery times."`
	}{})
}

type offersCommand struct {
	targetFlags `embed:""`

	Offers   uint32 `default:"300000" placeholder:"N" help:"Offers to relay (default ${default})."`
	InFlight uint16 `default:"64" placeholder:"N" help:"Offers under way at once (default ${default}). With 1, latency has no queueing in it."`
}

func (c *offersCommand) Validate() error {
	if c.Offers == 0 || c.InFlight == 0 {
		return errors.New("--offers and --in-flight must be above zero")
	}
	return c.check()
}

func (c *offersCommand) Run(ctx context.Context, env cli.Env) error {
	cost, err := c.target(ctx).Offers(ctx, c.Connections, int(c.Offers), int(c.InFlight))
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "%d offers, none lost", cost.Offers)
	if cpu := cost.Used.Total().CPU; cpu != 0 {
		fmt.Fprintf(env.Stdout, ", in %v of CPU: %.0f a CPU-second", cpu, float64(cost.Offers)/cpu.Seconds())
	}
	fmt.Fprintf(env.Stdout, "\nlatency, %d at a time: %s\n", c.InFlight, spread(cost.Latency, time.Microsecond))
	c.printCost(env.Stdout, cost.Used, cost.Offers, "an offer")
	return nil
}

type roomsCommand struct {
	nodeFlags  `embed:""`
	meterFlags `embed:""`

	Rooms    uint32 `default:"5000" placeholder:"N" help:"Rooms to open and close (default ${default})."`
	InFlight uint16 `default:"16" placeholder:"N" help:"Rooms under way at once (default ${default}). With 1, latency has no queueing in it."`
}

func (c *roomsCommand) Validate() error {
	if c.Rooms == 0 || c.InFlight == 0 {
		return errors.New("--rooms and --in-flight must be above zero")
	}
	return errors.Join(c.nodeFlags.check(), c.meterFlags.check())
}

func (c *roomsCommand) Run(ctx context.Context, env cli.Env) error {
	target := &load.Target{URLs: c.Signal, Sources: c.From, Meter: c.meter(ctx)}
	cost, err := target.Rooms(ctx, int(c.Rooms), int(c.InFlight))
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "%d rooms of four opened and closed, %d at a time\n", c.Rooms, c.InFlight)
	fmt.Fprintf(env.Stdout, "Create to Welcome: %s\nJoin to Welcome: %s\n", spread(cost.Create, time.Microsecond), spread(cost.Join, time.Microsecond))
	c.printCost(env.Stdout, cost.Used, int(c.Rooms), "a room")
	return nil
}

type idleCommand struct {
	targetFlags `embed:""`

	Wait time.Duration `default:"35s" placeholder:"TIME" help:"How long the connections idle (default ${default}: three pings)."`
}

func (c *idleCommand) Validate() error {
	if len(c.PID) == 0 {
		return errors.New("--pid is needed, to read the server's memory")
	}
	return c.check()
}

func (c *idleCommand) Run(ctx context.Context, env cli.Env) error {
	grown, err := c.target(ctx).Idle(ctx, c.Connections, c.Wait)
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
	return c.check()
}

func (c *churnCommand) Run(ctx context.Context, env cli.Env) error {
	return c.target(ctx).Churn(ctx, c.Connections, c.Length, c.Lifetime, func(p load.Progress) {
		fmt.Fprintf(env.Stdout, "%v: %d rooms opened, %d offers, %d lost", p.Elapsed.Round(time.Second), p.Rooms, p.Offers, p.Lost)
		if len(c.PID) > 0 {
			fmt.Fprintf(env.Stdout, "; %.1f MiB resident, %v of CPU", mebi(p.Resident), p.CPU)
		}
		fmt.Fprintln(env.Stdout)
	})
}

func mebi(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func spread(s load.Spread, unit time.Duration) string {
	return fmt.Sprintf("median %v, p99 %v, worst %v", s.Median.Round(unit), s.P99.Round(unit), s.Worst.Round(unit))
}
