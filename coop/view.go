package coop

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Frame is what a view draws. It is valid only during the view, which must not
// change any of it.
type Frame[G any] struct {
	// Previous and Current are one step apart, or the same. Draw between them.
	Previous, Current *G
	// Confirmed is the state that all players agree on. Without prediction it
	// is Current. Show outcomes, scores and offers from it.
	Confirmed *G
	// Alpha says how far to draw from Previous to Current, from 0 to 1.
	Alpha float64
	// Step is the number of steps that led to Confirmed.
	Step rules.Step
	// Ahead is the number of predicted steps from Confirmed to Current.
	Ahead int
	// Local is the present seat's player.
	Local rules.Local
	// Keys are the players' keys by slot, with those who have joined late or left. A bot
	// and a player without an [Identity] have the zero key. It may be kept, but not changed.
	Keys []PlayerKey
}

// View calls view with the run's state, on the caller's goroutine, and reports
// whether there was one. No step runs meanwhile, so wait for the screen outside
// it. Views do not nest.
func (c *Client[G]) View(view func(Frame[G])) bool {
	c.turn.Lock()
	defer c.unlockTurn()
	f, ok := c.frame()
	if ok {
		view(Frame[G]{
			Previous: unbox[G](f.Previous), Current: unbox[G](f.Current), Confirmed: unbox[G](f.Confirmed),
			Alpha: f.Alpha, Step: f.Step, Ahead: f.Ahead, Local: f.Local, Keys: f.Keys,
		})
	}
	return ok
}

func (c *client) frame() (Frame[box], bool) {
	c.lockCore()
	defer c.unlockCore()
	c.viewed = true
	if c.seat == nil || c.seat.released || c.seat.run == nil || !c.seat.run.visible() {
		return Frame[box]{}, false
	}
	r, now := c.seat.run, c.options.Ticker.Now()
	f := Frame[box]{
		Previous: r.current, Current: r.current, Confirmed: r.current,
		Alpha: r.session.Alpha(now), Step: r.session.Step(), Local: r.local, Keys: r.keys,
	}
	if r.hasPrevious {
		f.Previous = &r.previous
	}
	if r.predictor != nil {
		c.seat.obey(func(*seat) { r.predictor.predict(&f, now) })
	}
	return f, !c.seat.released
}

// Debug is a client's insides, for an overlay or a test.
type Debug[G any] struct {
	// Step is the number of steps simulated.
	Step rules.Step
	Slot rules.Slot
	// State is a copy of the confirmed state. It outlasts a failure, and is nil
	// if the seat had no run.
	State *G
	// Hashes are the run's last 32, oldest first.
	Hashes []Hashed
	// DroppedEvents counts those that made way while Held had lapsed.
	DroppedEvents int
	// Err is the last error of any seat, even one that a run went on from.
	Err error
}

// Debug returns the client's insides. It waits for any tick to end, so the
// game's rules must not call it.
func (c *Client[G]) Debug() Debug[G] {
	c.lockCore()
	defer c.unlockCore()
	var d Debug[G]
	if c.seat != nil && c.seat.run != nil && c.seat.run.session != nil {
		r := c.seat.run
		d.Step, d.Slot, d.Hashes = r.session.Step(), r.local.Slot, slices.Clone(r.hashes)
		d.State = unbox[G](r.copyState())
	}
	c.takeTeardownErr()
	d.Err = c.lastErr
	c.mail.Lock()
	defer c.mail.Unlock()
	d.DroppedEvents = c.mail.events.dropped
	return d
}

func (r *run) copyState() (state *box) {
	defer func() {
		if value := recover(); value != nil {
			state = nil
			r.owner.fail(panicked(value))
		}
	}()
	state = new(box)
	r.state.Copy(state, r.current)
	return state
}
