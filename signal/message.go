// Package signal is the protocol between a player and the signalling server,
// which holds the rooms and relays what players need to link to each other.
//
// A connection is one seat. It starts with [Create] or [Join], and closing it
// leaves the room. docs/signalling.md is the wire standard.
package signal

// Version is the protocol's version. New fields and new kinds of message do
// not change it, since both ends skip what they do not know.
const Version = 1

// The protocol's limits. Sizes are in bytes.
const (
	// MaxMembers is the most members that a room holds, its host included.
	MaxMembers = 16
	// MaxName is the size to which a member's name is cut.
	MaxName = 64
	// MaxPick is the size of the longest pick.
	MaxPick = 64
	// MaxGame is the size of the longest game name.
	MaxGame = 64
	// MaxText is the size to which the text of a Dismiss or an Error is cut.
	MaxText = 256
	// MaxRelay is the size of the largest Relay.Data.
	MaxRelay = 20 << 10
	// MaxFrame is the size of the largest encoded message.
	MaxFrame = MaxRelay + 1<<10
)

// MemberID names a member within its room. It is never zero, never changes and
// is never given to another member of that room.
type MemberID uint32

// Member is one line of a [Roster].
type Member struct {
	ID   MemberID `cbor:"1,keyasint"`
	Name string   `cbor:"2,keyasint,omitempty"`
	Pick string   `cbor:"3,keyasint,omitempty"`
}

// Message is a value of one of this package's message types: [Create], [Join],
// [Choose], [Start], [Dismiss] and [Pong] from a client; [Welcome], [Roster],
// [Ping] and [Error] from the server; and [Relay] from either.
type Message interface {
	kind() kind
}

// Create opens a room, with the sender as its host.
type Create struct {
	// Version must be [Version].
	Version int `cbor:"-"`
	// Game scopes the room's code: other games cannot join it.
	Game string `cbor:"1,keyasint,omitempty"`
	// Name may be empty, and then the room gives one.
	Name string `cbor:"2,keyasint,omitempty"`
	Pick string `cbor:"3,keyasint,omitempty"`
}

// Join enters a room as a guest. Its other fields are those of [Create].
type Join struct {
	Version int    `cbor:"-"`
	Game    string `cbor:"1,keyasint,omitempty"`
	Code    Code   `cbor:"4,keyasint,omitempty"`
	Name    string `cbor:"2,keyasint,omitempty"`
	Pick    string `cbor:"3,keyasint,omitempty"`
}

// Choose changes the sender's pick. After [Start] it is ignored.
type Choose struct {
	Pick string `cbor:"1,keyasint,omitempty"`
}

// Start is how the host closes the room to newcomers. Everyone gets a
// [Roster] with Started set, which for the host is the final roster.
type Start struct{}

// Dismiss is how the host takes a guest out of the room. The guest gets
// an [Error] with this cause and text.
type Dismiss struct {
	Member MemberID `cbor:"1,keyasint"`
	// Cause is [LeftOut] or [Removed].
	Cause Cause  `cbor:"2,keyasint"`
	Text  string `cbor:"3,keyasint,omitempty"`
}

// Relay carries data, which the server never reads, between the host and one
// guest. One for a member who has gone is dropped.
type Relay struct {
	// Peer is the addressee on the way to the server, and the sender on the
	// way from it.
	Peer MemberID `cbor:"1,keyasint"`
	Data []byte   `cbor:"2,keyasint,omitempty"`
}

// Welcome accepts a [Create] or a [Join]. A [Roster] follows it.
type Welcome struct {
	Code Code     `cbor:"1,keyasint"`
	Self MemberID `cbor:"2,keyasint"`
}

// Roster is the whole state of a room, sent to every member on each change.
// A member that reads slowly may miss some, but never the latest.
type Roster struct {
	Host MemberID `cbor:"1,keyasint"`
	// Members are in lobby order, the host first.
	Members []Member `cbor:"2,keyasint"`
	Started bool     `cbor:"3,keyasint,omitempty"`
}

// Ping is the server's keep-alive. It is a message, not a WebSocket ping,
// because a browser shows a page nothing of those.
type Ping struct{}

// Pong answers a [Ping].
type Pong struct{}
