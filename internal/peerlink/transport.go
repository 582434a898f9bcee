package peerlink

import "github.com/coopkit/coopkit/signal"

// Server is the signalling server, as links use it.
type Server interface {
	// Conn returns the connection to make new links on, or nil.
	Conn() Conn
	// Relays reports whether the server can carry packets to a member just now.
	Relays(to signal.MemberID) bool
	Send(m signal.Message)
}

// Conn is a connection to the server. It owns the WebRTC links that it makes, and must outlive them.
type Conn interface {
	NewTransport(offer bool) Transport
}

// Transport is one end of a WebRTC link, as coop.Link describes it.
type Transport interface {
	Signal(data []byte)
	Send(ch Channel, data []byte)
	Poll() (Event, bool)
	Path() Path
	Close()
}

// Channel is one of a link's two ways to send.
type Channel uint8

// The channels.
const (
	Reliable Channel = iota
	Unreliable
)

// Path is the route that a link takes.
type Path string

// The paths.
const (
	PathDirect Path = "direct"
	PathTURN   Path = "turn"
	PathRelay  Path = "relay"
)

// Event is something that happened on a link.
type Event struct {
	Kind EventKind
	// Data is the content of a signal or a message. It is valid until the next Poll.
	Data []byte
	// Err is the cause of a close, if one is known.
	Err error
}

// EventKind tells link events apart.
type EventKind uint8

// The kinds of event.
const (
	Signalled EventKind = iota + 1
	Opened
	Received
	Closed
)

// PollLimit is the most events that one tick takes from one source.
const PollLimit = 256
