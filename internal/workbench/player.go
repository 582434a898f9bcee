package workbench

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// player is one machine of a bench.
type player[G any] struct {
	name      string
	endpoint  *cooptest.Endpoint
	clock     mortalClock
	timed     *timedRules[G]
	client    *coop.Client[G]
	screen    Screen
	recording tape.Memory

	input   string
	link    Link
	entered bool
	killed  bool

	// These are what its events have said.
	heard   bool
	lobby   coop.Lobby
	slot    rules.Slot
	lost    bool
	failure string
	desync  *coop.Desync
}

// isOnItsWay reports whether it may be about to get into the room.
func (p *player[G]) isOnItsWay() bool { return !p.heard && !p.killed && !p.link.Cut }

func (p *player[G]) setLink(l Link) {
	p.link = l
	delay := time.Duration(max(0, l.DelayMs)) * time.Millisecond
	p.endpoint.SetConditions(cooptest.Conditions{
		Delay: delay, Jitter: delay / 10, Loss: float64(min(max(0, l.LossPercent), 100)) / 100, Bandwidth: 1000 * max(0, l.Kbits),
	})
	p.endpoint.SetCut(l.Cut)
}

func (p *player[G]) kill() {
	p.killed = true
	p.endpoint.Kill()
}

func (p *player[G]) hear(e coop.Event) {
	p.heard = true
	switch e := e.(type) {
	case coop.Lobby:
		p.lobby = e
	case coop.Started:
		p.slot = e.Slot
	case coop.Reconnecting:
		p.lost = e.Lost
	case coop.Desynced:
		p.desync = e.Desync
	case coop.Failed:
		p.failure = e.Err.Error() // after a panic it has the stack
		if e.Desync != nil {
			p.failure, p.desync = e.Message, e.Desync
		}
	}
}

// mortalClock stops ticking a player that is killed.
type mortalClock struct {
	*cooptest.Ticker

	killed *bool
}

func (c mortalClock) Start(tick func()) (stop func()) {
	return c.Ticker.Start(func() {
		if !*c.killed {
			tick()
		}
	})
}

// timedRules add up the real time of their steps, the predicted ones too.
type timedRules[G any] struct {
	rules.CoopRules[G]

	steps int
	spent time.Duration
}

func (r *timedRules[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	began := time.Now()
	r.CoopRules.Step(g, in, out)
	r.steps++
	r.spent += time.Since(began)
}

// Pace keeps the game a [rules.Pacer], if it is one.
func (r *timedRules[G]) Pace(g *G) rules.Pace {
	if pacer, ok := r.CoopRules.(rules.Pacer[G]); ok {
		return pacer.Pace(g)
	}
	return 0
}
