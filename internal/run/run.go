// Package run is one game from its start to its end, on one peer. A [Run] joins the game's
// state to its lockstep session and the session to the links, and tells the app what happens.
// It keeps the replay, the prediction and any desync check going beside the steps.
//
// It knows nothing of rooms: package member decides who hosts, and when an ending counts.
package run

import (
	"iter"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Run is one peer's part in one run. Only the run changes its exported fields.
type Run struct {
	Origin
	// From is the id that the run had, if it has become another.
	From    lobby.RunID
	Session *lockstep.Session
	Game    *sim.Game
	// Local is this player. Keys are all players', in a slice that is replaced and never changed.
	Local rules.Local
	Keys  []lobby.Key

	env   *Env
	host  lockstep.Peer
	phase Phase
	end   end
	// left says that the seat is released.
	left bool

	stepper   stepper
	checker   checker
	recording recording
	viewer    viewer
	told      told
	// departures are those that the host has yet to act on.
	departures []Departure
	held       []byte
}

// Phase is how far a run has come for the app.
type Phase uint8

const (
	// Joining catches up, and has yet to be given a slot.
	Joining Phase = iota
	// Running simulates steps.
	Running
	// Comparing has had its last step. It waits for hashes, for a desync check, or for the ending to be committed.
	Comparing
	// Ended has nothing left to wait for.
	Ended
)

// told is what the app last heard.
type told struct {
	waiting  Waiting
	hostless bool
	term     lockstep.Term
	pace     rules.Pace
}

// Departure is a guest that has left the run for good.
type Departure struct {
	Peer  lockstep.Peer
	Cause rules.Cause
}

// Phase says how far the run has come.
func (r *Run) Phase() Phase { return r.phase }

// Started reports whether the app has been told of the run.
func (r *Run) Started() bool { return r.phase != Joining }

// Holds reports whether a member has kept its slot, and so has a share in the result.
func (r *Run) Holds(peer lockstep.Peer) bool { return r.Session.Roster().Holds(peer) }

// SlotOf returns the slot that a member has or last had, or [rules.NoSlot].
func (r *Run) SlotOf(peer lockstep.Peer) rules.Slot { return r.Session.Roster().SlotOf(peer) }

// Tick samples the input, simulates the steps that are due, and sends what the session has to say.
// It reports whether there were any steps. [Run.Report] follows.
func (r *Run) Tick() (stepped bool) {
	r.takeHeld()
	r.stepper.beginTick()
	r.Session.Tick(r.env.Clock.Wall)
	r.tellPace(r.Session.Status().Step)
	r.Send()
	r.checker.tick()
	return r.stepper.steps > 0
}

func (r *Run) takeHeld() {
	for player := range rules.LocalIndex(max(1, len(r.Local.Slots))) {
		r.held = r.env.Owner.AppendHeld(r.held[:0], player)
		if err := r.Session.Input().Player(player).SetHeld(r.held); err != nil && r.phase == Running {
			r.env.Owner.Fail(fault.BadInput.Wrap(err))
		}
	}
}

// tellPace tells the app if a step comes at another pace than the one before.
func (r *Run) tellPace(step rules.Step) {
	if pace := r.Session.Status().Pace; pace != r.told.pace && r.Started() {
		r.told.pace = pace
		r.env.Owner.Paced(pace, step)
	}
}

// Send hands the session's messages to the links.
func (r *Run) Send() {
	for _, m := range r.Session.Outgoing() {
		switch p := r.env.Links.Peer(m.To); {
		case p == nil:
		case m.Bulk:
			p.SendBulk(m.Data)
		case m.Reliable:
			p.SendSteady(peerlink.Reliable, m.Data)
		default:
			p.SendSteady(peerlink.Unreliable, m.Data)
		}
	}
}

// Report tells the app whom the run waits for, if that has changed. Awaited have yet to accept the
// plan, and hostless says that the run stands still for want of a host.
func (r *Run) Report(awaited []lockstep.Peer, hostless bool) {
	if !r.Started() {
		return
	}
	stats := r.Session.Stats()
	waiting := Waiting{For: stats.WaitingFor, Choosing: r.told.waiting.Choosing, Slow: stats.Slow}
	for _, peer := range awaited {
		waiting.For |= 1 << r.SlotOf(peer)
	}
	if r.stepper.steps > 0 {
		waiting.Choosing = r.choosers()
	}
	r.tellWaiting(waiting)
	if hostless != r.told.hostless {
		r.told.hostless = hostless
		r.env.Owner.Reconnecting(hostless)
	}
}

// Hostless reports whether the app was last told that the run stands still.
func (r *Run) Hostless() bool { return r.told.hostless }

func (r *Run) tellWaiting(w Waiting) {
	if w != r.told.waiting {
		r.told.waiting = w
		r.env.Owner.Waiting(w)
	}
}

func (r *Run) choosers() (choosing lockstep.Slots) {
	if r.Session.Status().Phase != lockstep.Running {
		return 0
	}
	roster := r.Session.Roster()
	playing := roster.Playing() // ranging over its iterator would allocate on each step
	for slot := range roster.Len() {
		if playing.Has(slot) && !slices.Contains(r.Local.Slots, slot) && r.Game.Rules.Choosing(r.Game.Current, slot) {
			choosing |= 1 << slot
		}
	}
	return choosing
}

// UpdatePhase follows the session's, once the owner has found no failure in it.
func (r *Run) UpdatePhase() {
	switch phase := r.Session.Status().Phase; {
	case !r.Started():
	case phase == lockstep.Running:
		r.phase = Running
	case phase == lockstep.Comparing || r.Pending() || r.Checking():
		r.phase = Comparing
	default:
		r.phase = Ended
		r.recording.end()
		r.env.Owner.Agreed(r.stepper.hashes[len(r.stepper.hashes)-1])
	}
}

// Detach parts the run from its host or its guests, since the room has another host.
func (r *Run) Detach(host lockstep.Peer) {
	r.host = host
	r.Session.Detach()
	r.Send()
	r.checker.abandon()
}

// NoteHost tells the app if the run's steps now come from another term.
func (r *Run) NoteHost() {
	term := r.Session.Position().Term
	if term != r.told.term && r.Started() {
		r.env.Owner.Migrated(r.SlotOf(r.host), r.Session.Stats().TermStart, term)
	}
	r.told.term = term
}

// Remove takes a guest out of the run for good, if this peer leads it.
func (r *Run) Remove(peer lockstep.Peer, cause rules.Cause) {
	if host := r.Session.Host(); host != nil {
		host.Remove(peer, cause)
	}
}

// Agreed reports whether this peer leads the run, and has found a guest's final hash the same as its own.
func (r *Run) Agreed(peer lockstep.Peer) bool {
	host := r.Session.Host()
	return host != nil && host.Agreed(peer)
}

// TakeDepartures returns the host's, and forgets them.
func (r *Run) TakeDepartures() []Departure {
	taken := r.departures
	r.departures = nil
	return taken
}

// Leave says goodbye. Unless it is final, the player keeps its slot.
func (r *Run) Leave(final bool) {
	r.left = true
	r.Session.Leave(final)
	r.Send()
}

// Close ends the replay, if the run's end has not.
func (r *Run) Close() { r.recording.end() }

// Link is the figures of one link of a run.
type Link struct {
	Peer lockstep.Peer
	Path peerlink.Path
	// Slot is the other end's, and ToHost says that this end is the guest.
	Slot   rules.Slot
	ToHost bool
	lockstep.LinkStats
}

// Links yields the run's links. After the last step they stay as they were on that.
func (r *Run) Links() iter.Seq[Link] {
	if r.Game.Over {
		return slices.Values(r.end.links)
	}
	return r.presentLinks
}

func (r *Run) presentLinks(yield func(Link) bool) {
	for _, p := range r.env.Links.Peers() {
		if p.Path() != "" && !yield(Link{p.ID, p.Path(), r.SlotOf(p.ID), p.ID == r.host, r.Session.LinkStats(p.ID)}) {
			return
		}
	}
}

// Hashes returns the run's last 32, oldest first, in a slice that is the run's.
func (r *Run) Hashes() []lockstep.Checkpoint { return r.stepper.hashes }

// Checking reports whether a desync is being looked into.
func (r *Run) Checking() bool { return r.checker.check != nil }

// now is the present time, where the clock's Wall is that of the tick's start.
func (r *Run) now() time.Duration { return r.env.Clock.Read() }
