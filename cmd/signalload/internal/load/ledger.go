//go:build !js

package load

import (
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// calmGap is the time with no room in trouble that parts two disturbances.
const calmGap = 2 * time.Second

// Outcome is how rooms have fared in a trial.
type Outcome struct {
	// Began is when all rooms were first open.
	Began time.Time
	// Rooms counts those opened, Exchanges the offers answered, and Terms the successors named.
	Rooms, Exchanges, Terms int
	// Troubled is how many rooms are in an outage now.
	Troubled     int
	Losses       []Loss
	DoubledTerms []DoubledTerm
	// Disturbances are known only at the end.
	Disturbances []Disturbance
}

// Loss is a room in which a member got a final cause, or that was not whole by the end.
type Loss struct {
	At      time.Time
	Code    signal.Code
	Netcode rules.Netcode
	Cause   signal.Cause
	Text    string
}

// DoubledTerm is a term for which rosters showed two hosts.
type DoubledTerm struct {
	At    time.Time
	Code  signal.Code
	Term  uint32
	Hosts [2]signal.MemberID
}

// Disturbance is outages that overlap, or nearly. A room's outage runs from a lost
// connection, a refusal or the time at which an overdue exchange was due, until all
// its members are in under its code and every guest has exchanged offers again.
type Disturbance struct {
	Began, Ended time.Time
	// Members counts those that met trouble themselves, and Lost the rooms that never recovered.
	Rooms, Members, Lost int
	// Recovery is the outages' lengths. SameHost and NewHost part them by whether the
	// room also needed a successor.
	Recovery, SameHost, NewHost Spread
	// Seated is the time until all members were first in again, where any had to connect.
	// Offers may then still wait for their next attempt.
	Seated Spread
	// Causes counts what ended connections and attempts.
	Causes map[signal.Cause]int
}

type outage struct {
	// seated is zero if nobody connected, and recovered if the room was lost.
	began, seated, recovered time.Time
	// term is that in which it began.
	term    uint32
	newHost bool
	members map[*member]bool
	causes  []signal.Cause
}

// term has a code since a Create that is tried again opens another room.
type term struct {
	code   signal.Code
	number uint32
}

// hostLog has every host that a room's rosters have shown for a term. Its connections write to it.
type hostLog struct {
	mu    sync.Mutex
	hosts map[term][]signal.MemberID
}

// note adds a roster's host, and tells the ledger if that is news.
func (h *hostLog) note(l *ledger, t term, host signal.MemberID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.hosts[t]
	if host == 0 || slices.Contains(known, host) {
		return
	}
	h.hosts[t] = append(known, host)
	switch {
	case len(known) == 1:
		doubled := DoubledTerm{time.Now(), t.code, t.number, [2]signal.MemberID{known[0], host}}
		l.update(func() { l.DoubledTerms = append(l.DoubledTerms, doubled) })
	case len(known) == 0 && t.number > 0:
		l.update(func() { l.Terms++ })
	}
}

// ledger gathers what all parties find. They change it only within update.
type ledger struct {
	Outcome

	mu      sync.Mutex
	outages []*outage
	// failure is what last ended a connection.
	failure error
}

func (l *ledger) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *ledger) soFar() (o Outcome) {
	l.update(func() { o = l.Outcome })
	return o
}

func (l *ledger) lastFailure() (err error) {
	l.update(func() { err = l.failure })
	return err
}

// outcome is for when all parties have ended.
func (l *ledger) outcome() Outcome {
	slices.SortFunc(l.outages, func(a, b *outage) int { return a.began.Compare(b.began) })
	for rest := l.outages; len(rest) > 0; {
		n, ended := 0, rest[0].began
		for ; n < len(rest) && rest[n].began.Sub(ended) < calmGap; n++ {
			// A room that never recovers does not join all later disturbances into one.
			ended = slices.MaxFunc([]time.Time{ended, rest[n].began, rest[n].recovered}, time.Time.Compare)
		}
		l.Disturbances = append(l.Disturbances, disturbanceOf(rest[:n], ended))
		rest = rest[n:]
	}
	return l.Outcome
}

func disturbanceOf(outages []*outage, ended time.Time) Disturbance {
	d := Disturbance{Began: outages[0].began, Ended: ended, Causes: map[signal.Cause]int{}}
	rooms, members := map[*party]bool{}, map[*member]bool{}
	var sameHost, newHost, seated []time.Duration
	for _, o := range outages {
		for m := range o.members {
			rooms[m.party], members[m] = true, true
		}
		for _, cause := range o.causes {
			d.Causes[cause]++
		}
		switch {
		case o.recovered.IsZero():
			d.Lost++
			continue
		case o.newHost:
			newHost = append(newHost, o.recovered.Sub(o.began))
		default:
			sameHost = append(sameHost, o.recovered.Sub(o.began))
		}
		if !o.seated.IsZero() {
			seated = append(seated, o.seated.Sub(o.began))
		}
	}
	d.Rooms, d.Members = len(rooms), len(members)
	d.Recovery, d.Seated = spreadOf(slices.Concat(sameHost, newHost)), spreadOf(seated)
	d.SameHost, d.NewHost = spreadOf(sameHost), spreadOf(newHost)
	return d
}
