package lobby

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

const (
	// rosterLimit is how long a starting host waits for the final roster.
	rosterLimit = 3 * time.Second
	// linkingLimit is how long a preload waits for members who have yet to link.
	linkingLimit = 8 * time.Second
)

// start is what a host keeps from the moment that it starts until step 0.
type start struct {
	// promised are the players that made it possible to start.
	promised []lockstep.Seat
	// progress is the host's own, as the guests are told it.
	progress Progress
	// loaded says that nobody is waited for to load.
	loaded bool
	// seed is zero until one is drawn.
	seed uint64

	// run is that of the plan, and pending are the guests that have yet to answer it.
	run     lockstep.Serial
	pending []MemberID
	// save is nil unless the plan goes on from one.
	save *Save
}

// preload is a start whose plan waits for [Host.Release], so that a countdown can follow the load.
type preload struct {
	state    preloadState
	released bool
	wantedAt time.Duration
}

type preloadState uint8

const (
	// preloadWanted waits for the room to be ready for a start. Zero is none.
	preloadWanted preloadState = iota + 1
	preloadStarted
)

// Start starts the run, unless the lobby is not open or its status does not say CanStart.
func (h *Host) Start(now time.Duration) {
	h.now = now
	if !h.canStart() {
		return
	}
	h.become(Starting)
	h.start = start{promised: h.presentSeats()}
	h.removeReplaced()
	h.emit(Tell{signal.Start{}})
	fetches := func(g *guest) bool { return h.compatible(g) && g.hello.Fingerprint != h.player.Game.Fingerprint }
	if h.player.Loader != nil || h.Preloading() || slices.ContainsFunc(h.guests, fetches) {
		h.player.stage, h.changed = Loading, true
	}
}

func (h *Host) canStart() bool {
	present := len(h.presentSeats())
	manned := present > 0 || h.bots() == 0 || h.player.takesLateJoiners() // bots would play alone for good
	enough := present+h.bots() >= h.player.MinPlayers() && manned
	return h.state == Open && !h.matchmade.expecting && enough
}

// Preload starts once every member has had the time to link, and reports whether it will.
// Everybody then loads, and the plan waits for [Host.Release].
func (h *Host) Preload(now time.Duration) bool {
	if h.state.unstarted() {
		h.preload = preload{state: preloadWanted, wantedAt: now}
	}
	return h.state.unstarted()
}

// Release lets the plan of a preload go out, once all have loaded.
func (h *Host) Release() { h.preload.released = true }

// Preloading reports whether the start under way came from [Host.Preload].
func (h *Host) Preloading() bool { return h.preload.state == preloadStarted && h.state.BeforeRun() }

// Loaded reports whether the host is starting, and waits for nobody to load.
func (h *Host) Loaded() bool { return h.state == Starting && h.start.loaded }

// Abort calls off any start that has not sent its plan. The room is then closed until [Host.Reopen].
func (h *Host) Abort() {
	h.preload = preload{}
	h.recallIfIdle()
	if h.state == Starting {
		h.become(Closed)
	}
}

// startPreload waits until the guests have heard that the room is open, or they would
// take this load for the last one.
func (h *Host) startPreload() {
	settled := (h.state == Open || h.state == Starting) && !h.changed && !h.matchmade.gathering
	if h.preload.state != preloadWanted || !settled {
		return
	}
	members := h.player.Roster.Members
	if slices.ContainsFunc(members, func(m signal.Member) bool { return m.Playing && !m.Away }) {
		h.preload.wantedAt = h.now // a start would put it out of the party
		return
	}
	linking := slices.ContainsFunc(members, func(m signal.Member) bool {
		return m.ID != h.player.Self && !m.Away && h.admitted(m.ID) == nil
	})
	if linking && h.now-h.preload.wantedAt < linkingLimit {
		return
	}
	h.preload.state = preloadStarted
	h.Start(h.now)
	if h.state != Starting {
		h.emit(LoadFailed{&signal.Error{Cause: signal.TooFewPlayers, Text: "too few players are left to start"}})
	}
}

// mayPlan reports whether a start waits for nothing more.
func (h *Host) mayPlan(online bool) bool {
	if !h.allLoaded() {
		return false
	}
	if !h.start.loaded {
		h.start.loaded = true
		h.sharePreview()
	}
	if h.Preloading() && !h.preload.released {
		return false
	}
	return h.player.Roster.Started || !online || h.now-h.since >= rosterLimit
}

// allLoaded reports whether the host is ready, and so are its guests unless their time is up.
func (h *Host) allLoaded() bool {
	p := h.player
	if p.stage != Loading {
		return true
	}
	ready := p.Load(p.Setup.Settings)
	h.noteProgress(&h.start.progress, p.Progress())
	late := p.LoadOverdue(h.now - h.since)
	if late && !ready {
		h.emit(LoadFailed{ErrLoadTimeout})
	}
	// One who has come during a countdown joins late, and holds nobody up.
	counting := h.Preloading() && h.start.loaded && p.takesLateJoiners()
	if !ready {
		return false
	}
	return late || counting || h.guestsLoaded()
}

// noteProgress takes a member's word. Progress only rises.
func (h *Host) noteProgress(known *Progress, told Progress) {
	next := Progress{max(known.Permille, min(told.Permille, 1000)), known.Ready || told.Ready, signal.CleanName(told.Stage)}
	if h.state == Starting && h.player.stage == Loading && next != *known {
		*known, h.changed = next, true
	}
}

// stillLoads reports whether a guest is awaited. One with another game is not, since
// the plan is all that it needs to refuse.
func (h *Host) stillLoads(id MemberID) bool {
	g := h.guest(id)
	if g == nil || g.state != present || g.hello.SitsOut || h.player.stage != Loading {
		return false
	}
	return h.compatible(g) && !g.progress.Ready
}

// guestsLoaded reports whether every guest that has a slot coming is ready.
func (h *Host) guestsLoaded() bool {
	seats := h.presentSeats()
	for _, seat := range seats[:min(len(seats), h.player.Game.MaxPlayers)] {
		if h.stillLoads(seat.Peer) {
			return false
		}
	}
	// One whose link is being made again has not gone.
	return !slices.ContainsFunc(h.start.promised, func(seat lockstep.Seat) bool {
		m := h.player.member(seat.Peer)
		return m != nil && !m.Away && !h.isPresent(m.ID)
	})
}

func (h *Host) isPresent(id MemberID) bool {
	g := h.guest(id)
	return id == h.player.Self || g != nil && g.state == present
}
