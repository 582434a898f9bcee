package cooptest

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// Player is a client at a table, which calls its Update on each frame.
type Player[G any] struct {
	*coop.Client[G]
	// Endpoint is its place on the table's network.
	Endpoint *Endpoint
	// Index is its place among the table's players, and its slot in a run that all of
	// them start. Debug has the slot of one who joins late.
	Index int

	// Held is given as the held input on each frame.
	Held any
	// CouchHeld is that of the further local players, from the second on.
	CouchHeld []any
	// Hidden stops its frames while its client ticks on, as a hidden tab does.
	Hidden bool
	// Frozen stops its frames and its ticks, as a suspended process has them.
	Frozen bool

	// Events holds every event so far. A test may empty it.
	Events []coop.Event

	rules   rules.CoopRules[G]
	clock   playerClock
	presses []uint32
	token   coop.Token
	killed  bool
	lobby   coop.Lobby
	failed  coop.Failed
	// unnoticed says that the test has not asked about the last failure.
	unnoticed bool
	// reader is keep, bound once, where a loop over the events would allocate on each frame.
	reader func(coop.Event) bool
}

// Press presses buttons on the next frame. Each call is a press of its own.
func (p *Player[G]) Press(buttons uint32) { p.presses = append(p.presses, buttons) }

// Spend makes the player's processor busy for a simulated time, in which it
// misses its ticks and its next frame waits. A game's Step can call it to stand
// for a slow machine.
func (p *Player[G]) Spend(d time.Duration) { p.clock.busyUntil = p.clock.Now() + d }

// Kill stops the player for good, with no goodbye. Add another with its Token to
// restart it.
func (p *Player[G]) Kill() {
	p.Frozen, p.killed = true, true
	p.Endpoint.Kill()
}

// Token returns that of the last Seated event.
func (p *Player[G]) Token() coop.Token { return p.token }

// Lobby returns the last Lobby event.
func (p *Player[G]) Lobby() coop.Lobby { return p.lobby }

// Failed returns the last Failed event, whose Reason is empty if there was
// none. The table then takes that failure as expected.
func (p *Player[G]) Failed() coop.Failed {
	p.unnoticed = false
	return p.failed
}

// State returns a copy of the confirmed state, or nil before a run.
func (p *Player[G]) State() *G { return p.Debug().State }

// takeFrame reports whether the player has a frame on this tick. One that falls due
// while it is busy comes late, so that even the slowest gives input and reads events.
func (p *Player[G]) takeFrame() bool {
	c := &p.clock
	if c.load.starved() {
		runs := !c.busy() && c.load.takeTurn(c.Ticker.Now())
		return runs && !p.Frozen && !p.Hidden
	}
	due := c.frameWaits || c.Ticker.Now()%FrameInterval == 0
	if p.Frozen || p.Hidden {
		due = false
	}
	c.frameWaits = due && c.busy()
	return due && !c.frameWaits
}

func (p *Player[G]) frame() {
	for i, held := range p.CouchHeld {
		p.Local(rules.LocalIndex(i + 1)).Control(coop.Controls{Held: held})
	}
	for _, buttons := range p.presses {
		p.Update(coop.Controls{Held: p.Held, Pressed: buttons})
	}
	p.presses = p.presses[:0]
	p.Update(coop.Controls{Held: p.Held})(p.reader)
}

func (p *Player[G]) keep(e coop.Event) bool {
	p.Events = append(p.Events, e)
	switch e := e.(type) {
	case coop.Seated:
		p.token = e.Token
	case coop.Lobby:
		p.lobby = e
	case coop.Failed:
		p.failed, p.unnoticed = e, true
	}
	return true
}

// readLastEvents gives a hidden player the frame that shows how its seat ended.
func (p *Player[G]) readLastEvents() {
	if p.Hidden && !p.Frozen {
		p.frame()
	}
}

func (p *Player[G]) done() bool {
	phase := p.Phase()
	return p.killed || phase == coop.PhaseEnded || phase == coop.PhaseIdle
}

func (p *Player[G]) spec() rules.Spec {
	spec, _ := p.rules.Spec().Resolve() // NewClient has accepted it
	return spec
}

func (p *Player[G]) standing() string {
	switch phase := p.Phase(); {
	case p.killed:
		return "killed"
	case p.Frozen:
		return "frozen"
	case phase == coop.PhaseIdle && p.failed.Reason != "":
		return fmt.Sprintf("failed with %s: %s", p.failed.Reason, p.failed.Message)
	case phase == coop.PhaseLobby:
		return "in the lobby, until Start"
	case phase != coop.PhaseRunning:
		return string(phase)
	}
	now := p.Debug()
	if now.State != nil && now.Slot != rules.NoSlot && p.rules.Choosing(now.State, now.Slot) {
		return fmt.Sprintf("on step %d, and the game awaits its answer", now.Step)
	}
	return fmt.Sprintf("on step %d", now.Step)
}

func (p *Player[G]) linked() (n int) {
	for _, player := range p.lobby.Players {
		if player.Linked {
			n++
		}
	}
	return n
}

// playerClock is the table's ticker, silent while its player is frozen, busy or starved.
type playerClock struct {
	*Ticker
	frozen    *bool
	busyUntil time.Duration
	// frameWaits says that a late frame takes the place of the next tick.
	frameWaits bool
	load       load
}

func (c *playerClock) Now() time.Duration { return max(c.Ticker.Now(), c.busyUntil) }

func (c *playerClock) busy() bool { return c.busyUntil > c.Ticker.Now() }

func (c *playerClock) stopped() bool {
	if c.load.starved() {
		return *c.frozen || c.busy() || !c.load.tickDue(c.Ticker.Now())
	}
	return *c.frozen || c.busy() || c.frameWaits
}

func (c *playerClock) Start(tick func()) (stop func()) {
	return c.Ticker.Start(func() {
		if !c.stopped() {
			tick()
		}
	})
}
