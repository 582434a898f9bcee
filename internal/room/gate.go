package room

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Gate is the caller's say in who enters, since only it knows where a connection
// comes from. Its methods must not call the hub, and their errors are a
// [*signal.Error] to send back.
type Gate interface {
	// Admit sees each message from a connection with no seat, before the rooms do.
	Admit(conn ConnID, m signal.Message) error
	// Open is asked before a connection opens a room, or restores one that was
	// open before. The hub calls ended once when that room ends, but not in
	// [Hub.Reset].
	Open(conn ConnID, restored bool) (ended func(), err error)
	// Search is asked before a host's room first joins the queue in a search, and
	// ended is as for Open. An error ends the search, and not the connection.
	Search(conn ConnID) (ended func(), err error)
	// Searched is told how each search ended.
	Searched(outcome signal.Outcome, waited time.Duration)
}

type openGate struct{}

func (openGate) Admit(ConnID, signal.Message) error { return nil }
func (openGate) Open(ConnID, bool) (func(), error)  { return func() {}, nil }

func (openGate) Search(ConnID) (func(), error)          { return func() {}, nil }
func (openGate) Searched(signal.Outcome, time.Duration) {}

// HasGuests reports whether a connection hosts others, who can make it talk.
func (h *Hub) HasGuests(conn ConnID) bool {
	r := h.seats[conn]
	return r != nil && r.byConn(conn) == r.host && r.guest((*member).connected) != nil
}
