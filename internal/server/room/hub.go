// Package room is the rules of rooms as a pure state machine: frames go in and
// frames come out. It has no goroutine, lock, clock, socket or random source of
// its own, so the real server and the one in memory behave alike.
//
// The caller makes one call at a time, gives each a time that never goes back,
// and calls [Hub.Tick] when [Hub.Next] says. Keep-alive and rate limits are its
// own business.
package room

import (
	"container/list"
	"errors"
	"io"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

// ConnID is the caller's name for a connection.
type ConnID uint64

// Config sets up a [Hub].
type Config struct {
	// RoomSize is the most members in a room. Zero, or anything else outside 1
	// to [signal.MaxMembers], means signal.MaxMembers.
	RoomSize int
	// MaxUnattended is the most rooms kept with every member away, since no
	// connection pays for those. Past it the oldest ends. Zero means 10,000.
	MaxUnattended int
	// NoRelay drops every [signal.Packet], and tells the members so.
	NoRelay bool
	// Rand is the source of room codes and ids. It is required.
	Rand io.Reader
	// Gate limits who enters and how many rooms open. Nil limits neither.
	Gate Gate
	// Secret signs tokens and records, so that a later hub with the same one can
	// restore this one's rooms. It is required, and at least [MinSecret] bytes.
	Secret []byte
	// Epoch is the wall time from which the hub's own is counted. It must differ
	// between hubs that share a secret.
	Epoch time.Time
	// Cluster is nil for a hub that is alone.
	Cluster Cluster
}

const defaultMaxUnattended = 10_000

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
	signer *signer
	rooms  map[roomID]*room
	// codes lacks a restored room whose code a new one took meanwhile.
	codes map[key]*room
	// claimed holds the rooms of a hub in a cluster, where no two games share a code.
	claimed map[signal.Code]*room
	seats   map[ConnID]*room
	// closed holds a connection from Close to Disconnect, so that frames still
	// on their way cannot give it a new seat.
	closed map[ConnID]bool
	// waiting holds the rooms that have a deadline.
	waiting deadlines
	// unattended holds the rooms with no connection, the oldest first.
	unattended list.List
	graves     graves
	board      board
	cutOff     bool
	// sparesUntil is when MaxUnattended holds again after an outage of the cluster.
	sparesUntil time.Duration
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
	if len(config.Secret) < MinSecret {
		panic("room: Config.Secret is too short")
	}
	if config.RoomSize < 1 || config.RoomSize > signal.MaxMembers {
		config.RoomSize = signal.MaxMembers
	}
	if config.MaxUnattended < 1 {
		config.MaxUnattended = defaultMaxUnattended
	}
	if config.Gate == nil {
		config.Gate = openGate{}
	}
	h := &Hub{config: config}
	h.Reset()
	return h
}

// Reset forgets every room and connection, and tells nobody.
func (h *Hub) Reset() {
	*h = Hub{
		config: h.config, signer: newSigner(h.config.Secret), claimed: map[signal.Code]*room{},
		board: board{pins: map[pinKey]*pin{}, public: directory{shelves: map[release][]*pin{}}},
		rooms: map[roomID]*room{}, codes: map[key]*room{}, seats: map[ConnID]*room{}, closed: map[ConnID]bool{},
	}
}

// Receive acts on a frame, and keeps no reference to it. A frame that is
// unreadable or out of place ends its sender's seat, whatever the grace.
func (h *Hub) Receive(now time.Duration, from ConnID, frame []byte, out Outbox) {
	if h.closed[from] {
		return
	}
	m, err := frames.Decode(frame)
	if _, pong := m.(signal.Pong); pong || errors.Is(err, signal.ErrUnknownKind) {
		return
	}
	t, r := turn{h, now, out}, h.seats[from]
	if r == nil {
		if err == nil {
			err = h.config.Gate.Admit(from, m, h.HasValidToken(m))
		}
		if err == nil {
			err = t.enter(from, m)
		}
		if refusal, ok := errors.AsType[*signal.Error](err); ok {
			t.close(from, refusal)
		}
		return
	}
	sender := r.byConn(from)
	if err == nil {
		inert := r.inert(sender, m, now)
		r.answered(sender)
		if err = t.dispatch(r, sender, m); err == nil && inert {
			return
		}
	}
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		t.expel(r, sender, refusal)
	}
	t.settle(r)
}

// Disconnect forgets a connection. Its seat is away for the room's grace, or
// ends if there is none. The caller owes one for every connection, also one
// that the hub closed. More do no harm.
func (h *Hub) Disconnect(now time.Duration, conn ConnID, out Outbox) {
	if h.cutOff { // its client may have gone to the room's next hub
		h.disconnect(now, conn, seatWait, out)
	} else {
		h.disconnect(now, conn, 0, out)
	}
}

func (h *Hub) disconnect(now time.Duration, conn ConnID, leastGrace time.Duration, out Outbox) {
	delete(h.closed, conn)
	if r := h.seats[conn]; r != nil {
		delete(h.seats, conn)
		m := r.byConn(conn)
		if now < m.unsureUntil {
			leastGrace = seatWait
		}
		r.drop(m, now, leastGrace)
		turn{h, now, out}.settle(r)
	}
}

// Counts returns how many rooms there are, and how many connected members.
func (h *Hub) Counts() (rooms, members int) {
	return len(h.rooms), len(h.seats)
}

// turn is one call of a hub.
type turn struct {
	*Hub

	now time.Duration
	out Outbox
}
