package coop

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// rosterLimit is how long a starting host waits for the final roster.
const rosterLimit = 3 * time.Second

// hostSide is the host's part of a seat.
type hostSide[G any] struct {
	*seat[G]
	options HostOptions

	// lobby is nil until the room is open.
	lobby *lobby.Host
	bots  int
	// changed says that the lobby may differ from told, its last status.
	changed bool
	told    lobby.Status

	starting  bool
	startedAt time.Duration
}

func (h *hostSide[G]) open() {
	if !h.fits("settings", h.options.Settings, lobby.MaxSettings) {
		return
	}
	if !h.options.Offline {
		h.dial(signal.Create{Version: signal.Version, Game: h.client.spec.Name, Name: h.player.Name, Pick: h.player.Pick})
		return
	}
	h.self, h.game.MinPlayers = 1, 1
	h.setRoster(signal.Roster{Host: h.self, Members: []signal.Member{{ID: h.self, Name: cmp.Or(h.player.Name, "Host")}}})
}

func (h *hostSide[G]) rosterChanged() {
	if h.lobby == nil {
		h.lobby = lobby.NewHost(h.game, lobby.MemberID(h.self), h.player.Loadout)
		h.lobby.SetBots(h.bots)
	}
	// The server's word on the host's own pick may be late, or never come.
	if self := h.member(h.self); self != nil {
		self.Pick = h.player.Pick
	}
	h.lobby.SetRoster(h.roster)
	h.changed = true
	h.peers = slices.DeleteFunc(h.peers, func(p *peer) bool {
		gone := h.member(p.id) == nil
		if gone {
			h.unlink(p)
		}
		return gone
	})
}

func (h *hostSide[G]) signalled(from signal.MemberID, attempt uint8, data []byte) {
	if from == h.self || h.member(from) == nil {
		return
	}
	i := slices.IndexFunc(h.peers, func(p *peer) bool { return p.id == from })
	if i < 0 {
		i, h.peers = len(h.peers), append(h.peers, &peer{id: from})
	}
	p := h.peers[i]
	if attempt > p.attempt && attempt <= maxAttempts {
		h.unlink(p)
		h.newLink(p, attempt, false)
	}
	if attempt == p.attempt && p.link != nil {
		p.link.Signal(data)
	}
}

func (h *hostSide[G]) roomLost(err error) {
	if !h.starting {
		h.fail(roomFailure(err))
	}
}

func (h *hostSide[G]) linkOpened(*peer) {}

func (h *hostSide[G]) linkMessage(p *peer, m lobby.Message) {
	switch m := m.(type) {
	case lobby.Hello:
		if !p.linked && h.run == nil {
			h.admit(p, m)
		}
	case lobby.Verdict:
		if p.seated && h.run.barrier != nil && h.run.barrier.Answer(p.slot, m) {
			h.run.session.Remove(p.slot, rules.NotReady)
		}
	}
}

func (h *hostSide[G]) admit(p *peer, hello lobby.Hello) {
	id := lobby.MemberID(p.id)
	if h.options.Admit != nil {
		matches := hello.Fingerprint == h.game.Fingerprint
		if err := h.options.Admit(Applicant{id, h.member(p.id).Name, bytes.Clone(hello.Loadout), matches}); err != nil {
			h.dismiss(p, signal.Removed, err.Error())
			return
		}
	}
	p.markLinked()
	h.lobby.Link(id, hello)
	h.changed, h.told = true, lobby.Status{} // so that this guest is answered
}

func (h *hostSide[G]) linkUnreadable(p *peer) {
	if p.seated {
		h.run.session.Remove(p.slot, rules.Unreadable)
	} else {
		h.dismiss(p, signal.Removed, "the host could not read this player's messages")
	}
}

func (h *hostSide[G]) linkClosed(p *peer) {
	h.unlink(p)
	if p.seated && h.run.barrier != nil {
		h.run.barrier.Forget(p.slot)
	}
}

func (h *hostSide[G]) unlink(p *peer) {
	p.closeLink()
	h.lobby.Unlink(lobby.MemberID(p.id))
	h.changed = true
}

// dismiss puts a guest out of the room, and takes no further link from it.
func (h *hostSide[G]) dismiss(p *peer, cause signal.Cause, text string) {
	text = strings.ToValidUTF8(text[:min(len(text), signal.MaxText)], "")
	h.tellRoom(signal.Dismiss{Member: p.id, Cause: cause, Text: text})
	h.unlink(p)
	p.attempt = maxAttempts
}

func (h *hostSide[G]) setBots(n int) {
	if h.starting {
		return
	}
	if h.bots = n; h.lobby != nil {
		h.lobby.SetBots(n)
		h.changed = true
	}
}

func (h *hostSide[G]) start() {
	if h.lobby != nil && h.lobby.Close() {
		h.starting, h.startedAt = true, h.now
		h.tellRoom(signal.Start{})
	}
}

func (h *hostSide[G]) tick() {
	switch {
	case h.run != nil:
		h.dismissDeparted()
	case h.lobby == nil:
	case h.starting && (h.closed || h.conn == nil || h.lost || h.now-h.startedAt >= rosterLimit):
		h.launch()
	default:
		h.tickLobby()
	}
}

func (h *hostSide[G]) tickLobby() {
	for _, p := range h.peers {
		if p.linked && p.keepAlive(h.now) {
			h.unlink(p)
		}
	}
	if !h.changed {
		return
	}
	h.changed = false
	status := h.lobby.Status()
	if !reflect.DeepEqual(status, h.told) {
		h.told = status
		for _, p := range h.peers {
			if p.linked {
				p.send(status)
			}
		}
	}
	h.emitLobby(RoleHost, status)
}

// launch sends out the plan and starts the run.
func (h *hostSide[G]) launch() {
	seed := h.options.Seed
	for seed == 0 {
		seed = rand.Uint64()
	}
	plan := h.lobby.Plan(uint32(seed^seed>>32), seed, h.options.Settings)
	for _, p := range h.peers {
		if _, planned := plan.Slot(lobby.MemberID(p.id)); p.linked {
			p.send(plan)
			if planned {
				continue
			}
		}
		p.closeLink()
	}
	for _, m := range h.roster {
		if _, planned := plan.Slot(m.ID); !planned {
			h.tellRoom(signal.Dismiss{Member: signal.MemberID(m.ID), Cause: signal.LeftOut})
		}
	}
	if !h.startRun(plan, 0) {
		return
	}

	h.run.barrier = lobby.NewBarrier(plan, h.now)
	for _, slot := range slices.Clone(h.run.barrier.Pending()) {
		id := signal.MemberID(plan.Seats[slot].Member)
		if i := slices.IndexFunc(h.peers, func(p *peer) bool { return p.id == id && p.linked }); i >= 0 {
			h.run.seat(h.peers[i], slot)
			continue
		}
		h.run.barrier.Forget(slot)
		h.run.session.Disconnect(slot)
		h.tellRoom(signal.Dismiss{Member: id, Cause: signal.LeftOut})
	}
}

// dismissDeparted lets go of the guests that steps have taken out of the run.
// The server tells them too, in case it is their link that failed.
func (h *hostSide[G]) dismissDeparted() {
	for _, d := range h.run.departed {
		if p := h.run.peers[d.Slot]; p != nil {
			why := d.Cause.String()
			if d.Cause == rules.Quit {
				why = "its link closed"
			}
			h.dismiss(p, signal.Removed, "the host removed this player: "+why)
		}
	}
	h.run.departed = nil
}
