package room

import (
	"crypto/hmac"
	"encoding/binary"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// vouchLimit is how long guests who say that they hear the host have to prove it. A proof
// takes four legs, and this leaves room for a dozen lost packets at 300 ms each way.
const vouchLimit = 10 * time.Second

// dispute is open while one guest does not hear the host and another may. It belongs to
// the room, so that no guest can start it afresh by reconnecting.
type dispute struct {
	open bool
	// aliveAt is when the host was last known to live, or the dispute opened.
	aliveAt time.Duration
	// proven says that a proof has come, and unproven that the guests' word no longer counts.
	proven, unproven bool
}

// deadline returns when the guests' word stops counting, if nothing changes.
func (d dispute) deadline() time.Duration {
	if !d.open || d.unproven {
		return never
	}
	return d.aliveAt + vouchLimit
}

// patience returns how long a guest that leaves a probe unanswered still counts as hearing.
// One that has vanished with the host should be dropped soon, but one on a bad link never.
func (d dispute) patience(m *member) time.Duration {
	const roundTrips = 16 // each lost packet costs one
	switch {
	case !d.open:
		return probeLimit
	case d.proven:
		return vouchLimit
	}
	return min(vouchLimit, max(probeLimit, roundTrips*m.roundTrip))
}

// alive times the answer to a Welcome, which is a connection's first Alive.
func (m *member) alive(now time.Duration) {
	if !m.timed {
		m.timed, m.roundTrip = true, now-m.since
	}
	m.unsureUntil, m.entry.pending = 0, false
}

func (m *member) deaf() bool { return m.reported && !m.hears }

func (r *room) settleDispute(now time.Duration) {
	provable := r.Migrate && r.host != nil && r.host.Vouches
	if !provable || r.guest(func(m *member) bool { return !m.hears }) == nil {
		r.dispute = dispute{}
		return
	}
	if !r.dispute.open && r.guest((*member).deaf) != nil && r.guest(func(m *member) bool { return !m.deaf() }) != nil {
		r.dispute = dispute{open: true, aliveAt: now}
	}
	r.dispute.unproven = r.dispute.open && now >= r.dispute.aliveAt+vouchLimit
}

// nonceAt is a time and its seal, so that a guest cannot get proofs ahead of time and the
// room need not remember what it has asked.
func (t turn) nonceAt(r *room, at time.Duration) (nonce signal.Nonce) {
	binary.BigEndian.PutUint64(nonce[:], uint64(t.stamp(at)))
	proof := t.signer.seal(forVouch, nonce[:8], string(r.id[:]))
	copy(nonce[8:], proof[:])
	return nonce
}

// guestProbe asks for a proof while there is a dispute.
func (t turn) guestProbe(r *room) signal.Probe {
	if !r.dispute.open {
		return signal.Probe{}
	}
	return signal.Probe{Nonce: t.nonceAt(r, t.now)}
}

// vouch ignores a wrong proof, which may be of the last host or the last server.
func (t turn) vouch(r *room, m signal.Vouch) {
	if !r.dispute.open || r.host == nil {
		return
	}
	askedAt := t.time(stamp(binary.BigEndian.Uint64(m.Nonce[:])))
	nonce := t.nonceAt(r, askedAt)
	want := t.tokenOf(r, r.host).Vouch(nonce)
	if askedAt <= t.now && hmac.Equal(want[:], m.MAC[:]) {
		r.dispute.aliveAt = max(r.dispute.aliveAt, askedAt)
		r.dispute.proven = true
	}
}
