//go:build !js

package load

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// calmGap is the time with no room in trouble that parts two disturbances.
const calmGap = 2 * time.Second

// Tally is a trial's counts so far.
type Tally struct {
	// Began is when all rooms were first open.
	Began time.Time
	// Rooms counts those opened, Exchanges the offers answered, and Terms the successors named.
	Rooms, Exchanges, Terms int
	// Troubled is how many rooms are in an outage now.
	Troubled      int
	Lost, Doubled int
}

// Outcome is how rooms fared in a trial.
type Outcome struct {
	Tally

	Losses       []Loss
	DoubledTerms []DoubledTerm
	Disturbances []Disturbance
}

// Loss is a room in which a member got a final cause, or that was not whole by the end.
type Loss struct {
	At        time.Time
	Code      signal.Code
	Resilient bool
	Cause     signal.Cause
	Text      string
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
	party *party
	// seated is zero if nobody connected, and recovered if the room was lost.
	began, seated, recovered time.Time
	// term is that in which it began.
	term    uint32
	newHost bool
	members map[*member]bool
	causes  map[signal.Cause]int
}

// ledger gathers what all parties find.
type ledger struct {
	mu      sync.Mutex
	sum     Outcome
	outages []*outage
	failure error
}

func (l *ledger) count(change func(*Tally)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.sum.Tally)
}

func (l *ledger) tally() (tally Tally) {
	l.count(func(t *Tally) { tally = *t })
	return tally
}

func (l *ledger) begin() Tally {
	l.count(func(t *Tally) { t.Began = time.Now() })
	return l.tally()
}

func (l *ledger) noteFailure(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = err
}

func (l *ledger) lastFailure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure
}

func (l *ledger) file(o *outage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outages = append(l.outages, o)
	l.sum.Troubled--
}

func (l *ledger) lose(loss Loss) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sum.Losses = append(l.sum.Losses, loss)
	l.sum.Lost++
}

func (l *ledger) double(term DoubledTerm) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sum.DoubledTerms = append(l.sum.DoubledTerms, term)
	l.sum.Doubled++
}

// outcome is for when all parties have ended.
func (l *ledger) outcome() Outcome {
	sum := l.sum
	slices.SortFunc(l.outages, func(a, b *outage) int { return a.began.Compare(b.began) })
	for rest := l.outages; len(rest) > 0; {
		n, ended := 0, rest[0].began
		for ; n < len(rest) && rest[n].began.Sub(ended) < calmGap; n++ {
			// A room that never recovers does not join all later disturbances into one.
			ended = slices.MaxFunc([]time.Time{ended, rest[n].began, rest[n].recovered}, time.Time.Compare)
		}
		sum.Disturbances = append(sum.Disturbances, disturbanceOf(rest[:n], ended))
		rest = rest[n:]
	}
	return sum
}

func disturbanceOf(outages []*outage, ended time.Time) Disturbance {
	d := Disturbance{Began: outages[0].began, Ended: ended, Causes: map[signal.Cause]int{}}
	rooms, members := map[*party]bool{}, map[*member]bool{}
	var sameHost, newHost, seated []time.Duration
	for _, o := range outages {
		rooms[o.party] = true
		maps.Copy(members, o.members)
		for cause, n := range o.causes {
			d.Causes[cause] += n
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
	d.Recovery, d.SameHost, d.NewHost, d.Seated = spreadOf(slices.Concat(sameHost, newHost)), spreadOf(sameHost), spreadOf(newHost), spreadOf(seated)
	return d
}
