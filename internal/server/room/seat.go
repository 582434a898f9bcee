package room

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const (
	// redialLimit is just above the longest that a seated client waits for an answer.
	redialLimit = 10 * time.Second
	// retryWait is how long a newcomer whose Welcome was lost may go on trying.
	retryWait = 20 * time.Second
)

// seat is a line of the roster, and what only the server knows of that member.
type seat struct {
	signal.Member
	session // zero while Away

	join joinAttempt
	// able says that it could take over as host, and ableUnknown that a restart lost that.
	able, ableUnknown bool
	// catchingUp says that by its last word it is not able, but wants a part in the run.
	catchingUp bool
	// sitsOut is its last word that it waits for the next run, and skips the search that it has no part in.
	sitsOut bool
	skips   uint32
	ties    ties
	// awaited says that it is away only because of a restart, which the roster does not show.
	awaited     bool
	expires     time.Duration // when an Away seat ends
	missedUntil time.Duration // how long a search waits for an Away seat
}

// session is what starts afresh with each connection.
type session struct {
	conn     ConnID
	since    time.Duration
	welcomed bool
	// unsureUntil is how long a client that took its seat back may have yet to hear so.
	// If it hangs up by then, that may be only to try again.
	unsureUntil time.Duration
	// roundTrip is from the Welcome to its answer, once timed.
	roundTrip time.Duration
	timed     bool
	// reported says that it has sent a Report for this term, and hears what that said.
	reported, hears bool
	// silent says that it has ignored probes, and said nothing since.
	silent bool
	probes probes

	toldProgress    signal.Progress
	toldReservation record.Reservation
	askedFinale     bool
}

// joinAttempt is the Join by which a program took its seat. Until the program has had a
// Welcome, the Join's nonce stands in for the token and the claim that it lacks.
type joinAttempt struct {
	digest record.NonceDigest
	number uint32
	// pending says that the program has yet to answer a Welcome, and tokenless that it
	// cannot come back later without one.
	pending, tokenless bool
}

func (s *seat) connected() bool { return !s.Away }
func (s *seat) expected() bool  { return s.Expected }
func (s *seat) plays() bool     { return !s.Spectator }
func (s *seat) deaf() bool      { return s.reported && !s.hears }

// mayBelongTo keeps a seat's token from carrying another account past the host's admission check.
func (s *seat) mayBelongTo(subject signal.Subject) bool {
	return s.Subject == "" || subject == "" || s.Subject == subject
}

// present reports whether the member could be told to host now.
func (s *seat) present() bool { return s.plays() && s.connected() && !s.silent }

// mayCarryOn reports whether the member could host the run, as far as the server knows.
func (s *seat) mayCarryOn() bool { return s.plays() && (s.able || s.ableUnknown) }

// alive takes an Alive. A connection's first one answers its Welcome.
func (s *seat) alive(now time.Duration) {
	if !s.timed {
		s.timed, s.roundTrip = true, now-s.since
	}
	s.unsureUntil, s.join.pending = 0, false
}

// seats are in lobby order, the host first.
type seats []*seat

func (ss seats) find(match func(*seat) bool) *seat {
	if i := slices.IndexFunc(ss, match); i >= 0 {
		return ss[i]
	}
	return nil
}

func (ss seats) has(match func(*seat) bool) bool { return slices.ContainsFunc(ss, match) }

func (ss seats) byID(id signal.MemberID) *seat {
	return ss.find(func(s *seat) bool { return s.ID == id })
}

func (ss seats) byConn(conn ConnID) *seat {
	return ss.find(func(s *seat) bool { return s.connected() && s.conn == conn })
}

// byJoin returns the seat that an attempt of the same program took, or nil.
func (ss seats) byJoin(digest record.NonceDigest) *seat {
	return ss.find(func(s *seat) bool { return digest != 0 && s.join.digest == digest })
}

// defaultName numbers a newcomer by its place, or the next number not in use.
func (ss seats) defaultName(place int) string {
	if len(ss) == 0 {
		return "Host"
	}
	for n := place; ; n++ {
		name := "Guest " + strconv.Itoa(n)
		if !ss.has(func(s *seat) bool { return strings.EqualFold(s.Name, name) }) {
			return name
		}
	}
}

func isDefaultName(name string) bool {
	number, guest := strings.CutPrefix(name, "Guest ")
	return name == "Host" || guest && strings.Trim(number, "0123456789") == ""
}

// attach gives a seat to a connection.
func (r *room) attach(s *seat, conn ConnID) {
	s.session = session{conn: conn, since: r.hub.now}
	s.Away, s.Expected = false, false
	s.awaited = false
	s.Subject = cmp.Or(s.Subject, r.hub.config.Gate.Subject(conn))
	r.hub.conns[conn], r.changed = r, true
	if s == r.host() {
		r.detector.probes = probes{}
	}
}

// reattach gives a seat to a connection, in place of any that it has.
func (r *room) reattach(s *seat, conn ConnID) {
	if s.connected() {
		r.hub.close(s.conn, &signal.Error{Cause: signal.Replaced})
	}
	returns := !s.Expected
	r.attach(s, conn)
	if returns {
		s.unsureUntil = r.hub.now + redialLimit
	}
}

// drop takes a seat's connection away. Without a grace, or keep, the seat goes with it.
func (r *room) drop(s *seat, keep bool) {
	grace := r.Grace
	if s.join.pending && s.join.tokenless { // its program may never have heard of it
		grace = min(grace, retryWait)
	}
	if keep {
		grace = max(grace, seatWait)
	}
	if r.party.Reservation(s.ID) != nil {
		grace = max(grace, inMatchGrace)
	}
	if grace == 0 {
		r.remove(s)
		return
	}
	s.Away, s.session = true, session{}
	s.expires, s.missedUntil = r.hub.now+grace, r.hub.now+blipLimit
	r.changed = true
}

// expel ends a seat, and tells its connection why if it has one.
func (r *room) expel(s *seat, why *signal.Error) {
	if s.connected() {
		r.hub.close(s.conn, why)
	}
	r.remove(s)
}

func (r *room) remove(s *seat) {
	r.seats = slices.DeleteFunc(r.seats, func(other *seat) bool { return other == s })
	r.election.resign(s)
	r.changed = true
}
