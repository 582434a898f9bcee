package coop

import (
	"reflect"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// rosterLimit is how long a starting host waits for the final roster.
const rosterLimit = 3 * time.Second

func (h *hostSide) openLobby() {
	h.relinkLaggards()
	h.backToLobby()
	h.openedAt = h.now
	h.lobby = lobby.NewHost(h.game, h.self, h.player.Loadout)
	h.lobby.Expect(h.matchmade != nil, 1)
	h.recovery, h.starting, h.changed, h.told = nil, false, true, lobby.Status{}
	for _, p := range h.peers {
		if p.linked {
			p.underReview = true
			h.welcome(p)
		}
	}
}

// reopen goes back to the lobby from a room that was closed.
func (h *hostSide) reopen() {
	if h.lobby != nil || h.run != nil && !h.ended() {
		return
	}
	if h.lost {
		h.fail(roomFailure(h.client.lastErr))
		return
	}
	h.tellRoom(signal.Reopen{})
	h.reopening = true
	h.openLobby()
	h.rosterChanged()
}

func (h *hostSide) start() {
	if h.lobby == nil || h.reopening {
		return
	}
	if h.lobby.SetBots(h.setup.Bots); h.lobby.Close() {
		h.starting, h.startedAt = true, h.now
		h.dismissReplaced()
		h.tellRoom(signal.Start{})
		h.beginLoading()
	}
}

func (h *hostSide) tickLobby() {
	if !h.changed || h.reopening || h.told.Loading && h.now-h.toldAt < progressInterval {
		return
	}
	h.changed, h.toldAt = false, h.now
	h.lobby.SetBots(h.setup.Bots)
	status := h.lobby.Status()
	status.Settings = h.setup.Settings
	if !reflect.DeepEqual(status, h.told) {
		h.told = status
		for _, p := range h.peers {
			if p.linked && p.stage == stageLobby { // a status would call off a past run's ending
				p.send(status)
			}
		}
	}
	if h.emitLobby(RoleHost, status); status.Loading {
		h.emitLoading(status.Linked)
	}
}

// termBits is how many low bits of a run's id are those of its first term.
const termBits = 20

// nextRun returns an id above the last run's, and apart from that of a run which
// another host began unheard. Terms may leap, so they cannot give the order.
func (h *hostSide) nextRun() uint32 {
	const serials = 1<<(32-termBits) - 1 // from 1, since zero is no run
	return (h.lastRun>>termBits%serials+1)<<termBits | h.term%(1<<termBits)
}

// launch sends out the plan and starts the run.
func (h *hostSide) launch() {
	seed := h.setup.Seed
	if seed == 0 {
		seed = h.client.draw()
	}
	plan := h.lobby.Plan(h.nextRun(), seed, h.setup.Settings)
	plan.Term, plan.Fingerprint, plan.DurableID = h.term, h.loadedGame().Fingerprint, h.client.draw()
	for _, m := range slices.Clone(h.roster) {
		h.tellPlan(m, plan)
	}
	h.lobby, h.starting, h.steering = nil, false, steering{note: h.steering.note}
	if !h.startRun(plan) {
		return
	}

	h.run.barrier = lobby.NewBarrier(plan, h.now)
	for _, slot := range slices.Clone(h.run.barrier.Pending()) {
		id := plan.Seats[slot].Member
		if !h.linkedTo(id) {
			h.run.barrier.Forget(slot)
			h.startWithout(id)
		}
	}
	for _, p := range h.peers {
		if p.linked && p.stage == stageLobby {
			h.welcomeToRun(p)
		}
	}
}

// startWithout deals with a player that has a slot in the plan, and has lost its link in the load.
func (h *hostSide) startWithout(id MemberID) {
	_, out := h.dismissed[id]
	if h.has(rules.Rejoin) && h.member(id) != nil && !out {
		h.run.session.StepAway(lockstep.Peer(id))
		return
	}
	h.expel(id, rules.Quit, leftOut(""))
}

// tellPlan leaves alone those who can come in later: spectators, those who are owed an
// ending, and under late join a player who has yet to link or to load, and for whom there is room.
func (h *hostSide) tellPlan(m lobby.Member, plan lobby.Plan) {
	linked := h.linkedTo(m.ID)
	_, planned := plan.Slot(m.ID)
	owed := h.past.awaits(m.ID) || linked && h.peer(m.ID).stage != stageLobby
	if m.Spectator || !planned && owed {
		return
	}
	if !planned && (!linked || h.lobby.Awaits(m.ID)) && h.has(rules.LateJoin) && len(plan.Seats) < h.game.MaxPlayers {
		return
	}
	if linked {
		p := h.peer(m.ID)
		p.send(h.loadedGame().PlanFor(p.hello, plan))
		p.stage = stageRun
	}
	if !planned {
		h.dismiss(m.ID, leftOut(""))
	}
}

func (h *hostSide) hearVerdict(p *peer, v lobby.Verdict) {
	switch {
	case p.stage == stageChecking && v.Accepted:
		h.serve(p, p.offered)
	case p.stage == stageChecking:
		h.expel(p.id, rules.NotReady, removed("", "this player refused the run"))
	case h.run == nil:
	case h.run.barrier != nil && h.run.barrier.Answer(h.run.session.SlotOf(lockstep.Peer(p.id)), v):
		h.run.session.Remove(lockstep.Peer(p.id), rules.NotReady)
	}
}
