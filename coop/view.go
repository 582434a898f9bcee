package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Frame is what a view draws. It is valid only during the view, which must not
// change any of it.
type Frame[G any] struct {
	// Previous and Current are one step apart, or the same. Draw between them.
	Previous, Current *G
	// Confirmed is the state that all players agree on. In classic lockstep it
	// is Current.
	Confirmed *G
	// Alpha says how far to draw from Previous to Current, from 0 to 1.
	Alpha float64
	// Step is the number of steps that led to Confirmed.
	Step rules.Step
	// Local is the present seat's player.
	Local rules.Local
}

// View calls view with the run's state, on the caller's goroutine, and reports
// whether there was one. No step runs meanwhile, so wait for the screen outside
// it. Views do not nest.
func (c *Client[G]) View(view func(Frame[G])) bool {
	c.turn.Lock()
	defer c.turn.Unlock()
	f, ok := c.frame()
	if ok {
		view(f)
	}
	return ok
}

func (c *Client[G]) frame() (Frame[G], bool) {
	c.lockCore()
	defer c.unlockCore()
	c.viewed = true
	if c.seat == nil || c.seat.released || c.seat.run == nil {
		return Frame[G]{}, false
	}
	r := c.seat.run
	f := Frame[G]{
		Previous: r.current, Current: r.current, Confirmed: r.current,
		Alpha: r.session.Alpha(c.options.Ticker.Now()), Step: r.session.Step(), Local: r.local,
	}
	if r.hasPrevious {
		f.Previous = &r.previous
	}
	return f, true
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
		d.State = r.copyState()
	}
	d.Err = c.lastErr
	c.mail.Lock()
	defer c.mail.Unlock()
	d.DroppedEvents = c.mail.events.dropped
	return d
}

func (r *run[G]) copyState() (state *G) {
	defer func() {
		if value := recover(); value != nil {
			state = nil
			r.owner.fail(panicked(value))
		}
	}()
	state = new(G)
	r.state.Copy(state, r.current)
	return state
}

// Stats describe a run's progress and its network.
type Stats struct {
	// Step is the number of steps simulated.
	Step rules.Step
	// Links holds the host's link to each guest, or a guest's to the host.
	Links []LinkStats
}

// LinkStats describe one link, as it last was if it has closed.
type LinkStats struct {
	// Slot is the other end's.
	Slot rules.Slot
	Path Path
	// RoundTrip is smoothed, and includes the wait for a tick at each end.
	RoundTrip time.Duration
}

// Stats returns the figures of the seat's run. It waits for any tick to end, so
// the game's rules must not call it.
func (c *Client[G]) Stats() Stats {
	c.lockCore()
	defer c.unlockCore()
	var stats Stats
	if c.seat == nil || c.seat.run == nil || c.seat.run.session == nil {
		return stats
	}
	stats.Step = c.seat.run.session.Step()
	for _, p := range c.seat.run.peers {
		if p != nil {
			stats.Links = append(stats.Links, LinkStats{p.slot, p.path, c.seat.run.session.RoundTrip(p.slot)})
		}
	}
	return stats
}
