// Package room is the rules of rooms as a pure state machine: frames go in and
// frames come out. It has no goroutine, lock, clock, socket or random source of
// its own, so the real server and the one in memory behave alike.
//
// The caller makes one call at a time, and owns whatever needs a clock:
// keep-alive, deadlines and rate limits.
package room

import (
	"errors"
	"io"

	"github.com/coopkit/coopkit/signal"
)

// ConnID is the caller's name for a connection.
type ConnID uint64

// Config sets up a [Hub].
type Config struct {
	// RoomSize is the most members in a room. Zero, or anything else outside 1
	// to [signal.MaxMembers], means signal.MaxMembers.
	RoomSize int
	// Rand is the source of room codes. It is required.
	Rand io.Reader
}

// Outbox takes a hub's output. Its methods must not call the hub.
type Outbox interface {
	// Send queues a frame. It may keep the frame but not change it, since
	// several connections may be given the same one.
	Send(to ConnID, frame []byte)
	// Close ends a connection after what was sent to it.
	Close(conn ConnID)
}

// Hub holds every room.
type Hub struct {
	config Config
	rooms  map[key]*room
	seats  map[ConnID]*room
	// closed holds a connection from Close to Disconnect, so that frames still
	// on their way cannot give it a new seat.
	closed map[ConnID]bool
}

type key struct {
	game string
	code signal.Code
}

// NewHub returns a hub with no rooms.
func NewHub(config Config) *Hub {
	if config.Rand == nil {
		panic("room: Config.Rand is nil")
	}
	if config.RoomSize < 1 || config.RoomSize > signal.MaxMembers {
		config.RoomSize = signal.MaxMembers
	}
	return &Hub{
		config: config,
		rooms:  map[key]*room{},
		seats:  map[ConnID]*room{},
		closed: map[ConnID]bool{},
	}
}

// Receive acts on a frame, and keeps no reference to it. A frame that is
// unreadable or out of place ends its sender's seat.
func (h *Hub) Receive(from ConnID, frame []byte, out Outbox) {
	if h.closed[from] {
		return
	}
	m, err := signal.Decode(frame)
	if err == nil {
		err = h.dispatch(from, m, out)
	}
	// The only other error is an unknown kind, which is skipped.
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		h.expel(from, *refusal, out)
	}
}

// Disconnect ends a connection's seat and forgets the connection. The caller
// owes one for every connection, also one that the hub closed. More do no harm.
func (h *Hub) Disconnect(conn ConnID, out Outbox) {
	h.leave(conn, out)
	delete(h.closed, conn)
}

// Counts returns how many rooms there are, and how many members in all.
func (h *Hub) Counts() (rooms, members int) {
	return len(h.rooms), len(h.seats)
}

func (h *Hub) dispatch(from ConnID, m signal.Message, out Outbox) error {
	if _, ok := m.(signal.Pong); ok {
		return nil
	}
	r := h.seats[from]
	if r == nil {
		return h.enter(from, m, out)
	}
	switch m := m.(type) {
	case signal.Choose:
		r.choose(from, m.Pick, out)
		return nil
	case signal.Relay:
		return r.relay(from, m, out)
	case signal.Start:
		return r.start(from, out)
	case signal.Dismiss:
		return h.dismiss(r, from, m, out)
	default:
		return misplaced("a member of a room may not send that")
	}
}

func misplaced(why string) error {
	return &signal.Error{Cause: signal.BadMessage, Text: why}
}
