// Package cluster is one node of many that share their rooms, as a pure state machine
// around a [room.Hub]. Frames, other nodes' mail, the store's answers and the time go
// in; frames, mail and requests of the store come out. docs/reference/cluster.md has the design.
//
// The caller makes one call at a time, and gives each a time that never goes back. After
// each it starts the [Node.Requests], and sees to it that [Node.Mail] is sent in order.
// It calls [Node.Tick] when [Node.Next] says.
package cluster

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// roundEvery is how often a node looks over its deadlines.
const roundEvery = 125 * time.Millisecond

// NodeID names a node for as long as its process lives.
type NodeID = board.NodeID

// Config sets up a [Node].
type Config struct {
	// ID must be new for each process, and fit a key of the store.
	ID NodeID
	// Hub is as for a hub that is alone, and needs its Gate. That is asked to admit only this
	// node's own connections, and [Node.Origin] tells it where the others come from.
	Hub room.Config
	// Origin returns the address of one of this node's connections.
	Origin func(room.ConnID) string
	// From is told which connection causes the frames that follow, or zero for none.
	From func(sender room.ConnID)
}

// Node holds some of a cluster's rooms, and takes connections to all of them.
type Node struct {
	config Config
	hub    *room.Hub

	// now, out and sender are those of the present call.
	now    time.Duration
	out    room.Outbox
	sender room.ConnID
	// later is what the hub has asked for that calls the hub.
	later []func()

	roundAt time.Duration
	stopped bool
	stats   Stats

	store    store    // its requests of the store
	lease    lease    // its own sign of life
	liveness liveness // that of the others
	claims   claims   // the codes of its rooms
	owners   owners   // who has each shard of the lists and queues
	links    links    // its mail to and from each peer
	router   router   // the connections that have yet to reach their room
	tunnels  tunnels  // those whose room and client are on different nodes
}

// Stats are a node's figures. They convert to server.ClusterStats, which says what each counts.
type Stats struct {
	Joined                       bool
	Peers, Forwarded, Visitors   int
	Sent, Received               uint64
	Resends, Shed, PeersLost     uint64
	Requests, RequestFailures    uint64
	Lapses                       uint64
	RoomsTaken, RoomsSurrendered uint64
	Terms                        uint64
}

// NewNode returns a node that is cut off until it has its lease.
func NewNode(config Config) *Node {
	n := &Node{config: config}
	n.store = store{stats: &n.stats}
	n.lease = lease{node: n, trouble: errStarting, secretMark: digest(config.Hub.Secret, "the secret of a cluster")}
	n.liveness = liveness{node: n, suspects: map[NodeID]*suspect{}}
	n.claims = claims{node: n, byCode: map[signal.Code]*claim{}, refreshAt: refreshEvery}
	n.owners.node = n
	n.links = links{node: n, byPeer: map[NodeID]*link{}}
	n.router = router{node: n, entering: map[room.ConnID]*entrant{}}
	n.tunnels = tunnels{node: n, forwarded: map[room.ConnID]*link{}, visitors: map[room.ConnID]*visitor{}, lastVisitor: firstVisitor}
	config.Hub.Cluster, config.Hub.Gate = hubSide{&n.claims, &n.owners}, admitted{config.Hub.Gate}
	n.hub = room.NewHub(config.Hub)
	n.hub.SetCutOff(0, true, nil)
	return n
}

// hubSide is a node as its hub's [room.Cluster].
type hubSide struct {
	*claims
	*owners
}

// admitted is the gate of a hub whose connections have passed that of their own node.
type admitted struct{ room.Gate }

func (admitted) Admit(room.ConnID, signal.Message, bool) error { return nil }

// begin opens a call. A process that was paused learns here that its lease is over.
func (n *Node) begin(now time.Duration, out room.Outbox) {
	n.now, n.out = now, out
	n.from(0)
	if !n.cutOff() && now >= n.lease.until {
		n.lease.setTrouble(errLapsed)
	}
}

func (n *Node) from(sender room.ConnID) {
	n.sender = sender
	n.config.From(sender)
}

func (n *Node) end() {
	for i := 0; i < len(n.later); i++ { //nolint:intrange // it grows
		n.later[i]()
	}
	clear(n.later)
	n.later, n.out = n.later[:0], nil
	n.claims.tend()
}

func (n *Node) cutOff() bool { return n.lease.trouble != nil }

// Next returns the time of the next deadline. A node has one until it stops.
func (n *Node) Next() (at time.Duration, waits bool) {
	at, waits = n.hub.Next()
	if waits && at < n.roundAt {
		return at, true
	}
	return n.roundAt, !n.stopped
}

// Tick acts on every deadline up to now.
func (n *Node) Tick(now time.Duration, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	if now >= n.roundAt && !n.stopped {
		n.roundAt, n.claims.resting = now+roundEvery, false
		n.lease.tend()
		n.links.tend()
		n.liveness.tend()
		n.router.tend()
	}
	n.hub.Tick(now, &n.tunnels)
}

// Stop leaves the cluster, and forgets every room and connection. The caller tells its
// own clients, sends the last mail, and goes on answering requests until [Node.Idle].
func (n *Node) Stop(now time.Duration, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	n.stopped = true
	n.hub.Reset()
	n.links.leave()
	clear(n.router.entering)
	clear(n.tunnels.forwarded)
	clear(n.tunnels.visitors)
	clear(n.liveness.suspects)
	n.lease.resign()
}

// Operate lends the hub to the operator, with the outbox that reaches all of its connections.
func (n *Node) Operate(now time.Duration, out room.Outbox, act func(*room.Hub, room.Outbox)) {
	n.begin(now, out)
	defer n.end()
	act(n.hub, &n.tunnels)
}

// ID returns the node's own.
func (n *Node) ID() NodeID { return n.config.ID }

// Counts returns how many rooms this node owns, and how many connected members they have.
func (n *Node) Counts() (rooms, members int) { return n.hub.Counts() }

// HasGuests is as for a hub. Of a room elsewhere it cannot tell, and says yes.
func (n *Node) HasGuests(conn room.ConnID) bool { return n.Forwards(conn) || n.hub.HasGuests(conn) }

// Forwards reports whether a connection's room is on another node.
func (n *Node) Forwards(conn room.ConnID) bool { return n.tunnels.forwarded[conn] != nil }

// Origin returns the address of a connection that is another node's.
func (n *Node) Origin(conn room.ConnID) string { return n.tunnels.visitors[conn].origin }

// Subject returns who has signed in on such a connection.
func (n *Node) Subject(conn room.ConnID) signal.Subject { return n.tunnels.visitors[conn].subject }

// Trouble returns why the node is cut off or can open no room, or nil.
func (n *Node) Trouble() error { return cmp.Or(n.lease.trouble, n.claims.starved) }

// Stats returns the present figures.
func (n *Node) Stats() Stats {
	s := n.stats
	s.Joined = !n.cutOff()
	s.Forwarded, s.Visitors = len(n.tunnels.forwarded), len(n.tunnels.visitors)
	for _, l := range n.links.all {
		if l.established() {
			s.Peers++
		}
	}
	return s
}
