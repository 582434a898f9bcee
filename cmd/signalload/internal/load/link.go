//go:build !js

package load

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	// These pace a guest's offers as package peerlink paces its attempts to link.
	answerLimit, attemptLimit, attemptGap = 3 * time.Second, 12 * time.Second, time.Second
	// overdueAfter is how long after it is due an exchange counts as trouble.
	overdueAfter = time.Second
)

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
	// fresh says that the last offer went after the last demand for proof, and proved that such a one was answered.
	fresh, proved bool
}

// demandProof asks for an exchange that starts no earlier than now.
func (l *link) demandProof(now time.Time) {
	l.fresh, l.proved = false, false
	if l.dueAt.After(now) {
		l.dueAt = now
	}
}

// heardHost returns the host, if its program is there and has not closed the link for a new term.
func (m *member) heardHost() *member {
	for _, host := range m.party.members {
		if m.linked && host.Hosting() && host.sameTerm(m) {
			return host
		}
	}
	return nil
}

func (m *member) sameTerm(other *member) bool {
	return m.Room.Term == other.Room.Term && m.Room.Host == other.Room.Host
}

func (m *member) unlink() {
	m.link = link{dueAt: m.dueAt, serial: m.serial}
	if m.Hosting() {
		m.dueAt = m.party.now
	}
	m.demandProof(m.party.now)
}

func (m *member) keepOffering() {
	p := m.party
	if !p.due(m.dueAt) {
		return
	}
	if p.due(m.dueAt.Add(overdueAfter)) {
		m.proved = false
		p.trouble(m, m.dueAt, "")
	}
	answerBy := m.sentAt.Add(min(attemptLimit, time.Duration(m.unanswered)*answerLimit))
	if m.pending && p.due(answerBy) {
		m.pending = false
		if p.resilient() {
			m.suspectServer()
		}
	}
	if m.pending || !m.Connected() || m.Room.Host == 0 {
		return
	}
	if m.unanswered == 0 || p.due(m.sentAt.Add(attemptGap)) {
		m.pending, m.fresh = true, true
		m.sentAt = p.now
		m.serial++
		m.unanswered++
		m.Send(signal.Relay{Peer: m.Room.Host, Data: offerData(m.serial, m.Seat.Self, m.Room.Host)})
	}
}

// offerData is an offer or its answer: a serial, both ends and filler.
func offerData(serial uint32, guest, host signal.MemberID) []byte {
	data := []byte(filler)
	for i, word := range []uint32{serial, uint32(guest), uint32(host)} {
		binary.BigEndian.PutUint32(data[4*i:], word)
	}
	return data
}

// onRelay tolerates repeats, and what was sent in another term.
func (m *member) onRelay(r signal.Relay) {
	p := m.party
	var serial uint32
	if len(r.Data) == offerBytes {
		serial = binary.BigEndian.Uint32(r.Data)
	}
	switch {
	case !m.Connected():
	case bytes.Equal(r.Data, offerData(serial, r.Peer, m.Seat.Self)):
		if m.Hosting() {
			m.Send(r)
		}
	case !bytes.Equal(r.Data, offerData(serial, m.Seat.Self, r.Peer)):
		p.lose(m, changedOffer, "")
	case m.pending && serial == m.serial:
		m.link = link{linked: true, dueAt: p.now, serial: serial, proved: m.fresh}
		if m.proved {
			m.dueAt = p.now.Add(p.OfferGap)
		}
		p.ledger.update(func() { p.ledger.Exchanges++ })
	}
}
