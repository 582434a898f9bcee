package player

import "github.com/coopkit/coopkit/coop"

// Connection says what keeps the player from the run. Its Text is empty if
// nothing does.
type Connection struct {
	Text string `json:"text"`
	// Share is how much of a snapshot has come, or zero.
	Share float64 `json:"share"`
}

// outage follows the loss of the host, and the snapshot that ends it.
type outage struct {
	lostHost bool
	snapshot coop.Syncing
}

func (o *outage) observe(e coop.Event) {
	switch e := e.(type) {
	case coop.Lobby:
		*o = outage{}
	case coop.Reconnecting:
		*o = outage{lostHost: e.Lost}
	case coop.Syncing:
		o.snapshot = e
	case coop.Resynced:
		o.snapshot = coop.Syncing{}
	case coop.Started:
		if e.From == 0 {
			o.snapshot = coop.Syncing{}
		} else {
			o.lostHost = false
		}
	}
}

func (o *outage) connection(phase coop.Phase) (c Connection) {
	switch {
	case phase == coop.PhaseIdle || phase == coop.PhaseFailing || phase == coop.PhaseEnded:
	case o.snapshot.Received < o.snapshot.Total:
		c = Connection{"Fetching the run…", float64(o.snapshot.Received) / float64(o.snapshot.Total)}
	case o.lostHost:
		c.Text = "Reconnecting…"
	case phase == coop.PhaseJoining:
		c.Text = "Joining the run…"
	}
	return c
}
