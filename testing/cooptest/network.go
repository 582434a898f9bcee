// Package cooptest tests online games in memory, on simulated time.
//
// A [Table] seats any number of players of a game in a few lines. Under it are
// a [Network], whose rooms run the real server's rules and whose links delay,
// queue, lose, double and reorder as told, and a [Ticker] that moves by hand. Nothing
// here starts a goroutine, so one seed gives one outcome, down to the tick.
//
// [SyncTest] finds desyncs, [Replay] plays a recording, and [Simulation] puts a game
// through random faults. docs/testing.md is the guide.
//
// # At a table
//
//   - To restart a program, call [Player.Kill], then [Table.Add] another and Join with
//     the first one's [Player.Token].
//   - To record a replay or bring a loadout, Add a player with coop.Options.Record, then
//     Join with the table's Code and a Loadout.
//   - To give players keys, set TableOptions.Identities, each from [NewIdentity].
//   - To play through a flow with profiles, call flow.Install on each player's Client,
//     and profile.Open on a profiletest.NewStore. The host's Deploy then takes the place
//     of [Table.Start].
//
// Without a table, give coop.Options a [Ticker] and an endpoint of [NewNetwork].
package cooptest

import (
	"encoding/binary"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/server/room"
)

// NetworkOptions set up a network.
type NetworkOptions struct {
	// Seed decides the room codes and every message's fate.
	Seed uint64
	// Conditions hold everywhere.
	Conditions Conditions
	// RoomSize is the most members in a room. The default is 16.
	RoomSize int
	// NoRelay has the server carry no links, as its operator may choose.
	NoRelay bool
}

// Network is a signalling server and the links between players, in memory. It
// is safe for concurrent use.
type Network struct {
	clock coop.Ticker

	mu         sync.Mutex
	random     *rand.Rand
	conditions Conditions
	blocked    map[route]bool

	hub        *room.Hub
	rooms      room.Config
	startedAt  time.Duration
	serverDown bool
	serverCut  cable
	// conns holds the connections that the server has not yet forgotten.
	conns    []*conn
	servedAt atomic.Int64
	// serving is whose message the server has in hand.
	serving *Endpoint

	lastID uint64
	// offers holds the links whose offer has no answer yet.
	offers map[uint64]*link
	open   int
}

// route is one direction between two endpoints.
type route struct{ from, to *Endpoint }

// NewNetwork returns a network that tells the time by a ticker.
func NewNetwork(clock coop.Ticker, options NetworkOptions) *Network {
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], options.Seed)
	n := &Network{
		clock:      clock,
		random:     rand.New(rand.NewPCG(options.Seed, 0)),
		conditions: options.Conditions,
		blocked:    map[route]bool{},
		rooms:      room.Config{RoomSize: options.RoomSize, NoRelay: options.NoRelay, Rand: rand.NewChaCha8(seed), Secret: seed[:]},
		offers:     map[uint64]*link{},
	}
	n.startServer()
	return n
}

// SetConditions changes the conditions that hold everywhere.
func (n *Network) SetConditions(c Conditions) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.conditions = c
}

// SetPartitioned stops, or lets again, all traffic between two players, what
// the server would carry included. Both still reach the server.
func (n *Network) SetPartitioned(a, b *Endpoint, partitioned bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.blocked[route{a, b}], n.blocked[route{b, a}] = partitioned, partitioned
}

// SetBlocked stops, or lets again, the traffic from one player to another, and
// not the other way.
func (n *Network) SetBlocked(from, to *Endpoint, blocked bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.blocked[route{from, to}] = blocked
}

// SetServerCut pulls the server's cable, or puts it back. It keeps its rooms.
func (n *Network) SetServerCut(cut bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.serverCut.set(cut, n.clock.Now())
	n.cablesChanged()
}

// Unclosed returns the number of connections and links that clients have not
// closed.
func (n *Network) Unclosed() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.open
}

// Endpoint is one player's place on a network, and its [coop.Rooms].
type Endpoint struct {
	net        *Network
	conditions Conditions
	cable      cable
	queue      uplink
	// address counts the endpoint's moves. What was made at another is dead.
	address int
	movedAt time.Duration
	killed  bool
	noUDP   bool
}

// cable is a machine's tie to the network.
type cable struct {
	cut   bool
	cutAt time.Duration
}

func (c *cable) set(cut bool, now time.Duration) {
	if cut && !c.cut {
		c.cutAt = now
	}
	c.cut = cut
}

// NewEndpoint adds a player's machine to the network.
func (n *Network) NewEndpoint() *Endpoint { return &Endpoint{net: n} }

// SetConditions makes this player's traffic worse than the network's: delay and
// loss add up, and the lower Bandwidth and MTU hold.
func (e *Endpoint) SetConditions(c Conditions) {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	e.conditions = c
}

// SetCut pulls the player's cable, or puts it back. Nobody is told.
func (e *Endpoint) SetCut(cut bool) {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	e.cable.set(cut, e.net.clock.Now())
	e.net.cablesChanged()
}

// SetUDPBlocked stops, or lets again, all of the player's WebRTC traffic, as a
// firewall does. It still reaches the server, which can carry its links.
func (e *Endpoint) SetUDPBlocked(blocked bool) {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	e.noUDP = blocked
}

// Move gives the player another address, as a change of network does. Its
// connections and links fall silent for good, and new ones work.
func (e *Endpoint) Move() {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	e.address++
	e.movedAt = e.net.clock.Now()
	e.net.cablesChanged()
}

// Kill is the player's program being killed: the server sees its connections
// close, its links fall silent, and nothing more comes from it.
func (e *Endpoint) Kill() {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	e.killed = !e.cable.cut // the news of it does not pass a pulled cable
	e.cable.set(true, e.net.clock.Now())
	e.net.cablesChanged()
}

func (n *Network) passes(r route) bool {
	if r.from.cable.cut || r.to.cable.cut {
		return false
	}
	return len(n.blocked) == 0 || !n.blocked[r]
}
