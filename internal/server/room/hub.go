// Package room is the rules of rooms as a pure state machine: frames go in and
// frames come out. It has no goroutine, lock, clock, socket or random source of
// its own, so the real server and the one in memory behave alike.
//
// The caller makes one call at a time, gives each a time that never goes back,
// and calls [Hub.Tick] when [Hub.Next] says. Keep-alive and rate limits are its
// own business.
package room

import (
	"bytes"
	"container/heap"
	"container/list"
	"errors"
	"io"
	"math"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const never = time.Duration(math.MaxInt64)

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
	// restore this one's rooms. It is required, and at least [record.MinSecret] bytes.
	Secret []byte
	// Epoch is the wall time from which the hub's own is counted. It must differ
	// between hubs that share a secret.
	Epoch time.Time
	// Cluster is nil for a hub that is alone.
	Cluster Cluster
}

// Outbox takes a hub's output. Its methods must not call the hub.
type Outbox interface {
	// Send queues a frame. It may keep the frame but not change it, since
	// several connections may be given the same one.
	Send(to ConnID, frame []byte)
	// Close ends a connection after what was sent to it.
	Close(conn ConnID)
}

// Gate is the caller's say in who enters, since only it knows where a connection
// comes from. Its methods must not call the hub, and their errors are a
// [*signal.Error] to send back.
type Gate interface {
	// Admit sees each message from a connection with no seat, before the rooms do.
	// validToken is as [Hub.HasValidToken] says.
	Admit(conn ConnID, m signal.Message, validToken bool) error
	// Subject returns who has signed in on a connection, or "".
	Subject(conn ConnID) signal.Subject
	// TryPassword sees each password that a newcomer gives for a room that has one. An error
	// takes the place of the answer, whether it was right or not.
	TryPassword(conn ConnID, code signal.Code, right bool) error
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

func (openGate) Admit(ConnID, signal.Message, bool) error    { return nil }
func (openGate) Subject(ConnID) signal.Subject               { return "" }
func (openGate) TryPassword(ConnID, signal.Code, bool) error { return nil }
func (openGate) Open(ConnID, bool) (func(), error)           { return func() {}, nil }
func (openGate) Search(ConnID) (func(), error)               { return func() {}, nil }
func (openGate) Searched(signal.Outcome, time.Duration)      {}

// Hub holds every room, and leads each frame, request and deadline to the right one.
type Hub struct {
	config Config
	epoch  record.Stamp
	signer *record.Signer
	board  *board.Board
	policy Policy

	// now and out are those of the present call.
	now time.Duration
	out Outbox

	rooms map[record.RoomID]*room
	// codes lacks a restored room whose code a new one took meanwhile.
	codes map[record.Key]*room
	// claimed holds the rooms of a hub in a cluster, where no two games share a code.
	claimed map[signal.Code]*room
	conns   map[ConnID]*room
	// closed holds a connection from Close to Disconnect, so that frames still
	// on their way cannot give it a new seat.
	closed  map[ConnID]bool
	waiting deadlines
	// unattended holds the rooms with no connection, the oldest first.
	unattended list.List
	tombstones tombstones

	cutOff bool
	// sparesUntil is when MaxUnattended holds again after an outage of the cluster.
	sparesUntil time.Duration
}

// NewHub returns a hub with no rooms.
func NewHub(config Config) *Hub {
	if config.Rand == nil {
		panic("room: Config.Rand is nil")
	}
	if len(config.Secret) < record.MinSecret {
		panic("room: Config.Secret is too short")
	}
	if config.RoomSize < 1 || config.RoomSize > signal.MaxMembers {
		config.RoomSize = signal.MaxMembers
	}
	if config.MaxUnattended < 1 {
		config.MaxUnattended = 10_000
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
	epoch := record.Stamp(h.config.Epoch.UnixMicro())
	*h = Hub{
		config: h.config, epoch: epoch, signer: record.NewSigner(h.config.Secret, epoch), board: board.New(epoch, h.clustered()),
		rooms: map[record.RoomID]*room{}, codes: map[record.Key]*room{}, claimed: map[signal.Code]*room{},
		conns: map[ConnID]*room{}, closed: map[ConnID]bool{},
	}
}

func (h *Hub) clustered() bool { return h.config.Cluster != nil }

// stamp returns the wall time of the present call.
func (h *Hub) stamp() record.Stamp { return h.epoch.Add(h.now) }

// Receive acts on a frame, and keeps no reference to it. A frame that is
// unreadable or out of place ends its sender's seat, whatever the grace.
func (h *Hub) Receive(now time.Duration, from ConnID, frame []byte, out Outbox) {
	if h.closed[from] {
		return
	}
	if r := h.conns[from]; r != nil && bytes.Equal(frame, frames.Reached) {
		r.detector.reached(r.seats.byConn(from))
		return
	}
	m, err := frames.Decode(frame)
	if _, pong := m.(signal.Pong); pong || errors.Is(err, signal.ErrUnknownKind) {
		return
	}
	h.now, h.out = now, out
	if r := h.conns[from]; r != nil {
		r.receive(r.seats.byConn(from), m, err)
		return
	}
	if err == nil {
		err = h.enter(from, m)
	}
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		h.close(from, refusal)
	}
}

// Disconnect forgets a connection. Its seat is away for the room's grace, or
// ends if there is none. The caller owes one for every connection, also one
// that the hub closed. More do no harm.
func (h *Hub) Disconnect(now time.Duration, conn ConnID, out Outbox) {
	h.now, h.out = now, out
	h.disconnect(conn, h.cutOff) // its client may have gone to the room's next hub
}

// disconnect with keepSeat has the seat wait also in a room with no grace.
func (h *Hub) disconnect(conn ConnID, keepSeat bool) {
	delete(h.closed, conn)
	if r := h.conns[conn]; r != nil {
		delete(h.conns, conn)
		s := r.seats.byConn(conn)
		r.drop(s, keepSeat || h.now < s.unsureUntil)
		r.settle()
	}
}

// close ends a connection, with a last word unless why is nil.
func (h *Hub) close(conn ConnID, why *signal.Error) {
	if why != nil {
		h.send(conn, *why)
	}
	h.out.Close(conn)
	h.closed[conn] = true
	delete(h.conns, conn)
}

func (h *Hub) send(to ConnID, m signal.Message) { h.out.Send(to, signal.Encode(m)) }

// Counts returns how many rooms there are, and how many connected members.
func (h *Hub) Counts() (rooms, members int) { return len(h.rooms), len(h.conns) }

// HasGuests reports whether a connection hosts others, who can make it talk.
func (h *Hub) HasGuests(conn ConnID) bool {
	r := h.conns[conn]
	return r != nil && r.seats.byConn(conn) == r.host() && r.guest((*seat).connected) != nil
}

// Next returns the time of the next deadline, if any room waits for one. Any
// other call of the hub may move it.
func (h *Hub) Next() (at time.Duration, waits bool) {
	at, waits = h.board.Next()
	if len(h.waiting) > 0 && (!waits || h.waiting[0].due < at) {
		return h.waiting[0].due, true
	}
	return at, waits
}

// Tick acts on every deadline up to now, and does a slice of matchmaking if one is
// due. Other rooms cost it nothing.
func (h *Hub) Tick(now time.Duration, out Outbox) {
	h.now, h.out = now, out
	for len(h.waiting) > 0 && h.waiting[0].due <= now {
		h.waiting[0].settle()
	}
	h.board.Work(now, h.post)
}

// deadlines is a heap of the rooms that have a deadline, the soonest first.
type deadlines []*room

// set gives a room a deadline, or with never takes it out.
func (d *deadlines) set(r *room, due time.Duration) {
	was := r.due
	r.due = due
	switch {
	case due == was:
	case was == never:
		heap.Push(d, r)
	case due == never:
		heap.Remove(d, r.heapIndex)
	default:
		heap.Fix(d, r.heapIndex)
	}
}

func (d deadlines) Len() int           { return len(d) }
func (d deadlines) Less(i, j int) bool { return d[i].due < d[j].due }

func (d deadlines) Swap(i, j int) {
	d[i], d[j] = d[j], d[i]
	d[i].heapIndex, d[j].heapIndex = i, j
}

func (d *deadlines) Push(x any) {
	r := x.(*room)
	r.heapIndex = len(*d)
	*d = append(*d, r)
}

func (d *deadlines) Pop() any {
	last := len(*d) - 1
	r := (*d)[last]
	(*d)[last], *d = nil, (*d)[:last]
	return r
}
