package room

import "time"

// stamp is a wall time in microseconds since 1970. Unlike a hub's own time, it
// means the same after a restart.
type stamp int64

func (h *Hub) stamp(now time.Duration) stamp {
	return stamp(h.config.Epoch.UnixMicro() + now.Microseconds())
}

// time returns the hub's time of a stamp. It is below zero for one of an earlier hub.
func (h *Hub) time(at stamp) time.Duration { return time.Duration(at-h.stamp(0)) * time.Microsecond }
