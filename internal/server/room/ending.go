package room

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// ending is how the room's last run ended.
type ending struct {
	room *room
	last signal.Ending
	// current says that no run has started since.
	current bool
	// finale is that run's last steps. No record holds them, so a restart loses them. They
	// are freed at finaleUntil, when no seat that missed them can be left.
	finale      []byte
	finaleUntil time.Duration
}

// propose takes the first ending of a run that the present term's host gives. The server
// alone knows that there is no later term, so this is what makes a result final.
func (e *ending) propose(sender *seat, m signal.Ending) {
	r := e.room
	// A hub that is cut off may have lost the room to another.
	if sender == r.host() && m.Term == r.election.term && !r.hub.cutOff {
		e.adopt(m)
	}
}

func (e *ending) adopt(m signal.Ending) {
	if m.Run == 0 || e.last.Covers(m.Run) {
		return
	}
	e.current = true
	e.last, e.finale = m, nil
	e.room.changed = true
	for _, s := range e.room.seats {
		s.askedFinale = false
	}
}

// handleFinale keeps a host's, or answers a member who asks for it.
func (e *ending) handleFinale(sender *seat, m signal.Finale) {
	r, known := e.room, m.Run == e.last.Run
	wanted := known && sender == r.host() && e.finale == nil
	switch {
	case m.Data != nil && wanted:
		e.finale, e.finaleUntil = m.Data, r.hub.now+r.Grace+seatWait
		for _, s := range r.seats {
			if s.askedFinale { // too early
				r.hub.send(s.conn, m)
			}
		}
	case m.Data == nil && !sender.askedFinale:
		sender.askedFinale = true
		if known {
			m.Data = e.finale
		}
		r.hub.send(sender.conn, m)
	}
}

func (e *ending) expire() {
	if e.room.hub.now >= e.finaleUntil {
		e.finale = nil
	}
}
