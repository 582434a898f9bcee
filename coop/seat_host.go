package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// hostSide is the host's part of a seat, for one term. It is in a lobby, in a
// run, or recovering a run from the guests of the term before.
type hostSide struct {
	*seat
	// since is when the term began.
	since time.Duration

	lobby *lobby.Host
	// changed says that the lobby may differ from told, its last status.
	changed bool
	told    lobby.Status
	// reopening says that the server has yet to open the room for a rematch.
	reopening, starting bool
	startedAt, toldAt   time.Duration
	openedAt            time.Duration
	// In a room that matchmaking opened, gathering says that players may still come, and
	// lockedAsOver that it is locked because its run has ended.
	gathering, lockedAsOver bool
	// unseated is the host before this one, which such a room hardly waits for.
	unseated MemberID

	recovery *recovery
	steering steering

	// wantLocked is nil until this host has said.
	wantLocked *bool
	// dismissed holds what to tell the server of a guest, whenever it lists one
	// that this host has put out.
	dismissed map[MemberID]signal.Dismiss
	// heardAt is when a guest or the server last spoke.
	heardAt time.Duration
	// aliveAt is when it last told the server unasked that it runs, by the ticker's time.
	aliveAt time.Duration
	// standing says that the run stands still, since this may no longer be its host.
	standing bool
	// resigned says that it has asked the server to name another.
	resigned bool
}

func newHostSide(s *seat, former MemberID) *hostSide {
	h := &hostSide{seat: s, since: s.now, dismissed: map[MemberID]signal.Dismiss{}, heardAt: s.now, unseated: former}
	midRun := s.run != nil && !s.ended()
	if s.closed || midRun || s.mayHaveMissedEnd() {
		h.recovery = &recovery{former: former, since: s.now, believed: slices.Clone(s.roster)}
	} else {
		h.openLobby()
	}
	return h
}

func (h *hostSide) rosterChanged() {
	// The server's word on the host's own choices may be late, or never come.
	self := h.member(h.self)
	self.Pick, self.Ready = h.player.Pick, h.isReady
	h.reopening = h.reopening && h.closed
	h.repeatOrders()

	// A guest in a run may have lost only the server, and plays on.
	h.peers = slices.DeleteFunc(h.peers, func(p *peer) bool {
		m := h.member(p.id)
		if m == nil && p.stage != stageRun || m != nil && m.Claim != p.claim {
			h.dropLink(p)
			return true
		}
		return false
	})
	if h.lobby != nil {
		h.lobby.SetRoster(h.roster)
		h.changed = true
	}
	h.removeLeavers()
}

// roomBack says again what a lost connection may have swallowed.
func (h *hostSide) roomBack() {
	if h.has(rules.Migration) {
		// Should it be unseated, it may yet be the only one left with the run.
		h.tellRoom(signal.Report{Term: h.term, Able: true})
	}
	h.resigned = false
	h.reopening = false // so that the roster's check asks again
}

func (h *hostSide) roomLost(err error) {
	f := roomFailure(err)
	switch {
	case h.lobby != nil && !h.starting || h.recovery != nil && h.run == nil:
		h.fail(f)
	case h.has(rules.Migration) && (f.Cause == signal.UnknownSeat || f.Reason == ReasonRemoved):
		// The room has gone on under another host, and without this one.
		h.failRun(failure(ReasonRemoved, err))
	}
}

// attemptSpacing keeps one guest from making the host set up link after link.
const attemptSpacing = attemptGap / 4

func (h *hostSide) signalled(from MemberID, attempt uint8, data []byte) {
	m := h.member(from)
	if _, out := h.dismissed[from]; from == h.self || m == nil || out {
		return
	}
	p := h.peer(from)
	if p == nil {
		p = &peer{id: from, claim: m.Claim, attempt: attempt - 1, attemptAt: h.now - attemptSpacing}
		h.peers = append(h.peers, p)
	}
	switch {
	case attempt == p.attempt && p.link != nil:
		p.link.signal(data)
	case attempt == p.attempt:
	case attempt != p.nextAttempt || p.nextSignals == nil:
		p.nextAttempt, p.nextSignals = attempt, [][]byte{data}
	case len(p.nextSignals) < maxWaitingSignals:
		p.nextSignals = append(p.nextSignals, data)
	}
}

const maxWaitingSignals = 16

// answerOffer takes up a guest's newest attempt. After a sleep the host reads
// many at once, and only that one still lives.
func (h *hostSide) answerOffer(p *peer) {
	if _, out := h.dismissed[p.id]; p.nextSignals == nil || out || !h.connected || h.now-p.attemptAt < attemptSpacing {
		return
	}
	h.dropLink(p)
	h.newLink(p, p.nextAttempt, false)
	for _, data := range p.nextSignals {
		p.link.signal(data)
	}
	p.nextSignals = nil
}

func (h *hostSide) linkOpened(*peer) {}

func (h *hostSide) linkMessage(p *peer, m lobby.Message) {
	switch m := m.(type) {
	case lobby.Hello:
		h.hearHello(p, m)
	case lobby.Proof:
		h.hearProof(p, m)
	case lobby.Vouch:
		h.vouch(p, m.Nonce)
	case lobby.Note:
		if p.linked {
			h.keepNote(p.id, m.Data)
		}
	case lobby.Refit:
		h.refit(p, m.Loadout)
	case lobby.Verdict:
		h.hearVerdict(p, m)
	case lobby.Ending:
		h.hearEnding(p, signal.Ending(m))
	case lobby.Progress:
		h.hearProgress(p.id, m)
	case lobby.Part:
		if p.receiving != nil {
			h.receivePulled(p, m)
		}
	}
}

func (h *hostSide) welcome(p *peer) {
	switch owed := h.owedRun(p); {
	case owed != nil && h.recovery == nil:
		h.offer(p, owed)
	case h.lobby != nil:
		h.past.notePresent([]lobby.Linked{{ID: p.id}})
		h.lobby.Link(p.id, p.hello)
		h.changed, h.told = true, lobby.Status{} // so that this guest is answered
	case h.recovery != nil:
		h.hearOdd(p)
		p.send(lobby.Beat{})
	default:
		h.hearOdd(p)
		h.welcomeToRun(p)
	}
}

func (h *hostSide) linkUnreadable(p *peer) {
	h.expel(p.id, rules.Unreadable, removed("", "the host could not read this player's messages"))
}

func (h *hostSide) linkClosed(p *peer) {
	if h.recovery != nil && h.recovery.asked == p.id {
		h.distrust(p) // or a new link would start its time afresh
	}
	if h.lobby != nil {
		h.lobby.Unlink(p.id)
		h.changed = true
	}
	if h.run != nil && h.run.barrier != nil {
		h.run.barrier.Forget(h.run.session.SlotOf(lockstep.Peer(p.id)))
	}
}

func (h *hostSide) tick() {
	h.review()
	h.answerUnreadProbes()
	if h.watchLinks(); h.matchmade != nil {
		h.tickMatchmade()
	}
	h.startWanted()
	switch {
	case h.released:
	case h.run != nil && h.run.overruled():
		h.yield()
	case h.recovery != nil:
		h.recover()
	case h.lobby == nil:
		h.tickRun()
	case h.starting && h.loaded() && !h.holds() && (h.closed || !h.connected || h.now-h.startedAt >= rosterLimit):
		h.launch()
	default:
		h.tickLobby()
	}
}

// answerUnreadProbes keeps a starved host's lobby from a newcomer that has yet to link, and so
// does not hear it. The server's probe may wait here for longer than the server does.
func (h *hostSide) answerUnreadProbes() {
	atRisk := h.lobby != nil && h.has(rules.Migration) && h.client.starvation.starved()
	if atRisk && h.connected && h.wall-h.aliveAt >= beatInterval {
		h.aliveAt = h.wall
		h.tellRoom(signal.Alive{})
	}
}

func (h *hostSide) watchLinks() {
	h.heardAt = max(h.heardAt, h.serverHeardAt)
	for _, p := range h.peers {
		h.answerOffer(p)
		p.keepAlive(h.wall)
		if p.linked && p.stage != stageRun && h.now-p.heardAt >= silenceLimit {
			h.dropLink(p)
		}
		h.heardAt = max(h.heardAt, p.heardAt)
	}
	// A starved host's silence is its own, and between two connections it is easily unseated.
	silent := h.now-h.heardAt >= suspectAfter && !h.client.starvation.starved()
	if h.has(rules.Rejoin) && silent && h.hasCompany() {
		h.heardAt = h.now + suspectAfter
		h.suspectServer()
	}
}
