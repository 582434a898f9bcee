//go:build !js

package load

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/signal"
)

// retryGap is how long a player who was turned away takes to try again, on average.
const retryGap = time.Second

// These are what a member finds by itself, in the form of causes.
const (
	staleRoster  signal.Cause = "stale roster"
	suspicion    signal.Cause = "reconnected for want of an answer"
	anotherCode  signal.Cause = "welcomed under another code"
	changedOffer signal.Cause = "an offer arrived changed"
	notWhole     signal.Cause = "not whole by the end"
)

// member is a player in a run on direct links, and the owner of a real signalling client.
// It acts only on what its own connections and links would tell it.
type member struct {
	*sigclient.Client
	link

	party *party
	route *route
	// enterAt is when a fresh client is to create or join the room, and zero once it has.
	enterAt time.Time
	// reported is what the server knows, or zero.
	reported signal.Report
}

// start gives the member a fresh client, as a player gets for each try at a room.
func (m *member) start(enterAt time.Time) {
	config := sigclient.Config{Owner: m, Clock: &m.party.clock, Spec: m.party.spec}
	rand.Read(config.Nonce[:])
	m.Client, m.enterAt = sigclient.New(config), enterAt
}

// Dial starts a connection that wakes the party. The host log sees all its rosters, even those
// that the client refuses or no longer reads.
func (m *member) Dial() sigclient.Conn {
	p, c := m.party, newConn()
	var code signal.Code
	p.conns.Go(func() {
		defer p.wake()
		c.run(m.route, signald{}, func(message signal.Message) {
			switch message := message.(type) {
			case signal.Welcome:
				code = message.Code
			case signal.Roster:
				p.hosts.note(p.ledger, term{code, message.Term}, message.Host)
			}
			c.put(c.inbox, message)
			p.wake()
		})
	})
	return c
}

func (m *member) Uses(peerlink.Conn) bool { return false }

func (m *member) Needs() sigclient.Needs {
	return sigclient.Needs{Playing: true, HearsAll: m.Hosting() || m.heardHost() != nil}
}

func (m *member) entering() bool     { return m.State() == sigclient.Entering }
func (m *member) disconnected() bool { return !m.Connected() }
func (m *member) unproved() bool     { return !m.Hosting() && !m.proved }

// poll acts on all that the client has heard.
func (m *member) poll() {
	for e := m.Poll(); e != nil && !m.party.ended; e = m.Poll() {
		switch e.Kind {
		case sigclient.Heard:
			m.hear(e.Message)
		case sigclient.RosterChanged:
			m.onRoster(e.Change)
		case sigclient.Dropped:
			m.onDropped(e.Err)
		case sigclient.Refused:
			m.Close(true)
			m.start(m.party.now.Add(about(retryGap)))
		}
	}
}

func (m *member) hear(message signal.Message) {
	switch message := message.(type) {
	case signal.Relay:
		m.onRelay(message)
	case signal.Probe:
		m.reported = signal.Report{}
		if host := m.heardHost(); host != nil && message.Nonce != (signal.Nonce{}) {
			m.Send(signal.Vouch{Nonce: message.Nonce, MAC: host.Seat.Token.Vouch(message.Nonce)})
		}
	}
}

func (m *member) onRoster(change sigclient.Change) {
	p := m.party
	if p.code != "" && m.Seat.Code != p.code {
		p.lose(m, anotherCode, "")
		return
	}
	p.code = m.Seat.Code
	if change.NewTerm {
		m.unlink()
	}
	if change.Back {
		m.reported, m.pending = signal.Report{}, false
		p.seated()
	}
}

// onDropped takes the server's own cause, where the client would choose one for a player.
func (m *member) onDropped(err error) {
	p := m.party
	p.ledger.update(func() { p.ledger.failure = err })
	end, _ := errors.AsType[*signal.Error](err) // a connection ends with no other kind
	switch {
	case m.entering():
		p.trouble(m, p.now, "newcomer: "+end.Cause)
	case m.Lost() || end.Cause == signal.Replaced:
		p.lose(m, end.Cause, end.Text)
	case end == sigclient.ErrStaleRoom:
		p.trouble(m, p.now, staleRoster)
	default:
		p.trouble(m, p.now, end.Cause)
	}
}

// step does what is due.
func (m *member) step() {
	p := m.party
	if !m.Hosting() {
		m.keepOffering()
	}
	if m.Room.Host == 0 && p.clock.Since(m.Outage.HeardAt) >= 2*clock.SuspectAfter {
		m.suspectServer() // with no host, no link would show that the connection is dead
	}
	report := signal.Report{Term: m.Room.Term, Hears: m.heardHost() != nil, Able: true}
	if m.Connected() && report != m.reported {
		m.reported = report
		m.Send(report)
	}
	switch {
	case m.enterAt.IsZero():
		m.Tick()
	case !p.due(m.enterAt):
	case p.code == "":
		m.enterAt = time.Time{}
		m.Create("", false)
	default:
		m.enterAt = time.Time{}
		m.Join(p.code, sigclient.Stored{})
	}
}

func (m *member) suspectServer() {
	if m.Connected() {
		m.party.trouble(m, m.party.now, suspicion)
		m.Suspect()
	}
}

// leave says goodbye if there is a connection to say it on.
func (m *member) leave() {
	m.Quit()
	m.Close(true)
}
