// Package bench measures the netcode: the demo's bots play over real WebRTC on
// loopback, while their packets are delayed and dropped as on a bad link.
// docs/reference/performance.md has the method and the figures.
package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/rules"
)

// Preset names the netcode of a run.
type Preset string

// The presets.
const (
	Classic   Preset = "classic"
	Resilient Preset = "resilient"
)

// Config describes one run.
type Config struct {
	// Server is a signalling server on this machine. Its traffic is left alone.
	Server string
	Link   Link
	Preset Preset
	// Players includes the host, and is at least 2.
	Players int
	// Length is about how long to measure for, after the warm-up.
	Length time.Duration
	// Seed decides the series of delays and losses. Which packet meets which
	// depends on timing.
	Seed uint64
}

// steps is the number to measure.
func (c Config) steps() rules.Step { return max(1, rules.Step(c.Length.Seconds()*demo.StepRate)) }

// Run plays one run, which fails unless all players end on the same hash.
func Run(ctx context.Context, c Config) (Result, error) {
	down, up := newWire(c.Link, c.Seed, 0), newWire(c.Link, c.Seed, 1)
	defer down.drain()
	defer up.drain()
	hostRooms, hostErr := rtc.New(rtc.Options{Server: c.Server, LoopbackOnly: true, Carry: down.carry})
	guestRooms, guestErr := rtc.New(rtc.Options{Server: c.Server, LoopbackOnly: true, Carry: up.carry})
	if err := errors.Join(hostErr, guestErr); err != nil {
		return Result{}, err
	}

	var first, last traffic
	var failure error
	ends, err := bot.Party(ctx, bot.Config{
		Rooms: hostRooms,
		Game:  demo.Rules{Classic: c.Preset == Classic}, Players: c.Players, Settings: demo.Settings{Steps: bot.WarmUp + c.steps()},
		Say: func(l bot.Line) {
			switch e := l.About.(type) {
			case coop.Hashed:
				last = traffic{time.Now(), down.sent.Load(), up.sent.Load()}
				if e.Step <= bot.WarmUp {
					first = last
				}
			case coop.Failed:
				failure = errors.New(l.Text)
			}
		},
	}, guestRooms)
	if errors.Is(err, bot.ErrFailed) {
		err = failure
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s on the %s link: %w", c.Preset, c.Link.Name, err)
	}
	return summarize(c, ends, first, last), nil
}
