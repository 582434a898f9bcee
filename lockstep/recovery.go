package lockstep

import (
	"iter"
	"slices"
	"time"
)

const (
	// SurvivorLimit is how long a new host waits for the others to link.
	SurvivorLimit = 3 * time.Second
	// PullLimit is how long a survivor has to hand over its run. It gets a second more for each
	// 50 KiB that it has sent.
	PullLimit = 5 * time.Second
	pullRate  = 50 << 10
)

// Recovery is a new host's search for the furthest that the run had come. It continues from
// the highest term and step among the survivors, so that none of them takes back a step.
type Recovery struct {
	term Term
	// trusted are the players of the last term that have not failed to hand over what they claimed.
	trusted []Peer
	// asked is the survivor that a transfer is due from, if asking, since askedAt.
	asked   Peer
	asking  bool
	askedAt time.Duration
}

// NewRecovery begins a term, which takes its steps only from those players.
func NewRecovery(term Term, players []Peer) *Recovery {
	return &Recovery{term: term, trusted: slices.Clone(players)}
}

// Furthest returns the trusted survivor that is furthest ahead of this peer. With none, it is time to lead.
func (r *Recovery) Furthest(own Position, survivors iter.Seq2[Peer, Position]) (best Peer, found bool) {
	for peer, at := range survivors {
		if at.Term < r.term && own.Before(at) && slices.Contains(r.trusted, peer) {
			best, found = peer, true
			own = at
		}
	}
	return best, found
}

// Ask notes that a survivor has been asked for its [Session.Transfer].
func (r *Recovery) Ask(peer Peer, now time.Duration) {
	r.asked, r.askedAt = peer, now
	r.asking = true
}

// Asked returns the survivor whose transfer is awaited, if one is.
func (r *Recovery) Asked() (peer Peer, asking bool) { return r.asked, r.asking }

// Overdue reports whether that survivor, which has sent so many bytes, has had its time.
func (r *Recovery) Overdue(now time.Duration, received int) bool {
	return now-r.askedAt >= PullLimit+time.Duration(received/pullRate)*time.Second
}

// Done ends the wait, whatever came of it. Each survivor is heard out only once.
func (r *Recovery) Done() {
	r.asking = false
	r.trusted = slices.DeleteFunc(r.trusted, func(peer Peer) bool { return peer == r.asked })
}
