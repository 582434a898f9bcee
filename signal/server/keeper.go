package server

import (
	"time"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/internal/server/room"
)

// keeper has the rooms: a hub that is alone, or a [cluster.Node].
type keeper interface {
	Receive(now time.Duration, from room.ConnID, frame []byte, out cluster.Outbox)
	Disconnect(now time.Duration, conn room.ConnID, out cluster.Outbox)
	Tick(now time.Duration, out cluster.Outbox)
	Stop(now time.Duration, out cluster.Outbox)
	Next() (at time.Duration, waits bool)
	Counts() (rooms, members int)
	HasGuests(conn room.ConnID) bool
	Forwards(conn room.ConnID) bool
	Trouble() error
}

type alone struct{ *room.Hub }

func (a alone) Receive(now time.Duration, from room.ConnID, frame []byte, out cluster.Outbox) {
	a.Hub.Receive(now, from, frame, out)
}

func (a alone) Disconnect(now time.Duration, conn room.ConnID, out cluster.Outbox) {
	a.Hub.Disconnect(now, conn, out)
}

func (a alone) Tick(now time.Duration, out cluster.Outbox) { a.Hub.Tick(now, out) }
func (a alone) Stop(time.Duration, cluster.Outbox)         { a.Reset() }
func (alone) Forwards(room.ConnID) bool                    { return false }
func (alone) Trouble() error                               { return nil }
