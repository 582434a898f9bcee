package coop

import (
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sim"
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
	// Preview says that the run has yet to start: a flow counts down, and this is the world as it will be spawned.
	Preview bool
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
			Previous: sim.Unbox[G](f.Previous), Current: sim.Unbox[G](f.Current), Confirmed: sim.Unbox[G](f.Confirmed),
			Alpha: f.Alpha, Step: f.Step, Ahead: f.Ahead, Local: f.Local, Keys: f.Keys, Preview: f.Preview,
		})
	}
	return ok
}

func (c *client) frame() (f Frame[sim.State], ok bool) {
	c.lockCore()
	defer c.unlockCore()
	c.viewed = true
	r := c.run()
	if r == nil && c.seat != nil {
		c.seat.obey(func(s *seat) { f, ok = s.viewPreview() })
		return f, ok
	}
	if r == nil || !r.Visible() {
		return f, false
	}
	c.seat.preview = preview{}
	c.seat.obey(func(*seat) {
		view := r.View()
		f = Frame[sim.State]{
			Previous: view.Previous, Current: view.Current, Confirmed: r.Game.Current,
			Alpha: view.Alpha, Step: r.Session.Status().Step, Ahead: view.Ahead, Local: r.Local, Keys: r.Keys,
		}
	})
	return f, !c.seat.released()
}

// run returns that of the client's seat, or nil.
func (c *client) run() *run.Run {
	if c.seat == nil {
		return nil
	}
	return c.seat.member.Run()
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
	if r := c.run(); r != nil {
		d.Step, d.Slot = r.Session.Status().Step, r.Local.Slot
		d.State = sim.Unbox[G](c.seat.copyState(r.Game))
		for _, point := range r.Hashes() {
			d.Hashes = append(d.Hashes, Hashed(point))
		}
	}
	c.takeTeardownErr()
	d.Err = c.lastErr
	c.mail.Lock()
	defer c.mail.Unlock()
	d.DroppedEvents = c.mail.events.dropped
	return d
}

func (s *seat) copyState(game *sim.Game) (state *sim.State) {
	defer func() {
		if value := recover(); value != nil {
			state = nil
			s.fail(panicked(value))
		}
	}()
	state = new(sim.State)
	game.Funcs.Copy(state, game.Current)
	return state
}
