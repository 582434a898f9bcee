// Package cluster is one node of many that share their rooms, as a pure state machine
// around a [room.Hub]. Frames, other nodes' mail, the store's answers and the time go
// in; frames, mail and requests of the store come out. docs/cluster.md has the design.
//
// The caller makes one call at a time, and gives each a time that never goes back. After
// each it starts the [Node.Requests], and sees to it that [Node.Mail] is sent in order.
// It calls [Node.Tick] when [Node.Next] says.
package cluster

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// roundEvery is how often a node looks over its deadlines.
const roundEvery = 125 * time.Millisecond

// Config sets up a [Node].
type Config struct {
	// ID must be new for each process, and fit a key of the store.
	ID room.NodeID
	// Hub is as for a hub that is alone, and needs its Gate. That is asked to admit only this
	// node's own connections, and [Node.Origin] tells it where the others come from.
	Hub room.Config
	// Origin returns the address of one of this node's connections.
	Origin func(room.ConnID) string
}

// Outbox takes a node's frames.
type Outbox interface {
	room.Outbox
	// From says whose doing the next frames are.
	From(sender room.ConnID)
}

// Node holds some of a cluster's rooms, and takes connections to all of them.
type Node struct {
	config Config
	hub    *room.Hub

	// now, out and sender are those of the present call.
	now    time.Duration
	out    Outbox
	sender room.ConnID

	roundAt time.Duration
	stopped bool
	stats   Stats
	// later is what the hub has asked for that calls the hub.
	later []func()

	store
	lease
	register
	desks  [1 << 8]desk
	doubts map[room.NodeID]*doubt

	trunks    map[room.NodeID]*trunk
	peers     []*trunk // the same, the oldest first
	byes      []*Mail
	lastEpoch epoch
	hasMail   bool

	entering map[room.ConnID]*entrant
	// forwarded are this node's connections to rooms elsewhere, and visitors the reverse.
	forwarded   map[room.ConnID]*trunk
	visitors    map[room.ConnID]*visitor
	lastVisitor room.ConnID
}

// NewNode returns a node that is cut off until it has its lease.
func NewNode(config Config) *Node {
	n := &Node{
		config: config, lastVisitor: firstVisitor,
		register: register{claims: map[signal.Code]*claim{}, refreshAt: refreshEvery},
		doubts:   map[room.NodeID]*doubt{}, trunks: map[room.NodeID]*trunk{},
		entering: map[room.ConnID]*entrant{}, forwarded: map[room.ConnID]*trunk{}, visitors: map[room.ConnID]*visitor{},
	}
	n.secretMark, n.trouble = digest(config.Hub.Secret, "the secret of a cluster"), errStarting
	config.Hub.Cluster, config.Hub.Gate = hubSide{n}, admitted{config.Hub.Gate}
	n.hub = room.NewHub(config.Hub)
	n.hub.SetCutOff(0, true, nil)
	return n
}

// admitted is the gate of a hub whose connections have passed that of their own node.
type admitted struct{ room.Gate }

func (admitted) Admit(room.ConnID, signal.Message, bool) error { return nil }

// begin opens a call. A process that was paused learns here that its lease is over.
func (n *Node) begin(now time.Duration, out Outbox) {
	n.now, n.out = now, out
	if n.from(0); n.trouble == nil && now >= n.until {
		n.setTrouble(errLapsed)
	}
}

func (n *Node) from(sender room.ConnID) {
	n.sender = sender
	n.out.From(sender)
}

func (n *Node) end() {
	for i := 0; i < len(n.later); i++ { //nolint:intrange // it grows
		n.later[i]()
	}
	clear(n.later)
	n.later, n.out = n.later[:0], nil
	n.tendClaims()
}

// Next returns the time of the next deadline. A node has one until it stops.
func (n *Node) Next() (at time.Duration, waits bool) {
	if at, waits = n.hub.Next(); waits && at < n.roundAt {
		return at, true
	}
	return n.roundAt, !n.stopped
}

// Tick acts on every deadline up to now.
func (n *Node) Tick(now time.Duration, out Outbox) {
	n.begin(now, out)
	defer n.end()
	if now >= n.roundAt && !n.stopped {
		n.roundAt, n.resting = now+roundEvery, false
		n.tendLease()
		n.tendTrunks()
		n.tendDoubts()
		n.tendEntrants()
	}
	n.hub.Tick(now, hubSide{n})
}

// Stop leaves the cluster, and forgets every room and connection. The caller tells its
// own clients, sends the last mail, and goes on answering requests until [Node.Idle].
func (n *Node) Stop(now time.Duration, out Outbox) {
	n.begin(now, out)
	defer n.end()
	n.stopped = true
	n.hub.Reset()
	for _, t := range n.trunks {
		t.leaving, t.owes, n.hasMail = true, true, true
	}
	clear(n.entering)
	clear(n.forwarded)
	clear(n.visitors)
	clear(n.doubts)
	n.resign()
}

// Counts returns how many rooms this node owns, and how many connected members they have.
func (n *Node) Counts() (rooms, members int) { return n.hub.Counts() }

// HasGuests is as for a hub. Of a room elsewhere it cannot tell, and says yes.
func (n *Node) HasGuests(conn room.ConnID) bool { return n.Forwards(conn) || n.hub.HasGuests(conn) }

// Forwards reports whether a connection's room is on another node.
func (n *Node) Forwards(conn room.ConnID) bool { return n.forwarded[conn] != nil }

// Origin returns the address of a connection that is another node's.
func (n *Node) Origin(conn room.ConnID) string { return n.visitors[conn].origin }

// Trouble returns why the node is cut off or can open no room, or nil.
func (n *Node) Trouble() error { return cmp.Or(n.trouble, n.starved) }
