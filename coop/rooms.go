package coop

import (
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/signal"
)

// Rooms is a client's way to other players. Package rtc has the real one and
// package cooptest one in memory.
//
// No method of Rooms, [Conn] or [Link] may block. A transport only queues what
// arrives, and the client polls for it in its tick. The client never calls one
// Conn and its links from two goroutines at once.
type Rooms interface {
	// Dial starts to connect to the signalling server. A failure shows in
	// [Conn.Poll].
	Dial() Conn
}

// NamedRooms are [Rooms] that know which server they dial. A player's proof of its key is
// then good on that server only. Rooms that wrap others should pass the method on.
type NamedRooms interface {
	Rooms
	// ServerName returns the "host:port" that Dial connects to, in lower case, with
	// "localhost" for a loopback address. It must not come from the server.
	ServerName() string
}

// Conn is one seat's connection to the signalling server, and the owner of
// that seat's links. It answers the server's keep-alive by itself.
type Conn interface {
	// Send queues a message, also while the connection is still being made.
	Send(m signal.Message)
	// Poll returns the next message, or nil if none waits. Once the
	// connection is gone and its messages are read, it returns a
	// [*signal.Error] every time: the server's own, if it sent one. Links
	// outlive that.
	Poll() (signal.Message, error)
	// NewLink starts one end of a link. The end that offers speaks first.
	NewLink(offer bool) Link
	// Close closes every link and the connection, and calls done, on any
	// goroutine, once all are released. That takes a bounded time.
	Close(done func())
}

// Link is one end of a connection between the host and a guest.
type Link interface {
	// Signal hands over the data of a [LinkSignal] from the other end.
	Signal(data []byte)
	// Send sends a copy of data, which is at most [MaxMessage] bytes. It does
	// nothing unless the link is open.
	Send(ch Channel, data []byte)
	// Poll returns the next event, if one waits.
	Poll() (LinkEvent, bool)
	// Path says how an open link's packets travel.
	Path() Path
	// Close ends the link, after a bounded wait in the background for what was
	// sent on the reliable channel to arrive.
	Close()
}

// MaxMessage is the size in bytes of the largest message that a link carries.
const MaxMessage = 16 << 10

// Channel is one of a link's two ways to send.
type Channel = peerlink.Channel

const (
	// Reliable messages arrive once and in order.
	Reliable = peerlink.Reliable
	// Unreliable messages may be lost, doubled or reordered.
	Unreliable = peerlink.Unreliable
)

// Path is the route that a link takes. It is a string: "direct", "turn" or "relay".
type Path = peerlink.Path

const (
	// PathDirect runs from one player to the other.
	PathDirect = peerlink.PathDirect
	// PathTURN runs through a TURN server.
	PathTURN = peerlink.PathTURN
	// PathRelay runs through the signalling server. The client makes it of
	// [signal.Packet], so no Link has it.
	PathRelay = peerlink.PathRelay
)

// LinkEvent is something that happened on a link. Its fields are
//
//	Kind LinkEventKind
//	Data []byte // of a LinkSignal or a LinkMessage, valid until the next Poll
//	Err  error  // the cause of a LinkClosed, if one is known
type LinkEvent = peerlink.Event

// LinkEventKind tells link events apart.
type LinkEventKind = peerlink.EventKind

const (
	// LinkSignal carries data that must reach the other end's [Link.Signal]
	// through the signalling server, in order.
	LinkSignal = peerlink.Signalled
	// LinkOpened says that this end can send. It comes once, before any
	// LinkMessage, and does not prove that the other end hears.
	LinkOpened = peerlink.Opened
	// LinkMessage carries a message from either channel.
	LinkMessage = peerlink.Received
	// LinkClosed is a link's last event, after every message that arrived.
	LinkClosed = peerlink.Closed
)

func errNoRooms(to string) error {
	return &signal.Error{Cause: signal.Unreachable, Text: "this client has no Rooms to " + to + ": set Options.Rooms, with rtc.New"}
}

// conn is a [Conn] as the machines use it. The client counts as closing until it has closed.
type conn struct {
	Conn
	mail *mailbox
}

func (c conn) NewTransport(offer bool) peerlink.Transport { return c.NewLink(offer) }

func (c conn) Close() {
	c.mail.beginClosing()
	c.Conn.Close(c.mail.endClosing)
}
