package lobby

import (
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// verdictLimit is how long step 0 waits for the guests' verdicts, and verdictNotice how
	// long it does before the wait has a name.
	verdictLimit, verdictNotice = 10 * time.Second, 300 * time.Millisecond
	// termBits is how many low bits of a run's serial are those of its first term.
	termBits = 20
)

// plan sends out the plan, and has the driver start the run.
func (h *Host) plan() {
	p := h.player
	plan := Plan{
		Run: h.nextRun(), Term: lockstep.Term(p.Roster.Term), Seed: h.seed(),
		Settings: p.Setup.Settings, Fingerprint: p.LoadedGame().Fingerprint,
	}
	if p.Save != nil {
		plan.Running, plan.Resumed = true, p.Save.Resumed
		plan.Seats = h.savedSeats()
	} else {
		plan.Seats = h.planSeats()
	}
	if p.dedicated() {
		plan.Host = p.Self
	}
	// A seeded source, as a test has, may draw what it did for the saved run.
	for plan.ID == 0 || plan.ID == plan.Resumed.Run || plan.ID == plan.Resumed.First {
		plan.ID = p.NewRunID()
	}
	for _, m := range p.Roster.Members {
		h.tellPlan(m, plan)
	}
	h.start, h.preload = start{run: plan.Run, save: p.Save}, preload{}
	for _, seat := range plan.Seats {
		if !seat.Bot && seat.LocalIndex == 0 && h.admitted(seat.Peer) != nil && !h.SitsOut(seat.Peer) {
			h.start.pending = append(h.start.pending, seat.Peer)
		}
	}
	h.become(Confirming)
	p.EnterRun(plan.Run)
	h.emit(Planned{plan, h.start.save})
}

// nextRun returns a serial above the last run's, and apart from that of a run which
// another host began unheard. Terms may leap, so they cannot give the order.
func (h *Host) nextRun() lockstep.Serial {
	const counts = 1<<(32-termBits) - 1 // from 1, since zero is no run
	count := h.player.lastRun>>termBits%counts + 1
	return count<<termBits | lockstep.Serial(h.player.Roster.Term)%(1<<termBits)
}

// planSeats seats the players who are ready in lobby order, then the bots, as far as the
// game has slots.
//
// A game is never set up for fewer than its MinPlayers: if players have gone
// since the start, enough of them keep a slot, to leave it at step 0. Each keeps its
// whole couch, since one that comes back gets only the slots that it had.
func (h *Host) planSeats() []lockstep.Seat {
	game := h.player.Game
	seats := slices.DeleteFunc(h.presentSeats(), func(s lockstep.Seat) bool { return h.stillLoads(s.Peer) })
	var kept lockstep.Peer
	for _, gone := range h.start.promised {
		seated := slices.ContainsFunc(seats, func(s lockstep.Seat) bool { return s.Peer == gone.Peer && s.LocalIndex >= gone.LocalIndex })
		if !seated && (len(seats)+h.bots() < game.MinPlayers || gone.Peer == kept) {
			seats, kept = append(seats, gone), gone.Peer
		}
	}
	for i := range h.bots() {
		pick := game.Picks[len(seats)%len(game.Picks)]
		seats = append(seats, lockstep.Seat{Name: fmt.Sprintf("Bot %d", i+1), Pick: pick, Bot: true, Team: h.smallestTeam(seats)})
	}
	return seats[:min(len(seats), game.MaxPlayers)]
}

func (h *Host) presentSeats() (seats []lockstep.Seat) {
	for _, m := range h.player.Roster.Members {
		if h.isPresent(m.ID) && !m.Spectator && !h.SitsOut(m.ID) {
			seats = append(seats, h.Seat(m).Players()...)
		}
	}
	return seats
}

// Seat returns what a run would know of the host, or of a guest that has said hello.
func (h *Host) Seat(m signal.Member) lockstep.Seat {
	seat := lockstep.Seat{
		Peer: m.ID, Claim: lockstep.Claim(m.Claim), Name: m.Name, Pick: h.player.Game.settle(m.Pick), Team: rules.Team(m.Team),
		Key: h.player.KeyOf(m.ID), Couch: h.couchOf(m),
	}
	for i := range seat.Couch {
		seat.Couch[i].Pick = h.player.Game.settle(seat.Couch[i].Pick)
	}
	if m.ID == h.player.Self {
		seat.Loadout = h.player.Loadout
	} else if g := h.guest(m.ID); g != nil {
		seat.Loadout = g.hello.Loadout
	}
	return seat
}

func (h *Host) smallestTeam(seats []lockstep.Seat) rules.Team {
	sizes := []int{0}
	if match := h.player.Roster.Match; match != nil {
		sizes = make([]int, max(1, match.Playlist.Teams))
	}
	for _, s := range seats {
		sizes[int(s.Team)%len(sizes)]++
	}
	return rules.Team(slices.Index(sizes, slices.Min(sizes)))
}

// tellPlan removes a member that has no slot, unless it can come in later.
func (h *Host) tellPlan(m signal.Member, plan Plan) {
	planned := plan.Slot(m.ID) != rules.NoSlot
	if m.Spectator || h.SitsOut(m.ID) || !planned && h.comesLater(m.ID, plan) {
		return
	}
	if g := h.admitted(m.ID); g != nil {
		h.emit(Send{m.ID, h.player.LoadedGame().PlanFor(g.hello, plan)})
	}
	if !planned {
		h.Remove(m.ID, signal.Error{Cause: signal.LeftOut})
	}
}

// comesLater is true of one who is owed an ending. Under late join it is also true of one
// who has yet to link or to load, and for whom there is room.
func (h *Host) comesLater(id MemberID, plan Plan) bool {
	p, g := h.player, h.admitted(id)
	if p.isOwed(id) || g != nil && g.state != present {
		return true
	}
	behind := g == nil || h.stillLoads(id)
	mayFit := plan.Running || len(plan.Seats) < p.Game.MaxPlayers
	return behind && mayFit && p.takesLateJoiners()
}

// hearVerdict counts only a guest's first verdict on this plan.
func (h *Host) hearVerdict(from MemberID, v Verdict) {
	if h.state != Confirming || v.Run != h.start.run {
		return
	}
	if h.start.forget(from) && !v.Accepted {
		h.emit(Declined{from})
	}
}

// forget stops waiting for a guest's verdict, and reports whether it was awaited.
func (s *start) forget(id MemberID) bool {
	i := slices.Index(s.pending, id)
	if i >= 0 {
		s.pending = slices.Delete(s.pending, i, i+1)
	}
	return i >= 0
}

func (h *Host) awaitVerdicts() {
	late := h.now-h.since >= verdictLimit
	if h.start.save != nil {
		late = h.player.LoadOverdue(h.now - h.since) // the guests have the state to fetch
	}
	if len(h.start.pending) == 0 || late {
		h.player.Setup.Resumes = false
		h.emit(Begin{Late: h.start.pending})
		h.start = start{}
		h.become(Closed)
	}
}

// Awaited returns the guests whose verdicts have held up step 0 for 300 ms or more.
func (h *Host) Awaited() []MemberID {
	if h.state != Confirming || h.now-h.since < verdictNotice {
		return nil
	}
	return h.start.pending
}
