package player

import "github.com/coopkit/coopkit/coop"

// Connection says what keeps the player from the run. Its Text is empty if
// nothing does.
type Connection struct {
	Text string `json:"text"`
	// Share is how much of a snapshot has come, or zero.
	Share float64 `json:"share"`
}

func (s *seat) changedConnection(phase coop.Phase) *Connection {
	var c Connection
	switch {
	case phase == coop.PhaseIdle || phase == coop.PhaseFailing || phase == coop.PhaseEnded:
	case s.syncing.Received < s.syncing.Total:
		c = Connection{"Fetching the run…", float64(s.syncing.Received) / float64(s.syncing.Total)}
	case s.lostHost:
		c.Text = "Reconnecting…"
	case phase == coop.PhaseJoining:
		c.Text = "Joining the run…"
	}
	if c == s.connection {
		return nil
	}
	s.connection = c
	return &c
}
