package coop

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/hook"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Client is one player of a game whose state is G. With no seat it holds no goroutine or socket,
// except for a [Client.Browse] under way, so [Client.Leave] is all that it needs in the end.
type Client[G any] struct {
	client
	rules rules.CoopRules[G]
}

// client is all of a [Client] that does not depend on the game's state, so that it is
// compiled once, and not in each package that names a game.
type client struct {
	spec    rules.Spec
	picks   func(*content.Set) []string
	games   sim.Factory
	options Options

	mail  mailbox
	saver saver
	// events is what Update returns, made once so that a frame allocates nothing.
	events iter.Seq[Event]

	flowHook

	// turn is held by a tick or a view, so the state stands still while drawn.
	turn sync.Mutex
	// teardowns counts the matches that wait for turn to be torn down, and teardownErr
	// is the last panic in one, or the error of a replay or a save, on its way to lastErr.
	teardowns   atomic.Int32
	teardownErr atomic.Pointer[error]

	// core guards the rest. It is taken after turn, and is free during a view.
	core sync.Mutex
	seat *seat
	// starvation starts afresh with each seat, as the ticker does.
	starvation clock.Starvation
	// viewed says that the previous state is worth keeping.
	viewed  bool
	lastErr error
}

// flowHook is how package flow reaches a client.
type flowHook = hook.Point[*services]

// NewClient returns a client with no seat. It refuses a game whose spec is
// wrong, whose inputs cannot fit a packet, or whose state cannot be saved.
func NewClient[G any](r rules.CoopRules[G], options Options) (c *Client[G], err error) {
	if r == nil {
		return nil, errors.New("coop: the rules are nil")
	}
	defer func() {
		if value := recover(); value != nil {
			c, err = nil, fmt.Errorf("coop: %w", panicked(value).Err)
		}
	}()
	spec, err := r.Spec().Resolve()
	if err != nil {
		return nil, err
	}
	if err := lockstep.CheckSpec(spec); err != nil {
		return nil, err
	}
	state := r.State()
	if _, err := state.Resolve(nil); err != nil {
		return nil, err
	}
	if options.Ticker == nil {
		options.Ticker = newSystemTicker(options.Worker)
	}
	if options.Random == nil {
		options.Random = systemRandom{}
	}
	options.Fetch = options.Fetch.withDefaults()
	c = &Client[G]{client{spec: spec, picks: r.Picks, games: sim.FactoryOf(r, spec, state), options: options}, r}
	c.mail.phase, c.events = PhaseIdle, c.unread
	hook.Offer(c, &services{commands: c, client: &c.client})
	return c, nil
}

// Update gives the player's controls, ticks, and returns the events so far.
// Call it once a frame. Events that the loop does not reach wait for the next.
func (c *Client[G]) Update(controls Controls) iter.Seq[Event] {
	c.setControls(0, controls)
	c.deliver()
	if c.turn.TryLock() { // otherwise a tick is under way, or this is a view
		defer c.unlockTurn()
		c.tickInTurn(false)
		if c.options.PredictEvent != nil && c.Phase() == PhaseRunning {
			c.frame() // so that this frame has the events of its own input
		}
	}
	return c.events
}

func (c *client) unread(yield func(Event) bool) {
	for e := c.mail.pop(); e != nil && yield(e); {
		e = c.mail.pop()
	}
}

// Listen yields the same events as [Client.Update], as they come and from seat
// to seat, until ctx ends. Each event goes to one reader.
func (c *Client[G]) Listen(ctx context.Context) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for ctx.Err() == nil {
			e, arrived := c.mail.popOrWait()
			if e != nil {
				if !yield(e) {
					return
				}
				continue
			}
			select {
			case <-arrived:
			case <-ctx.Done():
			}
		}
	}
}

// Phase says how far the seat has come. It may be ahead of the events read, but
// it is PhaseEnded or PhaseIdle only once none is left, so a loop can stop on it.
func (c *Client[G]) Phase() Phase {
	c.mail.Lock()
	defer c.mail.Unlock()
	switch unread := c.mail.events.len() > 0; {
	case unread && c.mail.phase == PhaseEnded:
		return PhaseComparing
	case unread && c.mail.phase == PhaseIdle:
		return PhaseFailing
	}
	return c.mail.phase
}

func (c *client) tick() {
	defer c.tickFlow()
	c.turn.Lock()
	defer c.unlockTurn()
	c.tickInTurn(true)
}

func (c *client) tickFlow() {
	if flow := hook.FollowerOf(&c.flowHook); flow != nil {
		flow.Tick()
	}
}

func (c *client) unlockTurn() {
	c.turn.Unlock()
	c.finishTeardowns()
}

func (c *client) tickInTurn(byTicker bool) {
	c.lockCore()
	defer c.unlockCore()
	if c.seat == nil {
		return
	}
	c.takeTeardownErr()
	now := c.options.Ticker.Now()
	c.starvation.Note(now, byTicker)
	if party := c.seat.party; party != nil {
		party.tick(now)
	}
	c.seat.tick(now)
	if ticker, ok := c.options.Ticker.(interface{ rest(bool) }); ok {
		ticker.rest(c.seat.member.AtRest())
	}
}

func (c *client) takeTeardownErr() {
	if err := c.teardownErr.Swap(nil); err != nil {
		c.lastErr = *err
	}
}

// replaceSeat returns a channel that is closed once every seat so far is released.
func (c *client) replaceSeat(next *seat, keep bool) <-chan struct{} {
	closed := c.mail.replace(next, keep)
	c.deliver()
	return closed
}

// lockCore takes the seat as the app's calls so far have left it.
func (c *client) lockCore() {
	c.core.Lock()
	if c.mail.hasMail() {
		c.openMail()
	}
}

func (c *client) unlockCore() {
	c.core.Unlock()
	c.deliver()
}

// deliver acts on the app's calls now if the core is free. If it is not, its
// holder does on unlocking, so that no call needs a further tick.
func (c *client) deliver() {
	for c.mail.hasMail() && c.core.TryLock() {
		c.openMail()
		c.core.Unlock()
	}
	c.finishTeardowns()
}

// openMail only ever reads the state, since a view may be open.
func (c *client) openMail() {
	saves, change, orders := c.mail.take()
	for _, to := range saves {
		c.save(c.seat, saveJob{to: to}, false)
	}
	if change != nil {
		c.changeSeat(change.next, change.keep)
	}
	if c.seat != nil && len(orders) > 0 {
		for _, order := range orders {
			c.seat.obey(order)
		}
		c.seat.publish()
	}
}

// changeSeat releases the present seat, and starts the next if there is one.
func (c *client) changeSeat(next *seat, keep bool) {
	if old := c.seat; old != nil {
		if next != nil && next.entry.token.Code != "" {
			keep = keep && next.takesOver(old)
		}
		old.release(!keep)
		if old.party != nil {
			old.party.release(!keep)
		}
		old.stopTicking()
	}
	c.seat = next
	if next != nil {
		next.clock.Wall = c.options.Ticker.Now()
		next.stopTicking = c.startTicking()
		c.starvation = clock.Starvation{}
	}
	c.mail.endClosing()
}

func (c *client) startTicking() (stop func()) {
	stopTicker := c.options.Ticker.Start(c.tick)
	stopWatching := onPageExit(func() { c.replaceSeat(nil, true) })
	return sync.OnceFunc(func() {
		stopTicker()
		stopWatching()
	})
}
