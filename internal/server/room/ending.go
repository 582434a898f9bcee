package room

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// finale is the last steps of the room's ended run. No record holds it, so a restart loses it.
type finale struct {
	data  []byte
	until time.Duration
}

// recordEnding takes the first ending of a run that the present term's host gives. The server
// alone knows that there is no later term, so this is what makes a result final.
func (t turn) recordEnding(r *room, sender *member, ending signal.Ending) {
	// A hub that is cut off may have lost the room to another.
	current := sender == r.host && ending.Term == r.term && !t.cutOff
	if current {
		r.adoptEnding(ending)
	}
}

func (r *room) adoptEnding(ending signal.Ending) {
	if ending.Run == 0 || r.ending.Covers(ending.Run) {
		return
	}
	r.ending, r.finale = ending, finale{}
	r.changed = true
	for _, m := range r.members {
		m.askedFinale = false
	}
}

// handleFinale keeps a host's, or answers a member who asks for it.
func (t turn) handleFinale(r *room, sender *member, m signal.Finale) {
	known := m.Run == r.ending.Run
	wanted := known && sender == r.host && r.finale.data == nil
	switch {
	case m.Data != nil && wanted:
		r.finale = finale{data: m.Data, until: t.now + r.Grace + seatWait}
		for _, asker := range r.members {
			if asker.askedFinale { // too early
				t.out.Send(asker.conn, signal.Encode(m))
			}
		}
	case m.Data == nil && !sender.askedFinale:
		sender.askedFinale = true
		if known {
			m.Data = r.finale.data
		}
		t.out.Send(sender.conn, signal.Encode(m))
	}
}

// expireFinale frees the steps once no seat that missed them can be left.
func (r *room) expireFinale(now time.Duration) {
	if now >= r.finale.until {
		r.finale = finale{}
	}
}
