package server

import (
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

// rooms are a hub that is alone, or a node of a cluster.
type rooms interface {
	Receive(now time.Duration, from room.ConnID, frame []byte, out room.Outbox)
	Disconnect(now time.Duration, conn room.ConnID, out room.Outbox)
	Tick(now time.Duration, out room.Outbox)
	Stop(now time.Duration, out room.Outbox)
	Next() (at time.Duration, waits bool)
	Counts() (rooms, members int)
	HasGuests(conn room.ConnID) bool
	Forwards(conn room.ConnID) bool
	Trouble() error
}

type alone struct{ *room.Hub }

func (a alone) Stop(time.Duration, room.Outbox) { a.Reset() }
func (alone) Forwards(room.ConnID) bool         { return false }
func (alone) Trouble() error                    { return nil }
