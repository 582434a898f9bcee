//go:build !js

package load

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// These are package coop's, for a guest's attempts to link.
const (
	answerLimit, attemptLimit = 3 * time.Second, 12 * time.Second
	attemptGap                = time.Second
)

// overdueAfter is how long after it is due an exchange counts as trouble.
const overdueAfter = time.Second

// link is a guest's exchanges with its host. The first of a term stands for a direct
// link, which then lasts whatever befalls the server.
type link struct {
	linked bool
	// dueAt is when the next exchange is wanted. It stays until that one is answered.
	dueAt time.Time
	// pending says that the offer of this serial and time awaits its answer.
	pending    bool
	serial     uint32
	sentAt     time.Time
	unanswered int
	// sentIn is the party's proof when the last offer went, and proved that of the last answered.
	sentIn, proved proof
}

// hears says that the host's program is there, and has not closed the link for a new term.
func (m *member) hears() bool {
	return m.linked && slices.ContainsFunc(m.party.members, func(host *member) bool {
		return host.hosts() && host.self == m.roster.Host && host.roster.Term == m.roster.Term
	})
}

func (m *member) unlink() {
	if m.hosts() {
		m.dueAt = m.party.now
	}
	m.linked, m.pending, m.unanswered, m.proved = false, false, 0, 0
	m.hurry()
}

func (m *member) hurry() {
	if m.dueAt.After(m.party.now) {
		m.dueAt = m.party.now
	}
}

func (m *member) keepOffering() {
	p := m.party
	if !p.due(m.dueAt) {
		return
	}
	if p.due(m.dueAt.Add(overdueAfter)) {
		m.proved = 0
		p.trouble(m, m.dueAt, "")
	}
	if m.pending && p.due(m.answerBy()) {
		if m.pending = false; p.resilient {
			m.suspectServer()
		}
	}
	if m.pending || !m.connected || m.roster.Host == 0 {
		return
	}
	if m.unanswered == 0 || p.due(m.sentAt.Add(attemptGap)) {
		m.pending, m.sentAt, m.sentIn = true, p.now, p.proof
		m.serial++
		m.unanswered++
		m.line.send(signal.Relay{Peer: m.roster.Host, Data: offerData(m.serial, m.self, m.roster.Host)})
		p.wakeBy(m.answerBy())
	}
}

func (m *member) answerBy() time.Time {
	return m.sentAt.Add(min(attemptLimit, time.Duration(m.unanswered)*answerLimit))
}

// offerData is an offer or its answer: a serial, both ends and filler.
func offerData(serial uint32, guest, host signal.MemberID) []byte {
	data := []byte(filler)
	for i, word := range []uint32{serial, uint32(guest), uint32(host)} {
		binary.BigEndian.PutUint32(data[4*i:], word)
	}
	return data
}

// onRelay bears repeats, and what was sent under another term.
func (m *member) onRelay(r signal.Relay) {
	p := m.party
	var serial uint32
	if len(r.Data) == offerBytes {
		serial = binary.BigEndian.Uint32(r.Data)
	}
	switch {
	case bytes.Equal(r.Data, offerData(serial, r.Peer, m.self)):
		if m.hosts() {
			m.line.send(r)
		}
	case !bytes.Equal(r.Data, offerData(serial, m.self, r.Peer)):
		p.lose(m, &signal.Error{Cause: changedOffer})
	case m.pending && serial == m.serial:
		m.linked, m.pending, m.unanswered, m.proved, m.dueAt = true, false, 0, m.sentIn, p.now
		if m.proved == p.proof {
			m.dueAt = p.now.Add(p.OfferGap)
		}
		p.ledger.count(func(t *Tally) { t.Exchanges++ })
	}
}
