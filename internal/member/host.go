package member

import (
	"slices"
	"sort"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/messaging"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Host is the role of a room's host, for one term. It has a lobby, leads a run, or is
// recovering a run from the guests of the term before. Its lobby's state says which.
type Host struct {
	m     *Member
	lobby *lobby.Host
	// guests are the peers of the member's links, in the same order.
	guests []*remote
	// since is when the term began.
	since time.Duration

	// recovery is nil unless the lobby is undecided.
	recovery *recovery
	catchUp  catchUp
	outage   outage
	relay    messaging.Relay
	// note is the last that the flow has published.
	note []byte
	// toldOver says that the server has been told what follows from the run's end.
	toldOver bool
}

func newHost(m *Member) *Host {
	h := &Host{m: m, since: m.clock.Now}
	h.catchUp.h = h
	h.outage = outage{h: h, heardAt: m.clock.Now}
	return h
}

func (h *Host) begin(former signal.MemberID) {
	m := h.m
	h.lobby = lobby.NewHost(m.Player, former)
	h.openRelay()
	midRun := m.play != nil && !m.ended()
	if m.Server.Room.Started || midRun || m.mayHaveMissedEnd() {
		h.recovery = newRecovery(h, former)
	} else {
		h.openLobby(h.lobby.Open)
	}
}

func (h *Host) tick() {
	m := h.m
	h.tendLinks()
	h.outage.watchServer()
	h.relay.Tick(m.clock.Now)
	h.tellOver()
	h.catchUp.renewFinale()
	inLobby := h.lobby.State().BeforeRun()
	h.noteDownloads()
	h.lobby.Tick(m.clock.Now, m.Server.Connected())
	h.drain()
	switch {
	case m.released || inLobby:
	case m.Player.SitsOut:
		h.outage.decline()
	case m.play != nil && m.play.commit.Overruled():
		h.outage.yield()
	case h.recovery != nil:
		h.recovery.tick()
	default:
		h.catchUp.tick()
		h.outage.watchRun()
		h.reopenIfDeserted()
	}
}

// tellOver closes a match's room once its run has ended, so that nobody is sent there. It opens
// a party's, so that a friend can wait for the next run.
func (h *Host) tellOver() {
	m := h.m
	over := m.ended()
	switch {
	case over == h.toldOver:
	case m.Server.Room.Match != nil:
		m.Server.SetLocked(over)
	case over && h.lobby.State() != lobby.Closed:
		return
	case over && !m.has(rules.LateJoin):
		m.Server.Send(signal.Start{Over: true})
	}
	h.toldOver = over
}

func (h *Host) tendLinks() {
	for _, g := range h.guests {
		if g.peer.HasOffer() && h.m.Server.Connected() && !h.lobby.IsRemoved(g.peer.ID) {
			h.m.dropLink(g.peer)
			g.peer.Answer()
		}
		g.peer.KeepAlive()
		h.m.sharing.serve(g)
		// The session judges the silence of a guest in the run.
		judged := g.stage == inRun && !h.awaitsDownloads()
		if g.peer.Linked() && !judged && g.peer.Silence() >= lockstep.SilenceLimit {
			h.m.dropLink(g.peer)
		}
	}
}

// drain acts on all that the lobby wants. It follows each call of the lobby.
func (h *Host) drain() {
	m := h.m
	for out := h.lobby.Next(); out != nil && !m.released; out = h.lobby.Next() {
		switch out := out.(type) {
		case lobby.Tell:
			m.Server.Send(out.Message)
		case lobby.Admitted:
			h.admitted(h.guest(out.ID), out.Hello)
		case lobby.SatOut:
			h.catchUp.satOut(h.guest(out.ID), out.Out)
		case lobby.Refused:
			h.takeOutOfRun(out.ID, rules.Kicked)
		case lobby.Removed:
			if g := h.guest(out.ID); g != nil {
				m.dropLink(g.peer)
			}
		case lobby.Planned:
			if out.Save != nil {
				h.resume(out.Plan, out.Save)
			} else {
				h.launch(out.Plan)
			}
		case lobby.Declined:
			m.play.run.Remove(out.ID, rules.NotReady)
		case lobby.Begin:
			h.beginRun(out.Late)
		default:
			m.obey(out)
		}
	}
}

// obey acts on an output that means the same for a host and a guest.
func (m *Member) obey(out lobby.Output) {
	switch out := out.(type) {
	case lobby.Send:
		if p := m.links.Peer(out.To); p != nil {
			p.Send(peerlink.Reliable, lobby.Encode(out.Message))
		}
	case lobby.StatusChanged:
		m.owner.LobbyChanged()
	case lobby.ProgressChanged:
		m.owner.LoadChanged()
	case lobby.LoadFailed:
		m.FailLoad(out.Err)
	case lobby.Failed:
		m.owner.Fail(out.Err)
	}
}

func (h *Host) admitted(g *remote, hello lobby.Hello) {
	g.peer.MarkLinked()
	g.hello, g.admittedAt = hello, h.m.clock.Now
	g.shared, g.request = nil, nil
	h.m.sharing.serve(g)
	h.relay.Connect(g.peer.ID)
	h.catchUp.welcome(g)
	h.repeatNote(g) // after any plan, or the guest would take the host's run for one that it has no part in
}

// launch starts the run of a plan that has just gone out.
func (h *Host) launch(plan lobby.Plan) {
	h.m.startRun(plan)
	if !h.m.released {
		h.seatGuests(plan, inRun)
	}
}

// seatGuests puts those of a plan at a stage, and offers the run to the rest.
func (h *Host) seatGuests(plan lobby.Plan, at stage) {
	h.takeCharge()
	for _, seat := range plan.Seats {
		ofGuest := !seat.Bot && seat.Peer != lockstep.NoPeer && seat.Peer != h.m.Player.Self
		switch g := h.guest(seat.Peer); {
		case !ofGuest || seat.LocalIndex > 0:
		case h.lobby.SitsOut(seat.Peer): // it has a slot only so that the game has its MinPlayers
		case g != nil && g.peer.Linked():
			g.stage = at
		default:
			h.startWithout(seat.Peer)
		}
	}
	for _, g := range h.guests {
		if g.peer.Linked() && g.stage == inLobby {
			h.catchUp.welcomeToRun(g)
		}
	}
}

// startWithout deals with a player that has a slot in the plan, and has lost its link in the load.
func (h *Host) startWithout(id signal.MemberID) {
	m := h.m
	if m.has(rules.Rejoin) && m.Server.Member(id) != nil && !h.lobby.IsRemoved(id) {
		m.play.run.Session.Host().StepAway(id)
		return
	}
	h.expel(id, rules.Quit, leftOut(""))
}

// beginRun lets step 0 go ahead, without the guests that have not answered the plan.
func (h *Host) beginRun(late []signal.MemberID) {
	session := h.m.play.run.Session.Host()
	for _, id := range late {
		if h.m.has(rules.Rejoin) {
			session.StepAway(id)
		} else {
			session.Remove(id, rules.NotReady)
		}
	}
	session.Begin()
	h.shareSetup()
}

// openLobby takes the room to a lobby, which open opens.
func (h *Host) openLobby(open func(now time.Duration)) {
	if p := h.m.Player; p.Setup.Resumes && p.Save == nil {
		h.m.owner.Fail(errSaveLost) // rather than start a new game in its place
		return
	}
	for _, g := range h.guests {
		if h.m.ended() && h.lobby.SitsOut(g.peer.ID) {
			g.hello.Finished = h.m.Run().Ending() // it may have left too late to give up its slot, but is owed nothing
		}
	}
	open(h.m.clock.Now)
	h.drain()
	h.catchUp.relinkLaggards()
	h.m.returnToLobby()
	h.recovery = nil
	for _, g := range h.guests {
		g.stage = inLobby
		if g.peer.Linked() {
			h.catchUp.welcome(g)
		}
	}
}

func (h *Host) rosterChanged(reconnected bool) {
	m, server := h.m, h.m.Server
	if reconnected {
		h.outage.reconnected()
		h.toldOver = h.toldOver && server.Room.Match != nil
	}
	// The server's word on the host's own choices may be late, or never come.
	self := server.Member(m.Player.Self)
	server.ShowChoices(self)

	server.RepeatOrders()
	h.shareSetup()
	h.recordEnding()
	h.lobby.RosterChanged(reconnected)
	h.drain()

	// A guest in a run may have lost only the server, and plays on.
	for _, g := range slices.Clone(h.guests) {
		listed := server.Member(g.peer.ID)
		left, replaced := listed == nil, listed != nil && listed.Claim != g.claim
		if left && g.stage != inRun || replaced {
			m.dropLink(g.peer)
			m.links.Remove(g.peer)
			h.guests = slices.DeleteFunc(h.guests, func(other *remote) bool { return other == g })
		}
	}
	h.catchUp.removeLeavers()
}

// shareSetup keeps the server's copy of the setup fresh, in a room that can outlive its host.
// A match's room has its playlist instead.
func (h *Host) shareSetup() {
	m := h.m
	if inherited := m.has(rules.Migration) || m.owner.Party(); inherited && m.Server.Room.Match == nil {
		m.Server.ShareSetup(m.Player.Setup.Encode())
	}
}

// recordEnding has the server record an ending that was committed without it.
func (h *Host) recordEnding() {
	last, room := h.m.finished, &h.m.Server.Room
	if last.Run != 0 && h.m.has(rules.Migration) && !room.Ending.Covers(last.Run) {
		last.Term = room.Term
		h.m.Server.Send(last)
	}
}

func (h *Host) roomLost(err error) {
	m, state := h.m, h.lobby.State()
	cause := sigclient.CauseOf(err)
	// The room has gone on under another host, and without this one.
	deposed := m.has(rules.Migration) && (cause == signal.UnknownSeat || cause == signal.Removed)
	switch {
	case m.play == nil && state != lobby.Starting, m.Server.Dedicated(): // that must open another
		m.owner.Fail(err)
	case deposed && m.play != nil && m.play.run.Phase() == run.Running:
		m.owner.Fail(fault.Removed.Wrap(err))
	}
}

func (h *Host) hasHost() bool {
	cutOff := h.outage.holding && h.m.has(rules.Rejoin)
	return h.recovery == nil && !cutOff
}

func (h *Host) guest(id signal.MemberID) *remote {
	if i := slices.IndexFunc(h.guests, func(g *remote) bool { return g.peer.ID == id }); i >= 0 {
		return h.guests[i]
	}
	return nil
}

func (h *Host) signalled(from signal.MemberID, data []byte) {
	listed := h.m.Server.Member(from)
	if listed == nil || from == h.m.Player.Self || h.lobby.IsRemoved(from) {
		return
	}
	g := h.guest(from)
	isNew := g == nil
	if isNew {
		g = &remote{peer: h.m.links.AddGuest(from, data[0]), claim: listed.Claim}
		h.guests = append(h.guests, g)
		sort.SliceStable(h.guests, func(i, j int) bool { return h.guests[i].peer.ID < h.guests[j].peer.ID })
	}
	g.peer.Signal(data)
	if isNew {
		g.peer.Answer() // at once, since its first packet may follow by the relay
	}
}

func (h *Host) linkOpened(*peerlink.Peer) {}

func (h *Host) linkClosed(p *peerlink.Peer) {
	g := h.guest(p.ID)
	g.stage, g.offered = inLobby, nil
	h.lobby.Disconnect(p.ID)
	h.relay.Disconnect(p.ID)
	if h.recovery != nil {
		h.recovery.giveUpOn(p.ID)
	}
}

func (h *Host) hearLobby(p *peerlink.Peer, message lobby.Message) {
	g := h.guest(p.ID)
	if verdict, ok := message.(lobby.Verdict); ok && g.stage == checkingPlan {
		h.catchUp.hearVerdict(g, verdict)
		return
	}
	h.lobby.Receive(p.ID, message)
	h.drain()
}

func (h *Host) hear(p *peerlink.Peer, message wire.Message) {
	if !p.Linked() {
		return
	}
	switch message := message.(type) {
	case wire.Vouch:
		message.MAC = h.m.Server.Seat.Token.Vouch(message.Nonce)
		p.Send(peerlink.Unreliable, wire.Encode(message))
	case wire.Note:
		h.m.keepNote(p.ID, message.Data)
	case wire.Fetch:
		h.guest(p.ID).request = &message
	case wire.Ending:
		h.catchUp.hearEnding(h.guest(p.ID), signal.Ending(message))
	case wire.Chunk:
		if p.Transfer != nil {
			h.recovery.receive(h.guest(p.ID), message)
		}
	}
}

func (h *Host) unreadable(p *peerlink.Peer) {
	h.expel(p.ID, rules.Unreadable, removed("", "the host could not read this player's messages"))
}

// inTouch reports whether the host has recovered any run, and is not cut off.
func (h *Host) inTouch() bool {
	joining := h.m.Phase() == Joining
	return h.recovery == nil && !h.outage.holding && !joining
}

// hasCompany reports whether the room has anybody else who could link.
func (h *Host) hasCompany() bool {
	return slices.ContainsFunc(h.m.Server.Room.Members, func(other signal.Member) bool {
		return other.ID != h.m.Player.Self && !h.m.absent(other.ID)
	})
}

// young reports whether the term has only just begun.
func (h *Host) young() bool { return h.recovery != nil || h.m.clock.Since(h.since) < clock.ReturnLimit }
