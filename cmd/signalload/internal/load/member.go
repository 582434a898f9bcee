//go:build !js

package load

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// These are package coop's, for a run on direct links.
const (
	firstBackOff, longestBackOff = 200 * time.Millisecond, 3 * time.Second
	crowdSpread                  = 2 * time.Second
	openLimit, redialLimit       = 20 * time.Second, 3 * time.Second
	restoreLimit                 = 15 * time.Second
	// vacancyLimit is the silence that a guest with no host bears from the server.
	vacancyLimit = 6 * time.Second
)

// passing lists the causes after which the seat may still be there.
var passing = []signal.Cause{
	signal.Lost, signal.Unreachable, signal.TooSlow, signal.ShuttingDown, signal.Unavailable, signal.Restoring,
	signal.ServerFull, signal.AddressFull, signal.TooManyGuesses, staleRoster,
}

// These are what a member finds by itself, in the form of causes.
const (
	staleRoster  signal.Cause = "stale roster"
	suspicion    signal.Cause = "reconnected for want of an answer"
	anotherCode  signal.Cause = "welcomed under another code"
	changedOffer signal.Cause = "an offer arrived changed"
	notWhole     signal.Cause = "not whole by the end"
)

// member is a player's seat through all its connections. It acts only on what its own
// connections and links would tell it.
type member struct {
	link

	party *party
	// line is nil between attempts. suspected is the one that a first attempt is to replace.
	line, suspected *line
	node            int

	self   signal.MemberID
	token  signal.Token
	claim  uint32
	roster signal.Roster
	// entered says that it has had a roster, and connected that line has brought one.
	entered, connected bool

	reported signal.Report
	told     bool

	dialedAt, redialAt, heardAt, welcomedAt time.Time
	failures                                int
}

func (m *member) hosts() bool { return m.entered && m.roster.Host == m.self }

func (m *member) step() {
	p := m.party
	switch {
	case m.line == nil && p.due(m.redialAt):
		m.dial()
		p.wakeBy(m.dialedAt.Add(m.dialLimit()))
	case m.line != nil && !m.connected && p.due(m.dialedAt.Add(m.dialLimit())):
		m.onError(&signal.Error{Cause: signal.Unreachable})
	case m.connected && m.roster.Host == 0 && p.due(m.heardAt.Add(vacancyLimit)):
		m.suspectServer()
	}
	if !m.hosts() {
		m.keepOffering()
	}
	report := signal.Report{Term: m.roster.Term, Hears: m.hears(), Able: true}
	if m.connected && (!m.told || report != m.reported) {
		m.reported, m.told = report, true
		m.line.send(report)
	}
}

func (m *member) dial() {
	p := m.party
	m.line, m.dialedAt = p.connect(m), p.now
	switch {
	case p.code != "":
		m.line.send(signal.Join{Version: signal.Version, Game: game, Code: p.code, Token: m.token, Claim: m.claim, Record: m.roster.Record})
	case p.resilient:
		m.line.send(createResilient)
	default:
		m.line.send(createClassic)
	}
}

func (m *member) dialLimit() time.Duration {
	if !m.entered {
		return openLimit
	}
	return redialLimit + min(2*redialLimit, time.Duration(m.failures)*time.Second)
}

func (m *member) onMessage(message signal.Message) {
	p := m.party
	m.heardAt = p.now
	switch message := message.(type) {
	case signal.Welcome:
		if p.code != "" && message.Code != p.code {
			p.lose(m, &signal.Error{Cause: anotherCode})
			return
		}
		if m.token == "" {
			m.welcomedAt = p.now
		} else {
			m.line.send(signal.Alive{})
		}
		p.code, m.self, m.token, m.claim = message.Code, message.Self, message.Token, message.Claim
	case signal.Roster:
		m.onRoster(message)
	case signal.Relay:
		if m.connected {
			m.onRelay(message)
		}
	case signal.Probe:
		m.line.send(signal.Alive{})
		m.told = false
	}
}

func (m *member) onRoster(r signal.Roster) {
	last := m.roster
	if m.entered && (r.Term < last.Term || r.Term == last.Term && r.Host != last.Host && r.Host != 0) {
		m.onError(&signal.Error{Cause: staleRoster})
		return
	}
	if !m.entered || r.Term != last.Term || r.Host != last.Host {
		m.unlink()
	}
	m.roster, m.entered = r, true
	if !m.connected {
		m.connected, m.told, m.failures = true, false, 0
		m.dropSuspected()
		m.party.seated()
	}
}

func (m *member) onError(err *signal.Error) {
	p, dropped := m.party, m.connected
	m.dropSuspected()
	m.retire().hangUp()
	p.ledger.noteFailure(err)
	passes := slices.Contains(passing, err.Cause)
	switch {
	case !m.entered:
		// coop would tell a newcomer of most of these, and the player would try again.
		p.trouble(m, p.now, "newcomer: "+err.Cause)
		if !passes || p.now.Sub(m.welcomedAt) >= restoreLimit {
			m.token, m.claim = "", 0
			p.forgetUnopened()
		}
	case !passes:
		p.lose(m, err)
		return
	default:
		p.trouble(m, p.now, err.Cause)
	}
	half := min(longestBackOff, firstBackOff<<min(m.failures, 8)) / 2
	wait := half + rand.N(half)
	if dropped && (err.Cause == signal.ShuttingDown || err.Cause == signal.Lost && (m.hosts() || m.hears())) {
		wait = rand.N(crowdSpread)
	}
	m.redialAt = p.now.Add(wait)
	m.failures++
	p.wakeBy(m.redialAt)
}

// suspectServer makes a new connection in place of one that may be dead. The old one
// stays open meanwhile, or the seat would be marked away.
func (m *member) suspectServer() {
	p := m.party
	p.trouble(m, p.now, suspicion)
	m.suspected, m.redialAt = m.retire(), p.now
	p.wakeBy(m.redialAt)
}

// retire gives the line up, and turns to the next node.
func (m *member) retire() *line {
	l := m.line
	m.line, m.connected, m.pending, m.node = nil, false, false, int(l.node.Load())+1
	return l
}

func (m *member) dropSuspected() {
	if m.suspected != nil {
		m.suspected.hangUp()
		m.suspected = nil
	}
}

// leave says goodbye if there is a connection to say it on, and never tries again.
func (m *member) leave() {
	m.dropSuspected()
	if m.line != nil {
		m.line.send(signal.Leave{})
		time.AfterFunc(leaveLimit, m.line.hangUp)
	}
	m.line, m.connected = nil, false
}
