package room

import (
	"cmp"
	"crypto/hmac"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const (
	probeEvery = time.Second
	// probeLimit is how long a member may leave a Probe unanswered. A near host that has
	// vanished from a run gets only quickLimit, which still allows for a lost packet.
	probeLimit, quickLimit = 2 * time.Second, 450 * time.Millisecond
	// reportWait is how long a new connection's guest may be hearing the host
	// without having said so.
	reportWait = time.Second
	// vouchLimit is how long guests who say that they hear the host have to prove it. A proof
	// takes four legs, and this leaves room for a dozen lost packets at 300 ms each way.
	vouchLimit = 10 * time.Second
)

// detector is the failure detector of one term's host. It goes by what the guests report,
// and probes the host itself when none of them hears it.
type detector struct {
	room *room
	// heard says that a guest heard the host when the room last settled, and met that one has in this term.
	heard, met bool
	probes     probes
	dispute    dispute
}

// dispute is open while one guest does not hear the host and another may. It belongs to
// the room, so that no guest can start it afresh by reconnecting.
type dispute struct {
	open bool
	// aliveAt is when the host was last known to live, or the dispute opened.
	aliveAt time.Duration
	// proven says that a proof has come, and unproven that the guests' word no longer counts.
	proven, unproven bool
}

// reset forgets all that was known of the last host.
func (d *detector) reset() {
	*d = detector{room: d.room}
	for _, s := range d.room.seats {
		s.reported, s.hears = false, false
	}
}

// heardFrom notes that a member's game runs, and reports whether any answer was awaited.
func (d *detector) heardFrom(s *seat) (awaited bool) {
	awaited = s.silent || s.probes.unanswered || d.probes.unanswered
	s.silent, s.probes.unanswered = false, false
	if s == d.room.host() {
		d.probes.unanswered, d.dispute = false, dispute{}
	}
	return awaited
}

// listen notes whether any guest hears the host. The grace of an away host runs
// only from when the last one stopped.
func (d *detector) listen() {
	r, now := d.room, d.room.hub.now
	for _, s := range r.seats {
		if s.probes.unanswered && now >= s.probes.since+probeLimit {
			s.silent = true
		}
		if s.probes.unanswered && now >= s.probes.since+d.patience(s) {
			s.hears = false // it has vanished or frozen since it said so
		}
	}
	d.settleDispute()
	host := r.host()
	heard := host != nil && !d.dispute.unproven && r.guest(func(s *seat) bool { return s.hears && s.plays() }) != nil
	if (heard || d.heard) && host.Away {
		host.expires = max(host.expires, now+r.Grace)
	}
	d.heard, d.met = heard, d.met || heard
}

// reached notes that a member's machine is there, though its game may be frozen. That only puts a deadline off.
func (d *detector) reached(s *seat) {
	if s == d.room.host() {
		d.probes.reached = true
	}
}

// hostPatience returns how long the host may leave a probe unanswered. One that is only busy, or yet
// to link, or whose silence holds up no play, gets the most.
func (d *detector) hostPatience() time.Duration {
	const roundTrips = 8
	host := d.room.host()
	playing := d.room.orders.Started && !d.room.ending.current
	if d.probes.reached || !d.met || !host.timed || !playing {
		return probeLimit
	}
	return min(probeLimit, max(quickLimit, roundTrips*host.roundTrip))
}

// patience returns how long a guest that leaves a probe unanswered still counts as hearing.
// One that has vanished with the host should be dropped soon, but one on a bad link never.
func (d *detector) patience(s *seat) time.Duration {
	const roundTrips = 16 // each lost packet costs one
	switch {
	case !d.dispute.open:
		return probeLimit
	case d.dispute.proven:
		return vouchLimit
	}
	return min(vouchLimit, max(probeLimit, roundTrips*s.roundTrip))
}

func (d *detector) settleDispute() {
	r := d.room
	provable := r.Migrate && r.host() != nil && r.host().Vouches
	if !provable || r.guest(func(s *seat) bool { return !s.hears }) == nil {
		d.dispute = dispute{}
		return
	}
	if !d.dispute.open && r.guest((*seat).deaf) != nil && r.guest(func(s *seat) bool { return !s.deaf() }) != nil {
		d.dispute = dispute{open: true, aliveAt: r.hub.now}
	}
	d.dispute.unproven = d.dispute.open && r.hub.now >= d.dispute.aliveAt+vouchLimit
}

// vouch ignores a wrong proof, which may be of the last host or the last server.
func (d *detector) vouch(m signal.Vouch) {
	r, h := d.room, d.room.hub
	if !d.dispute.open || r.host() == nil {
		return
	}
	askedAt := record.ChallengedAt(m.Nonce).Sub(h.epoch)
	want := r.token(r.host()).Vouch(h.signer.Challenge(r.id, h.epoch.Add(askedAt)))
	if askedAt <= h.now && hmac.Equal(want[:], m.MAC[:]) {
		d.dispute.aliveAt = max(d.dispute.aliveAt, askedAt)
		d.dispute.proven = true
	}
}

// failsAt returns when the room's host counts as failed, if nothing changes.
func (d *detector) failsAt() (at time.Duration) {
	host := d.room.host()
	if d.heard || host.connected() && !d.probes.unanswered {
		return never
	}
	if host.connected() {
		at = d.probes.since + d.hostPatience()
	}
	for _, s := range d.room.seats {
		yetToReport := s != host && s.connected() && !s.reported
		if yetToReport && !d.dispute.unproven {
			at = max(at, s.since+reportWait)
		}
	}
	return at
}

// probe asks after a host while it has guests and none of them hears it. While some do and
// another has lost it, it asks after those that do, and in a dispute for a proof.
func (d *detector) probe() {
	r, h, host := d.room, d.room.hub, d.room.host()
	hosted := r.Migrate && host != nil
	doubted := hosted && (d.dispute.open || r.guest((*seat).deaf) != nil)
	for _, s := range r.seats {
		witness := s != host && s.connected() && s.hears
		if s.probes.keepUp(doubted && witness, h.now) {
			var probe signal.Probe
			if d.dispute.open {
				probe.Nonce = h.signer.Challenge(r.id, h.stamp())
			}
			h.send(s.conn, probe)
		}
	}
	if hosted && d.probes.keepUp(host.connected() && !d.heard && r.guest((*seat).connected) != nil, h.now) {
		h.send(host.conn, signal.Probe{})
	}
}

// deadline returns when the next probe is due, or the guests' word stops counting.
func (d *detector) deadline() time.Duration {
	due := d.probes.deadline()
	if d.dispute.open && !d.dispute.unproven {
		due = min(due, d.dispute.aliveAt+vouchLimit)
	}
	for _, s := range d.room.seats {
		due = min(due, s.probes.deadline())
	}
	return due
}

// probes are those that one member is being sent.
type probes struct {
	next       time.Duration // zero while none is wanted
	unanswered bool
	since      time.Duration // of the first that is unanswered
	reached    bool          // its connection has answered since
}

func (p *probes) deadline() time.Duration { return cmp.Or(p.next, never) }

// keepUp reports whether a probe is due, and counts it as sent.
func (p *probes) keepUp(wanted bool, now time.Duration) (due bool) {
	if !wanted {
		*p = probes{}
		return false
	}
	if now < p.next {
		return false
	}
	p.next = now + probeEvery
	if !p.unanswered {
		p.unanswered, p.since, p.reached = true, now, false
	}
	return true
}
