package coop

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// welcomeToRun takes in a guest that has linked in mid-run.
func (h *hostSide) welcomeToRun(p *peer) {
	finished := p.hello.Finished.Run == h.run.serial
	switch {
	case finished && !h.run.over:
		h.expel(p.id, rules.Quit, removed("", "this player has finished the run apart from the others"))
	case finished && p.hello.Position.Run != h.run.serial:
		h.awaitRematch(p)
	default:
		h.offer(p, h.run)
	}
}

// offer brings a guest into a run. One that does not have it yet first checks it, as it would
// have at the start.
func (h *hostSide) offer(p *peer, r *run) {
	if p.hello.Position.Run == r.serial {
		h.serve(p, r)
		return
	}
	p.stage, p.offered = stageChecking, r
	p.send(r.game.PlanFor(p.hello, r.plan()))
}

// plan describes a run under way, for a peer that lacks it to check.
func (r *run) plan() lobby.Plan {
	plan := lobby.Plan{
		Run: r.serial, DurableID: uint64(r.id), Term: r.owner.term, Running: true,
		Settings: r.settings, Fingerprint: r.game.Fingerprint,
	}
	for slot := range rules.Slot(r.session.Occupants()) {
		plan.Seats = append(plan.Seats, lobby.Seat{Pick: r.session.Occupant(slot).Pick})
	}
	return plan
}

// serve sends a guest what it lacks of a run.
func (h *hostSide) serve(p *peer, r *run) {
	compared := r.ending.final && r.session.Status() == lockstep.Over
	if r != h.run || compared && r.holds(p.id) {
		h.serveEnding(p, r)
		return
	}
	save := r.save
	if h.hasSoundGuest(p) {
		save = r.saveSound
	}
	m := h.member(p.id)
	t, err := r.session.Admit(h.seatOf(m, p.hello.Loadout), m.Spectator, sessionPosition(p.hello.Position), save)
	if err == nil {
		p.stage = stageRun
		err = h.sendTransfer(p, t)
	}
	switch {
	case err == nil:
		r.tellEnding(p)
	case errors.Is(err, errOdd):
		p.stage = stageHeld
	case errors.Is(err, lockstep.ErrSeatGone):
		h.dismiss(p.id, removed("", err.Error()))
	case errors.Is(err, lockstep.ErrRunOver) && (h.hasSlot(p.id) || p.hello.Position.Run == r.serial):
		h.serveEnding(p, r)
	case errors.Is(err, lockstep.ErrRunOver) && slices.Contains(r.members, p.id):
		h.awaitRematch(p) // it missed the whole run, but is no newcomer
	default:
		h.client.lastErr = err
		h.expel(p.id, rules.NotReady, leftOut(err.Error()))
	}
}

// awaitRematch has a guest wait in the lobby, while the host is still at a run's end.
func (h *hostSide) awaitRematch(p *peer) {
	p.stage, p.offered = stageLobby, nil
	p.send(lobby.Status{
		MaxPlayers: h.game.MaxPlayers, Bots: h.setup.Bots, Settings: h.setup.Settings,
		Linked: []lobby.Linked{{ID: h.self, Compatible: true}, {ID: p.id, Compatible: true}},
	})
}

// hasSoundGuest reports whether a player other than this one could heal the host.
func (h *hostSide) hasSoundGuest(but *peer) bool {
	return slices.ContainsFunc(h.peers, func(p *peer) bool {
		hasRun := p.stage == stageRun || p.stage == stageLobby && p.hello.Position.Run == h.run.serial
		plays := p.linked && hasRun && h.hasSlot(p.id)
		return p != but && plays && !h.run.session.IsOdd(lockstep.Peer(p.id))
	})
}

func (h *hostSide) seatOf(m *lobby.Member, loadout []byte) lockstep.Seat {
	return lockstep.Seat{Peer: lockstep.Peer(m.ID), Claim: lockstep.Claim(m.Claim), Name: m.Name, Pick: h.game.Settle(m.Pick), Loadout: loadout, Team: m.Team}
}

// tickRun lets go of the guests that the session has let go of. The server tells
// them too, in case it is their link that failed.
func (h *hostSide) tickRun() {
	h.run.send() // its last words, before any link closes
	for _, d := range h.run.departed {
		if _, out := h.dismissed[d.member]; !out && d.cause == rules.Quit {
			h.run.ending.quitters = append(h.run.ending.quitters, d.member)
		}
		h.dismiss(d.member, removedFor(d.cause))
	}
	h.run.departed = nil
	for _, p := range h.peers {
		switch {
		case p.stage == stageRun && !h.run.session.Admitted(lockstep.Peer(p.id)):
			h.dropLink(p)
			h.removeLeavers() // its seat may have ended while the link still seemed open
		case p.stage == stageHeld:
			h.serve(p, h.run)
		}
	}
	h.watchOutage()
}

// removeLeavers frees the slots of the players who have neither a place in the
// room nor a link, and so no way back.
func (h *hostSide) removeLeavers() {
	if h.run == nil || h.recovery != nil {
		return
	}
	session := h.run.session
	for slot := range rules.Slot(session.Occupants()) {
		o := session.Occupant(slot)
		id := MemberID(o.Peer)
		_, out := h.dismissed[id]
		if !o.Bot && (out || h.member(id) == nil) && !h.linkedTo(id) {
			session.Remove(o.Peer, rules.Quit)
		}
	}
}
