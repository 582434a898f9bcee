//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/cmd/signalload/internal/load"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
)

// mostListed is how many lost rooms, and how many doubled terms, get a line each.
const mostListed = 20

type endureCommand struct {
	nodeFlags  `embed:""`
	load.Trial `embed:""`
}

func (*endureCommand) Help() string {
	return `Once the first line is out, kill, pause or restart nodes or NATS. Members reconnect to the next node as players in a run on direct links do. Half the rooms are classic. In the others, which are resilient, hosts keep leaving and newcomers join by code. A newcomer that is turned away tries again.

A room is whole when all four are in under its code and one host, and each guest has had a fresh offer answered. It is lost if a member gets a final cause, or if it is not whole by the end.

A room's outage begins with a lost connection or a refusal, or when an offer was due that a second later has no answer. It ends when the room is whole. Outages less than 2 s apart are one disturbance.

The exit status is 1 if a room was lost, or if rosters showed two hosts for a term.`
}

func (c *endureCommand) Validate() error {
	if min(c.Length, c.Settle, c.Lifetime, c.Reign, c.OfferGap, c.ReportEvery) <= 0 {
		return errors.New("--length, --settle, --lifetime, --reign, --offer-gap and --report-every must be above zero")
	}
	return c.check()
}

func (c *endureCommand) Run(ctx context.Context, env cli.Env) error {
	target := &load.Target{URLs: c.Signal, Sources: c.From}
	outcome, err := target.Endure(ctx, c.Trial, func(o load.Outcome) {
		fmt.Fprintf(env.Stdout, "%s: %s; %d rooms in trouble, %d lost, %d terms with two hosts\n", moment(o, time.Now()), work(o), o.Troubled, len(o.Losses), len(o.DoubledTerms))
	})
	if err != nil {
		return err
	}
	for i, d := range outcome.Disturbances {
		fmt.Fprintf(env.Stdout, "\ndisturbance %d, from %s: ", i+1, moment(outcome, d.Began))
		printDisturbance(env.Stdout, d)
	}
	printVerdict(env.Stdout, outcome)
	if len(outcome.Losses) > 0 || len(outcome.DoubledTerms) > 0 {
		return cli.ErrReported
	}
	return nil
}

// moment gives the clock's time too, to set beside the servers' logs.
func moment(o load.Outcome, at time.Time) string {
	return fmt.Sprintf("%s (%.1fs)", at.Format(time.TimeOnly), at.Sub(o.Began).Seconds())
}

func work(o load.Outcome) string {
	return fmt.Sprintf("%d rooms opened, %d offers answered, %d successors named", o.Rooms, o.Exchanges, o.Terms)
}

func printDisturbance(w io.Writer, d load.Disturbance) {
	fmt.Fprintf(w, "%d members in %d rooms over %.1fs, %d rooms lost\n", d.Members, d.Rooms, d.Ended.Sub(d.Began).Seconds(), d.Lost)
	row := func(name string, s load.Spread) {
		if s.Count > 0 {
			fmt.Fprintf(w, "  %-22s %s (%d outages)\n", name, spread(s, 10*time.Millisecond), s.Count)
		}
	}
	row("recovery:", d.Recovery)
	row("  under the same host:", d.SameHost)
	row("  under a new host:", d.NewHost)
	row("all members in:", d.Seated)
	if len(d.Causes) > 0 {
		fmt.Fprintf(w, "  causes: %s\n", counts(d.Causes))
	}
}

func printVerdict(w io.Writer, o load.Outcome) {
	fmt.Fprintf(w, "\n%s, %d disturbances\nrooms lost: %d", work(o), len(o.Disturbances), len(o.Losses))
	causes := map[signal.Cause]int{}
	for _, loss := range o.Losses {
		causes[loss.Cause]++
	}
	if len(causes) > 0 {
		fmt.Fprintf(w, " (%s)", counts(causes))
	}
	fmt.Fprintln(w)
	for _, loss := range o.Losses[:min(len(o.Losses), mostListed)] {
		why := strings.TrimSuffix(string(loss.Cause)+": "+loss.Text, ": ")
		fmt.Fprintf(w, "  %s: %s room %s: %s\n", moment(o, loss.At), loss.Netcode, loss.Code, cli.Printable(why))
	}
	fmt.Fprintf(w, "terms with two hosts: %d\n", len(o.DoubledTerms))
	for _, d := range o.DoubledTerms[:min(len(o.DoubledTerms), mostListed)] {
		fmt.Fprintf(w, "  %s: room %s, term %d: members %d and %d\n", moment(o, d.At), d.Code, d.Term, d.Hosts[0], d.Hosts[1])
	}
}

func counts(causes map[signal.Cause]int) string {
	var parts []string
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		parts = append(parts, fmt.Sprintf("%s ×%d", cli.Printable(string(cause)), causes[cause]))
	}
	return strings.Join(parts, ", ")
}
