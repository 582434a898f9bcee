package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// holdAfter is the silence that shows a link to have gone with the server.
const holdAfter = 250 * time.Millisecond

// welcomeToRun takes in a guest that has linked in mid-run. One that does not
// have the run yet first checks it, as it would have at the start.
func (h *hostSide) welcomeToRun(p *peer) {
	if p.hello.Position.Run == h.position().Run {
		h.serve(p)
		return
	}
	plan := lobby.Plan{
		Run: h.position().Run, DurableID: uint64(h.run.id), Settings: h.settings,
		Fingerprint: h.loadedGame().Fingerprint, Term: h.term, Running: true,
	}
	session := h.run.session
	for slot := range rules.Slot(session.Occupants()) {
		plan.Seats = append(plan.Seats, lobby.Seat{Pick: session.Occupant(slot).Pick})
	}
	p.stage = stageChecking
	p.send(plan)
}

func (h *hostSide) serve(p *peer) {
	m := h.member(p.id)
	t, err := h.run.session.Admit(h.seatOf(m, p.hello.Loadout), m.Spectator, sessionPosition(p.hello.Position), h.run.save)
	if p.stage = stageRun; err == nil {
		err = h.sendTransfer(p, t)
	}
	switch {
	case errors.Is(err, lockstep.ErrSeatGone):
		h.dismiss(p.id, removed("", err.Error()))
	case errors.Is(err, lockstep.ErrRunOver) && h.hasSlot(p.id):
		// It keeps its seat, and waits for a rematch.
		p.stage = stageLobby
		p.send(lobby.Status{
			MaxPlayers: h.game.MaxPlayers, Bots: h.bots, Settings: h.settings,
			Linked: []lobby.Linked{{ID: h.self, Compatible: true}, {ID: m.ID, Compatible: true}},
		})
	case err != nil:
		h.client.lastErr = err
		h.expel(p.id, rules.NotReady, leftOut(err.Error()))
	}
}

func (h *hostSide) seatOf(m *lobby.Member, loadout []byte) lockstep.Seat {
	return lockstep.Seat{Peer: lockstep.Peer(m.ID), Claim: lockstep.Claim(m.Claim), Name: m.Name, Pick: h.game.Settle(m.Pick), Loadout: loadout, Team: m.Team}
}

// tickRun lets go of the guests that the session has let go of. The server tells
// them too, in case it is their link that failed.
func (h *hostSide) tickRun() {
	h.run.send() // its last words, before any link closes
	h.run.session.Hold(h.awaitsServer())
	for _, d := range h.run.departed {
		h.dismiss(d.member, removedFor(d.cause))
	}
	h.run.departed = nil
	for _, p := range h.peers {
		if p.stage == stageRun && !h.run.session.Admitted(lockstep.Peer(p.id)) {
			h.dropLink(p)
			h.removeLeavers() // its seat may have ended while the link still seemed open
		}
	}
}

// awaitsServer reports whether the host has lost all its guests with the server that carried
// their links. To carry on would be to play without them, and perhaps to end the run alone.
func (h *hostSide) awaitsServer() bool {
	if h.droppedBy == nil || h.lost || h.now-h.droppedAt >= silenceLimit || h.connected && h.now-h.backAt >= suspectAfter {
		return false
	}
	waits := false
	for _, p := range h.peers {
		if !h.hasSlot(p.id) {
			continue
		}
		if !p.needsServer() || p.stage == stageRun && h.now-p.heardAt < holdAfter {
			return false
		}
		waits = true
	}
	return waits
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
