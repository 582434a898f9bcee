package lockstep

import "time"

// The drop rule. It outlasts a single late input so that a player who
// trickles, and keeps the others crawling, goes like one who has stopped.
const (
	stallOpens   = 250 * time.Millisecond
	stallClears  = time.Second
	stallRemoves = 10 * time.Second
)

// stall is the drop rule's memory of one player.
type stall struct {
	open                  bool
	openedAt, lastOverdue time.Duration
}

// update takes how long the player's input is overdue, and reports whether the
// player must go.
func (s *stall) update(now, overdue time.Duration) (remove bool) {
	switch {
	case overdue >= stallOpens:
		if !s.open {
			s.open, s.openedAt = true, now
		}
		s.lastOverdue = now
	case now-s.lastOverdue >= stallClears:
		s.open = false
	}
	return s.open && now-s.openedAt >= stallRemoves
}
