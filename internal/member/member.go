// Package member is one member of a room, as a pure machine: a host or a guest, term by term.
//
// It keeps the links of the host star, and passes each message to the machine that it is for:
// the lobby, the run or the server's client. It moves guests between the lobby and the room's
// runs, votes on a silent host, and carries the run on when it is named the successor.
package member

import (
	"cmp"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/ending"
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

// Owner is the seat that a member acts for.
type Owner interface {
	run.Owner
	// Dial starts a connection to the server, and Go runs work that is too slow for a tick.
	Dial() sigclient.Conn
	Go(work func())
	// Party reports whether the room has searched for a match, and Matched whether it is that of one.
	Party() bool
	Matched() bool
	HasFlow() bool

	// LobbyChanged and LoadChanged say that [Member.Lobby] may have.
	LobbyChanged()
	LoadChanged()
	Syncing(received, total int)
	NoRematch(why string)
	// LoadFailed is told why this player's load came to nothing, even if the seat goes on.
	LoadFailed(err error)
	// UseContent replaces the player's game with one on the host's content.
	UseContent(set *content.Set)
	// Retiring comes before the member lets go of its run.
	Retiring(r *run.Run)
}

// Member is one seat's part in the room's protocol.
type Member struct {
	Server *sigclient.Client
	Player *lobby.Player
	Notes  Notes
	// Messages needs its Deliver.
	Messages messaging.Member

	owner   Owner
	env     run.Env
	clock   *clock.Clock
	links   *peerlink.Endpoint
	sharing sharing

	// role is nil until the first roster, and play unless there is a run.
	role role
	play *play
	// finished is the last ending that this seat has reported.
	finished signal.Ending
	finale   ending.Finale
	archive  ending.Archive
	released bool
}

// role is what a host and a guest do differently. Each lasts for one term.
type role interface {
	// tick follows the tick's messages, and comes before the run's steps.
	tick()
	rosterChanged(reconnected bool)
	roomLost(err error)
	// hasHost reports whether the run is in touch with one.
	hasHost() bool

	signalled(from signal.MemberID, data []byte)
	linkOpened(p *peerlink.Peer)
	linkClosed(p *peerlink.Peer)
	hear(p *peerlink.Peer, m wire.Message)
	hearLobby(p *peerlink.Peer, m lobby.Message)
	hearMessages(p *peerlink.Peer, packet messaging.Packet)
	unreadable(p *peerlink.Peer)
}

// New returns a member that is in no room yet: its Server has to Create, Join or PlayOffline.
// It fills in the owner and the links of env, and the owner of server.
func New(owner Owner, env run.Env, server sigclient.Config) *Member {
	m := &Member{owner: owner, env: env, clock: env.Clock, Player: env.Player}
	server.Owner = signalling{m}
	m.Server = sigclient.New(server)
	m.links = peerlink.NewEndpoint(m.clock, m.Server, owner.Go)
	m.env.Owner, m.env.Links = owner, m.links
	m.Player.Runs, m.sharing.m = runs{m}, m
	m.Messages.Keep = env.Spec.Grace
	return m
}

// PollLinks starts a tick. Links come before the server: what they say of the host is more exact.
func (m *Member) PollLinks() {
	for _, p := range m.links.Peers() {
		m.poll(p)
		if stalled := p.Tick(); stalled {
			m.dropLink(p)
		}
	}
}

func (m *Member) poll(p *peerlink.Peer) {
	for range peerlink.PollLimit {
		switch kind, data := p.Poll(); kind {
		case peerlink.Opened:
			m.role.linkOpened(p)
		case peerlink.Received:
			m.receive(p, data)
		case peerlink.Closed:
			m.dropLink(p)
		default:
			return
		}
	}
}

// receive passes a message to the machine that it is for. One of a later release is for none.
func (m *Member) receive(p *peerlink.Peer, data []byte) {
	switch wire.KindOf(data) {
	case wire.KindLockstep:
		m.receiveForRun(p, data)
	case wire.KindMessages:
		if packet, err := messaging.Decode(data); err != nil {
			m.role.unreadable(p)
		} else {
			m.role.hearMessages(p, packet)
		}
	default:
		m.receiveOther(p, data)
	}
}

func (m *Member) receiveOther(p *peerlink.Peer, data []byte) {
	own, ownErr := wire.Decode(data)
	forLobby, lobbyErr := lobby.Decode(data)
	switch chunk, _ := own.(wire.Chunk); {
	case cmp.Or(ownErr, lobbyErr) != nil:
		m.role.unreadable(p)
	case chunk.Desync && m.play != nil:
		m.play.run.ReceiveDesync(p, chunk)
	case chunk.Desync:
	case chunk.Content:
		m.sharing.receive(p, chunk)
	case chunk.Run:
		m.receiveBulk(p, chunk)
	case own != nil:
		m.role.hear(p, own)
	case forLobby != nil:
		m.role.hearLobby(p, forLobby)
	}
}

func (m *Member) receiveForRun(p *peerlink.Peer, data []byte) {
	if m.play != nil {
		m.play.run.Session.Receive(m.clock.Wall, p.ID, data)
	}
}

func (m *Member) receiveBulk(p *peerlink.Peer, chunk wire.Chunk) {
	data, whole, err := p.Bulk.Add(chunk, lockstep.MaxMessage)
	switch {
	case err != nil:
		m.role.unreadable(p)
	case whole:
		p.Bulk = peerlink.Download{}
		m.receiveForRun(p, data)
	}
}

// dropLink closes a link, and tells those who used it.
func (m *Member) dropLink(p *peerlink.Peer) {
	p.Close()
	if m.play != nil {
		m.play.run.Session.Disconnect(p.ID)
	}
	m.role.linkClosed(p)
}

// Hear takes an event of the server's client.
func (m *Member) Hear(e sigclient.Event) {
	m.Player.Identity.ServerNames = m.Server.Names
	switch e.Kind {
	case sigclient.Heard:
		m.hearServer(e.Message)
	case sigclient.Restored:
		if m.play != nil && !m.ended() && m.has(rules.Migration) {
			m.play.commit.Doubt()
		}
	case sigclient.RosterChanged:
		m.hearRoster(e.Change)
	case sigclient.Dropped:
		m.owner.Warn(e.Err)
	case sigclient.RoomLost:
		m.owner.Warn(e.Err)
		m.role.roomLost(e.Err)
	case sigclient.Refused:
		m.owner.Fail(e.Err)
	}
}

func (m *Member) hearServer(message signal.Message) {
	switch message := message.(type) {
	case signal.Relay:
		if len(message.Data) > 0 && m.Server.Connected() && m.takesSignal(message) {
			m.role.signalled(message.Peer, message.Data)
		}
	case signal.Packet:
		// At once, since a roster that follows may close the link.
		if p := m.links.OnAttempt(message.Peer, message.Data); p != nil {
			p.Packet(message.Data)
			m.poll(p)
		}
	case signal.Finale:
		if err := m.finale.Hear(message, m.clock.Now); err != nil {
			m.owner.Warn(err)
		}
	case signal.Probe:
		if g, ok := m.role.(*guest); ok {
			g.vote.probed(message.Nonce)
		}
	}
}

func (m *Member) takesSignal(relay signal.Relay) bool {
	onlyWaits := m.Host() != nil && !m.hasSlot(relay.Peer)
	takesNewLink := m.play == nil || m.resumable() || onlyWaits
	return takesNewLink || m.links.OnAttempt(relay.Peer, relay.Data) != nil
}

func (m *Member) hearRoster(change sigclient.Change) {
	room, player := &m.Server.Room, m.Player
	if change.First {
		m.enter()
	}
	player.Roster = *room
	if change.NewEnding {
		m.finale = ending.Finale{}
	}
	player.NoteRun(lockstep.Serial(room.Ending.Run))
	// A host's own setup is newer than the server's word on it.
	if change.NewSetup && m.Host() == nil && !m.Server.Dedicated() {
		if setup, err := lobby.DecodeSetup(room.Setup.Data); err == nil {
			player.Setup = setup
		}
	}
	if room.Match != nil {
		player.Setup.Settings = room.Match.Playlist.Settings
	}
	if change.NewTerm {
		m.beginTerm(change.Former)
	}
	m.role.rosterChanged(change.Back)
}

// enter notes who the room says that this member is.
func (m *Member) enter() {
	seat := m.Server.Seat
	m.Player.Self, m.Player.Identity.Code = seat.Self, seat.Code
	m.env.Claim, m.env.Spectate = lockstep.Claim(seat.Claim), m.Server.Player.Spectate
	m.env.Offline = m.Server.State() == sigclient.Offline
	m.links.SetSeat(seat.Self, seat.Claim)
}

// beginTerm is the one place where the role changes. Every link of the last term is closed,
// so none of its messages is heard again.
func (m *Member) beginTerm(former signal.MemberID) {
	m.Player.Roster = m.Server.Room
	if m.play != nil {
		m.play.run.Detach(m.Server.Room.Host)
		m.play.commit.NewTerm()
	}
	m.links.Reset()
	m.Messages.Connect(m.clock.Now, nil)
	if m.Server.Hosting() {
		m.Player.SitsOut = m.Player.SitsOut && m.Server.Room.Started && m.has(rules.Migration)
		m.sharing.forget()
		h := newHost(m)
		m.role = h
		h.begin(former)
	} else {
		m.role = newGuest(m)
	}
}

// TickRole follows the tick's messages.
func (m *Member) TickRole() {
	if m.role != nil {
		m.Messages.Tick(m.clock.Now)
		m.role.tick()
	}
}

// TickRun ends a tick with the run's steps.
func (m *Member) TickRun() {
	if m.play != nil {
		m.play.tick()
	}
	m.archive.Prune(m.Server, m.clock.Now)
}

// Release says goodbye and lets go of all but the run's last state. Unless it is final, the
// seat stays this player's for the game's grace.
func (m *Member) Release(final bool) {
	m.released = true
	if h := m.Host(); h != nil {
		h.relay.Tick(m.clock.Now) // what was said just before
		h.catchUp.bequeathFinale()
	}
	if m.play != nil {
		m.play.run.Leave(final)
		m.play.run.Close()
	}
	m.links.Close() // first, since the links' last words may have to go through the server
	m.Server.Close(final)
}

func (m *Member) has(netcode rules.Netcode) bool { return m.env.Spec.Netcode.Has(netcode) }

// resumable reports whether a link can be made, and used, in mid-run.
func (m *Member) resumable() bool { return m.has(rules.Rejoin) || m.has(rules.LateJoin) }

// leads reports whether the member hosts, and is past any recovery.
func (m *Member) leads() bool {
	h := m.Host()
	return h != nil && h.recovery == nil
}

// ended reports whether the run is over for good, after which no stop is a failure.
func (m *Member) ended() bool { return m.play != nil && m.play.run.Committed() }

// absent reports whether a member is known to answer no link for now.
func (m *Member) absent(id signal.MemberID) bool {
	other := m.Server.Member(id)
	return other != nil && (other.Playing || other.Expected)
}

// signalling is a member as a [sigclient.Owner].
type signalling struct{ m *Member }

func (s signalling) Dial() sigclient.Conn         { return s.m.owner.Dial() }
func (s signalling) Uses(conn peerlink.Conn) bool { return s.m.links.Uses(conn) }

func (s signalling) Needs() sigclient.Needs {
	return sigclient.Needs{Playing: s.m.play != nil, Relayed: s.m.links.NeedsServer(), HearsAll: s.m.links.HearsAll()}
}

// runs is a member as [lobby.Runs].
type runs struct{ m *Member }

func (r runs) HasSlot(id signal.MemberID) bool { return r.m.hasSlot(id) }
func (r runs) Played(id signal.MemberID) bool  { return r.m.archive.Played(id) }
func (r runs) Owes(id signal.MemberID) bool    { return r.m.archive.Owes(id) }
