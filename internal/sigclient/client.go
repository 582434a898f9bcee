// Package sigclient is a member's side of signalling, as a pure machine. It gets into a
// room, reconnects through outages and restarts of the server, keeps the room's latest
// roster and record, and says again whatever a lost connection may have swallowed.
package sigclient

import (
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Conn is one connection to the server, as coop.Conn describes it.
type Conn interface {
	peerlink.Conn
	Send(m signal.Message)
	Poll() (signal.Message, error)
	Close()
}

// Owner is the member that a client signals for.
type Owner interface {
	// Dial starts a connection.
	Dial() Conn
	// Uses reports whether a link still stands on a connection, which must then stay open.
	Uses(conn peerlink.Conn) bool
	Needs() Needs
}

// Needs say how much a member depends on the server just now.
type Needs struct {
	// Playing says that it has a run, which outlasts any outage.
	Playing bool
	// Relayed says that a link ran through the server, and HearsAll that none waits for it.
	Relayed, HearsAll bool
}

// Config is what a client starts from.
type Config struct {
	Owner Owner
	Clock *clock.Clock
	Spec  rules.Spec
	// Nonce is random. It tells the server that two attempts are of one program.
	Nonce  signal.Nonce
	Player Player
}

// Player is what a member tells the room of itself.
type Player struct {
	Name, Pick      string
	Password        string
	Ready, Spectate bool
	// Couch counts its further players, and Ties are nil without a key.
	Couch uint8
	Ties  *signal.Ties
}

// State is where a client stands with the server.
type State uint8

const (
	// Entering has yet to be given a roster.
	Entering State = iota
	// Connected has had one on its present connection.
	Connected
	// Reconnecting has lost that connection, and tries again.
	Reconnecting
	// Lost has no place in the room any more. Links may outlive that.
	Lost
	// Offline has a room of its own, with no server.
	Offline
)

// Client is one seat's connection to the server, through all attempts.
type Client struct {
	// Player is the latest choice, which the roster may have yet to show. Only the client changes it.
	Player Player
	// Seat and Room are what the server has said. Only the client changes them.
	Seat Seat
	Room signal.Roster
	// Names are those that the server gives itself.
	Names  signal.Names
	Outage Outage

	owner Owner
	clock *clock.Clock
	spec  rules.Spec
	state State
	// closed says that the seat is released, and that nothing more is sent.
	closed bool
	// renamed says that the name is no longer the one that the seat was taken with.
	renamed bool

	dialer  dialer
	entry   entry
	forfeit forfeit
	orders  orders
	party   party
	// events wait for Poll, and polled is the last that it returned.
	events []Event
	polled Event
}

// Seat is a member's place in a room.
type Seat struct {
	Code  signal.Code
	Self  signal.MemberID
	Token signal.Token
	// Claim numbers the programs that have held the seat.
	Claim uint32

	// relaying says that the server carries links.
	relaying bool
	// restored changes each time that the room comes back from a record.
	restored uint64
}

// Event is something that the owner must act on.
type Event struct {
	Kind    EventKind
	Message signal.Message
	Err     error
	// Change says what a RosterChanged has brought.
	Change Change
}

// EventKind tells events apart.
type EventKind uint8

const (
	// Heard has a message that is not the client's own concern.
	Heard EventKind = iota + 1
	// Seated says that [Client.Stored] has changed.
	Seated
	// Restored says that the room has come back from a record which may be older than the
	// last that the server had, since this member did not see the server go.
	Restored
	// RosterChanged says that Room has been replaced.
	RosterChanged
	// Dropped has the error that ended a connection. Another attempt follows.
	Dropped
	// RoomLost has the reason why no attempt follows. Links may go on.
	RoomLost
	// Refused has the reason why the seat cannot be had, or has gone to another program.
	Refused
)

// New returns a client that has yet to Create, Join or PlayOffline.
func New(c Config) *Client {
	return &Client{Player: c.Player, owner: c.Owner, clock: c.Clock, spec: c.Spec, entry: entry{nonce: c.Nonce}}
}

// State says where the client stands.
func (c *Client) State() State { return c.state }

// Connected reports whether the state is that.
func (c *Client) Connected() bool { return c.state == Connected }

// Lost reports whether the state is that.
func (c *Client) Lost() bool { return c.state == Lost }

// Conn returns the present connection, which may still be opening, or nil.
func (c *Client) Conn() peerlink.Conn { return c.dialer.conn }

// Send sends a message, if there is a server to hear it.
func (c *Client) Send(m signal.Message) {
	if c.dialer.conn != nil && !c.closed {
		c.dialer.conn.Send(m)
	}
}

// Relays reports whether the server can carry packets to a member just now.
func (c *Client) Relays(to signal.MemberID) bool {
	m := c.Member(to)
	present := m != nil && !m.Away
	return present && c.Connected() && c.Seat.relaying
}

// Tick starts an attempt that is due, and closes what is no longer needed. Polls follow it.
func (c *Client) Tick() {
	if c.state == Offline {
		return
	}
	c.tendForfeit()
	c.closeRetired()
	if c.dialer.conn == nil && !c.Lost() && c.clock.Now >= c.dialer.redialAt {
		c.join()
	}
}

// Poll returns the next event, or nil. Act on each before the next Poll, after which it is no longer valid.
func (c *Client) Poll() *Event {
	for range peerlink.PollLimit {
		if len(c.events) > 0 || c.dialer.conn == nil || !c.read() {
			break
		}
	}
	if len(c.events) == 0 {
		return nil
	}
	c.polled = c.events[0]
	c.events = c.events[:copy(c.events, c.events[1:])]
	return &c.polled
}

func (c *Client) emit(e Event) { c.events = append(c.events, e) }

// read takes one message from the connection, and reports whether there was one.
func (c *Client) read() bool {
	m, err := c.dialer.conn.Poll()
	switch {
	case err != nil:
		c.drop(err)
	case m != nil:
		c.Outage.HeardAt = c.clock.Now
		c.hear(m)
		return true
	case !c.Connected() && c.clock.Since(c.dialer.dialedAt) >= c.dialLimit():
		c.drop(&signal.Error{Cause: signal.Unreachable})
	}
	return false
}

func (c *Client) hear(m signal.Message) {
	switch heard := m.(type) {
	case signal.Welcome:
		c.hearWelcome(heard)
	case signal.Roster:
		c.hearRoster(heard)
	case signal.Names:
		c.Names = heard
	case signal.Probe:
		c.Send(signal.Alive{})
		c.emit(Event{Kind: Heard, Message: m})
	default:
		c.emit(Event{Kind: Heard, Message: m})
	}
}

// Quit gives up the place in the room. Links may go on.
func (c *Client) Quit() {
	if !c.Lost() {
		c.Send(signal.Leave{})
		c.retire(Lost)
	}
}

// Close says goodbye and closes every connection. Unless it is final, the seat stays this
// player's for the game's grace.
func (c *Client) Close(final bool) {
	if c.has(rules.Rejoin) {
		c.Send(signal.Leave{Keep: !final})
	} else if c.party.matchToken != "" { // a seat that is out in a match has a grace
		c.Send(signal.Leave{})
	}
	c.closed, c.events = true, nil
	c.tendForfeit()
	c.retire(c.state)
	c.closeRetired()
}

func (c *Client) has(netcode rules.Netcode) bool { return c.spec.Netcode.Has(netcode) }

// OutageLimit is how long a run waits for the network.
func (c *Client) OutageLimit() time.Duration { return c.spec.Grace + clock.ReturnLimit }
