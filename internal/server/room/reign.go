package room

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	probeEvery = time.Second
	// probeLimit is how long a host may leave a Probe unanswered.
	probeLimit = 2 * time.Second
	// reportWait is how long a new connection's guest may be hearing the host
	// without having said so.
	reportWait = time.Second
)

// reign is what starts afresh with each term.
type reign struct {
	term  uint32
	since stamp
	host  *member // nil while the room waits for a successor
	// resigned says that the host's program is gone, so that settle must
	// replace it. The host may no longer be among the members.
	resigned bool
	// heard says that a guest heard the host when the room last settled.
	heard   bool
	probes  probes
	dispute dispute
}

// probes is the server's own ear on a host that no guest hears, or on a guest
// that says it does when another does not.
type probes struct {
	running    bool
	next       time.Duration
	unanswered bool
	since      time.Duration // of the first that is unanswered
}

func (m *member) plays() bool { return !m.Spectator }

// present says that a member could be told to host now.
func (m *member) present() bool { return m.plays() && m.connected() && !m.silent }

func (r *room) resign(m *member) {
	r.resigned = r.resigned || m == r.host
}

func (r *room) report(m *member, report signal.Report) {
	m.able, m.untold = report.Able, false
	if report.Term == r.term {
		m.reported, m.hears = true, report.Hears
	}
}

// answered notes that a member's game runs.
func (r *room) answered(m *member) {
	m.silent, m.probes.unanswered = false, false
	if m == r.host {
		r.probes.unanswered, r.dispute = false, dispute{}
	}
}

// guest returns the first connected member but the host that matches, or nil.
func (r *room) guest(match func(*member) bool) *member {
	return r.find(func(m *member) bool { return m != r.host && m.connected() && match(m) })
}

func (r *room) successor() *member {
	return r.guest(func(m *member) bool { return m.present() && m.able })
}

// listen notes whether any guest hears the host. The grace of an away host runs
// only from when the last one stopped.
func (r *room) listen(now time.Duration) {
	for _, m := range r.members {
		if m.probes.unanswered && now >= m.probes.since+probeLimit {
			m.silent = true
		}
		if m.probes.unanswered && now >= m.probes.since+r.dispute.patience(m) {
			m.hears = false // it has vanished or frozen since it said so
		}
	}
	r.settleDispute(now)
	heard := r.host != nil && !r.dispute.unproven && r.guest(func(m *member) bool { return m.hears && m.plays() }) != nil
	if (heard || r.heard) && r.host.Away {
		r.host.expires = max(r.host.expires, now+r.Grace)
	}
	r.heard = heard
}

// govern replaces a host that is gone or that nobody hears. It returns false if
// the room cannot go on.
func (t turn) govern(r *room) bool {
	vacant := r.resigned || r.host == nil
	switch {
	case vacant && !r.handsOver():
		return false
	case vacant && t.now < r.namesFrom():
		r.vacate()
		return len(r.members) > 0 || r.held(t.now)
	case vacant:
		return t.fillVacancy(r)
	case t.now >= r.unseatsAt() && t.mayName(r):
		// Two frozen members would otherwise hand the room to each other forever.
		r.host.silent = r.host.connected()
		t.beginTerm(r, r.successor())
	}
	return true
}

// namesFrom returns the time from which another term may begin.
func (r *room) namesFrom() time.Duration {
	_, from := r.after(r.term)
	if r.restored != nil {
		return max(from, r.restored.heldUntil)
	}
	return from
}

// unseatsAt returns when the host loses its place, if nothing changes.
func (r *room) unseatsAt() (at time.Duration) {
	if !r.Migrate || r.host == nil || r.host.Expected || r.heard || r.successor() == nil {
		return never
	}
	if r.host.connected() {
		if !r.probes.unanswered {
			return never
		}
		at = r.probes.since + probeLimit
	}
	for _, m := range r.members {
		if m != r.host && m.connected() && !m.reported && !r.dispute.unproven {
			at = max(at, m.since+reportWait)
		}
	}
	return max(at, r.namesFrom())
}

func (t turn) fillVacancy(r *room) bool {
	next := r.successor()
	if next == nil && !r.has(func(m *member) bool { return r.Migrate && m.plays() && (m.able || m.untold) }) {
		// No run can be carried on, but anyone can host a lobby, and fetch a finale there.
		if r.orders.Started && r.finale.data != nil {
			r.reopen()
		}
		if r.orders.Started || !r.has((*member).plays) {
			return false
		}
		next = r.find((*member).present)
	}
	if next != nil && t.mayName(r) || r.host != nil && t.config.Cluster == nil {
		t.beginTerm(r, next)
	} else {
		r.vacate()
	}
	return true
}

// vacate leaves the term without a host.
func (r *room) vacate() {
	if r.host != nil {
		r.setReign(reign{term: r.term, since: r.since})
	}
}

// beginTerm names a host, or with nil says that there is none for now.
func (t turn) beginTerm(r *room, host *member) {
	term, _ := r.after(r.term)
	r.setReign(reign{term: term, since: t.revise(r), host: host})
}

func (r *room) setReign(next reign) {
	r.reign, r.changed = next, true
	for _, m := range r.members {
		m.reported, m.hears = false, false
	}
	r.seatHostFirst()
}

func (r *room) seatHostFirst() {
	if i := slices.Index(r.members, r.host); i > 0 {
		copy(r.members[1:], r.members[:i])
		r.members[0] = r.host
	}
}

// probe asks after a host while it has guests and none of them hears it. While
// some do and another has lost it, it asks after those that do.
func (t turn) probe(r *room) {
	hosted := r.Migrate && r.host != nil
	doubted := hosted && (r.dispute.open || r.guest((*member).deaf) != nil)
	for _, m := range r.members {
		if m.probes.keepUp(doubted && m != r.host && m.connected() && m.hears, t.now) {
			t.out.Send(m.conn, signal.Encode(t.guestProbe(r)))
		}
	}
	if hosted && r.probes.keepUp(r.host.connected() && !r.heard && r.guest((*member).connected) != nil, t.now) {
		t.out.Send(r.host.conn, signal.Encode(signal.Probe{}))
	}
}

// keepUp reports whether a probe is due, and counts it as sent.
func (p *probes) keepUp(wanted bool, now time.Duration) (due bool) {
	if !wanted {
		*p = probes{}
		return false
	}
	if p.running && now < p.next {
		return false
	}
	p.running, p.next = true, now+probeEvery
	if !p.unanswered {
		p.unanswered, p.since = true, now
	}
	return true
}
