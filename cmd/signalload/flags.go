//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"slices"

	"github.com/coopkit/coopkit/cmd/signalload/internal/load"
)

type nodeFlags struct {
	Signal []string     `default:"ws://127.0.0.1:8080" placeholder:"ws://HOST:PORT" help:"The server (default ${default}), or a cluster's nodes. A room's members take them in turn, and skip one that refuses the connection."`
	From   netip.Prefix `placeholder:"CIDR" help:"Local addresses to connect from in turn, such as 127.0.1.0/24, to stay within the limits for each address."`
}

func (f nodeFlags) check() error {
	if len(f.Signal) == 0 {
		return errors.New("--signal needs a URL")
	}
	for _, node := range f.Signal {
		if !isURL(node, "ws", "wss", "http", "https") {
			return fmt.Errorf("--signal takes URLs such as ws://HOST:PORT, not %q", node)
		}
	}
	return nil
}

func isURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && slices.Contains(schemes, u.Scheme)
}

type meterFlags struct {
	PID         []int  `name:"pid" placeholder:"N" help:"The server's processes, NATS among them, if they are on this Linux machine. Without them CPU and memory are not measured."`
	NATSMonitor string `name:"nats-monitor" placeholder:"http://HOST:PORT" help:"The monitoring port of the NATS server (its -m), for offers and rooms to count all its messages and bytes meanwhile."`
}

func (f meterFlags) check() error {
	if len(slices.Compact(slices.Sorted(slices.Values(f.PID)))) < len(f.PID) {
		return errors.New("--pid names a process twice")
	}
	if f.NATSMonitor != "" && !isURL(f.NATSMonitor, "http", "https") {
		return fmt.Errorf("--nats-monitor takes a URL such as http://HOST:PORT, not %q", f.NATSMonitor)
	}
	return nil
}

func (f meterFlags) meter(ctx context.Context) func() (load.Reading, error) {
	return func() (reading load.Reading, err error) {
		for _, pid := range f.PID {
			usage, err := load.ReadUsage(pid)
			if err != nil {
				return reading, err
			}
			reading.Processes = append(reading.Processes, usage)
		}
		if f.NATSMonitor != "" {
			reading.NATS, err = load.ReadTraffic(ctx, f.NATSMonitor)
		}
		return reading, err
	}
}

// printCost prints what each of n things took, as far as it was metered.
func (f meterFlags) printCost(w io.Writer, used load.Reading, n int, thing string) {
	each := func(total int64) float64 { return float64(total) / float64(n) }
	if len(f.PID) > 0 {
		fmt.Fprintf(w, "CPU %s: %.1f µs in all\n", thing, each(used.Total().CPU.Microseconds()))
	}
	if len(f.PID) > 1 {
		for i, process := range used.Processes {
			fmt.Fprintf(w, "  process %d: %.1f µs, of %v\n", f.PID[i], each(process.CPU.Microseconds()), process.CPU)
		}
	}
	if t := used.NATS; f.NATSMonitor != "" {
		fmt.Fprintf(w, "NATS %s: %.2f messages in, %.2f out; %.0f bytes in, %.0f out\n", thing, each(t.InMessages), each(t.OutMessages), each(t.InBytes), each(t.OutBytes))
	}
}

// targetFlags are those of the commands that hold connections to either kind of server.
type targetFlags struct {
	nodeFlags  `embed:""`
	meterFlags `embed:""`

	PeerJS      bool `name:"peerjs" help:"The server is a PeerJS server."`
	Connections int  `default:"1000" placeholder:"N" help:"Connections, in rooms of four (default ${default})."`
}

func (f targetFlags) check() error {
	if f.PeerJS && len(f.Signal) > 1 {
		return errors.New("--peerjs takes one --signal")
	}
	return errors.Join(f.nodeFlags.check(), f.meterFlags.check())
}

func (f targetFlags) target(ctx context.Context) *load.Target {
	return &load.Target{URLs: f.Signal, PeerJS: f.PeerJS, Sources: f.From, Meter: f.meter(ctx)}
}
