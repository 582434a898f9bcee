// Package signal is the protocol between a player and the signalling server,
// which holds the rooms and relays what players need to link to each other.
//
// A connection holds one seat. It starts with [Create] or [Join], and closing it
// leaves the room, unless the room has a grace: then the seat waits for its
// [Token]. docs/reference/signalling.md is the wire standard.
package signal

// Version is the protocol's version. New fields and new kinds of message do
// not change it, since both ends skip what they do not know.
const Version = 1

// The protocol's limits. Sizes are in bytes.
const (
	// MaxMembers is the most members that a room holds, its host included unless that is dedicated.
	MaxMembers = 16
	// MaxCouch is the most players at a member's machine, beyond the first.
	MaxCouch = 7
	// MaxName is the size to which a member's name is cut.
	MaxName = 64
	// MaxPick is the size of the longest pick.
	MaxPick = 64
	// MaxGame is the size of the longest game name or game version.
	MaxGame = 64
	// MaxText is the size to which the text of a Dismiss or an Error is cut.
	MaxText = 256
	// MaxToken is the size of the longest Token.
	MaxToken = 256
	// MaxPassword is the size of the longest password.
	MaxPassword = 128
	// MaxRecord is the size of the largest Roster.Record.
	MaxRecord = 8 << 10
	// MaxGraceSeconds is the time to which Create.GraceSeconds is cut.
	MaxGraceSeconds = 60 * 60
	// MaxSkill is the highest skill of a party that searches for a match.
	MaxSkill = 10_000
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
	// Ready is the member's last [SetReady].
	Ready bool `cbor:"4,keyasint,omitempty"`
	// Away says that the seat has no connection, and waits out the grace.
	Away      bool `cbor:"5,keyasint,omitempty"`
	Spectator bool `cbor:"6,keyasint,omitempty"`
	// Claim counts the programs that have held the seat, from 1.
	Claim uint32 `cbor:"7,keyasint,omitempty"`
	// Team is its side in a match, and Expected says that it has yet to show up there.
	Team     uint8 `cbor:"8,keyasint,omitempty"`
	Expected bool  `cbor:"9,keyasint,omitempty"`
	// Playing says that a member of a party is out in a match, until its [Return].
	Playing bool `cbor:"10,keyasint,omitempty"`
	// Vouches is that of the [Create] or [Join] of the program that holds the seat.
	Vouches bool `cbor:"11,keyasint,omitempty"`
	// Dedicated marks the seat of [Create.Secret]. It is a Spectator, and hosts whenever it is there.
	Dedicated bool `cbor:"12,keyasint,omitempty"`
	// Couch is the member's last [SetCouch].
	Couch uint8 `cbor:"13,keyasint,omitempty"`
	// Subject is the one that signed in to take the seat. It is empty at a server that asks for no [SignIn].
	Subject Subject `cbor:"14,keyasint,omitempty"`
}

// Players counts those at the member's machine.
func (m Member) Players() int { return 1 + int(m.Couch) }

// Message is a value of one of this package's message types: [Create], [Join],
// [Choose], [Rename], [SetReady], [SetCouch], [Ties], [Start], [Lock], [Reopen], [Dismiss], [Leave], [Report],
// [Alive], [Vouch] and [Pong] from a client; [Welcome], [Roster], [Probe], [Ping], [ICE], [Names] and
// [Error] from the server; and [Relay] and [Packet] from either. [Listing], [List] and [Page]
// are those of public rooms, and [Search], [Cancel], [Skip], [Progress], [Found] and [Return]
// those of matchmaking. [Setup], [Ending] and [Finale] outlast a host, and [Node]
// and [NodeCheck] show a node of a cluster to be gone. [SignIn] and [SignedIn] tell who
// a player is, and a [Notice] comes from the operator.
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
	// GraceSeconds is how long a seat outlives its connection, an hour at most.
	// With zero, closing the connection leaves the room.
	GraceSeconds uint32 `cbor:"5,keyasint,omitempty"`
	// Migrate lets the room outlive its host, by naming a successor.
	Migrate bool `cbor:"6,keyasint,omitempty"`
	// LateJoin admits newcomers after [Start], and spectators at any time.
	LateJoin bool `cbor:"7,keyasint,omitempty"`
	// Password, unless empty, is asked of every newcomer. Keep it out of logs.
	Password string `cbor:"8,keyasint,omitempty"`
	// Listing says whether the room is public. It is then listed under Game and
	// GameVersion, and as taking MaxPlayers, which limits nothing.
	Listing     Listing `cbor:"9,keyasint,omitzero"`
	GameVersion string  `cbor:"10,keyasint,omitempty"`
	MaxPlayers  uint8   `cbor:"11,keyasint,omitempty"`
	// Vouches says that as a host the sender gives its guests what they need for a [Vouch].
	Vouches bool `cbor:"12,keyasint,omitempty"`
	// WantsNames asks for the server's [Names].
	WantsNames bool `cbor:"13,keyasint,omitempty"`
	// Secret, unless empty, makes the sender a dedicated host, and decides the room's code. If that
	// room is open, the sender takes it back. It is at most [MaxPassword] bytes. Keep it out of logs.
	Secret string `cbor:"14,keyasint,omitempty"`
	// Waits goes with Secret. If the server may have just lost that room, it answers [Restoring] and opens none.
	Waits bool `cbor:"15,keyasint,omitempty"`
	// Couch is as in [SetCouch]. Ties are nil for a player with no key.
	Couch uint8 `cbor:"16,keyasint,omitempty"`
	Ties  *Ties `cbor:"17,keyasint,omitempty"`
}

// Join enters a room as a guest, or takes a seat back. Version, Game, Name, Pick,
// Vouches, WantsNames, Couch and Ties are those of [Create].
type Join struct {
	Version int    `cbor:"-"`
	Game    string `cbor:"1,keyasint,omitempty"`
	Code    Code   `cbor:"4,keyasint,omitempty"`
	Name    string `cbor:"2,keyasint,omitempty"`
	Pick    string `cbor:"3,keyasint,omitempty"`
	// Token takes its seat back as it was, whatever Name, Pick, Couch and Spectate say.
	Token Token `cbor:"5,keyasint,omitempty"`
	// Claim goes with Token. It is the last Welcome's when the same program
	// reconnects, and zero from a fresh program, which replaces any other.
	Claim uint32 `cbor:"6,keyasint,omitempty"`
	// Spectate asks for a seat that never hosts. The room must have LateJoin.
	Spectate bool `cbor:"7,keyasint,omitempty"`
	// Password is the room's, if it has one. A Token needs none.
	Password string `cbor:"8,keyasint,omitempty"`
	// Record goes with Token. It is the last Roster's, and brings the room back
	// to a server that has restarted.
	Record []byte `cbor:"9,keyasint,omitempty"`
	// Stored says that Record is an older one, which was stored with the token. It can
	// correct a restored room, but restores none.
	Stored bool `cbor:"10,keyasint,omitempty"`
	// Nonce is the same in each Join of a program until it has had a Welcome, and Attempt
	// counts those from 1. So a program whose Welcome is lost gets the same seat again.
	Nonce   Nonce  `cbor:"11,keyasint,omitzero"`
	Attempt uint32 `cbor:"12,keyasint,omitempty"`
	// Forfeit, from [Token.Forfeit], ends that token's seat. The Join then takes none.
	Forfeit MAC `cbor:"13,keyasint,omitzero"`

	Vouches    bool  `cbor:"14,keyasint,omitempty"`
	WantsNames bool  `cbor:"15,keyasint,omitempty"`
	Couch      uint8 `cbor:"16,keyasint,omitempty"`
	Ties       *Ties `cbor:"17,keyasint,omitempty"`
}

// Choose changes the sender's pick. After [Start] it is ignored, unless the
// room has LateJoin.
type Choose struct {
	Pick string `cbor:"1,keyasint,omitempty"`
}

// Rename changes the sender's name, when [Choose] would its pick. An empty one is ignored.
type Rename struct {
	Name string `cbor:"1,keyasint,omitempty"`
}

// SetReady changes the sender's ready flag. After [Start] it is ignored, unless
// the room has LateJoin.
type SetReady struct {
	Ready bool `cbor:"1,keyasint,omitempty"`
}

// SetCouch says how many more players are at the sender's machine, up to [MaxCouch]. Matchmaking
// and the list of public rooms count them. It is ignored in a match's room.
type SetCouch struct {
	Couch uint8 `cbor:"1,keyasint,omitempty"`
}

// Start is how the host begins a run. Everyone gets a [Roster] with Started
// set. Unless the room has LateJoin, it takes no more newcomers.
type Start struct {
	// Over says that the run has ended, so that newcomers may wait for the next. It holds
	// until the room is reopened, or the server restarts.
	Over bool `cbor:"1,keyasint,omitempty"`
}

// Lock is how the host shuts newcomers out, or lets them in again.
type Lock struct {
	Locked bool `cbor:"1,keyasint,omitempty"`
}

// Reopen is how the host returns to the lobby for a rematch. It clears Started
// and every ready flag.
type Reopen struct{}

// Leave is a member's goodbye, after which the server closes the connection.
type Leave struct {
	// Keep leaves the seat away for the room's grace, as a reloading page
	// wants. Otherwise the seat is gone at once.
	Keep bool `cbor:"1,keyasint,omitempty"`
}

// Dismiss is how the host takes a guest out of the room. The guest gets
// an [Error] with this cause, text and detail, and its token is void.
type Dismiss struct {
	Member MemberID `cbor:"1,keyasint"`
	// Cause is [LeftOut] or [Removed].
	Cause Cause  `cbor:"2,keyasint"`
	Text  string `cbor:"3,keyasint,omitempty"`
	// Detail is a finer cause, such as [Kicked], which the server passes on unread.
	Detail Cause `cbor:"4,keyasint,omitempty"`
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
	// Token and Claim are what a later Join needs to take this seat back.
	Token Token  `cbor:"3,keyasint,omitempty"`
	Claim uint32 `cbor:"4,keyasint,omitempty"`
	// Relaying says that the server carries a [Packet].
	Relaying bool `cbor:"5,keyasint,omitempty"`
	// Restored changes each time that the room comes back from a record.
	Restored uint64 `cbor:"6,keyasint,omitempty"`
}

// Roster is the whole state of a room, sent to every member on each change.
// A member that reads slowly may miss some, but never the latest.
type Roster struct {
	// Host is zero while the room waits for a successor to come back.
	Host MemberID `cbor:"1,keyasint"`
	// Members are in lobby order, the host first.
	Members []Member `cbor:"2,keyasint"`
	Started bool     `cbor:"3,keyasint,omitempty"`
	// Term starts at zero and rises with each new Host: by one, or by a leap
	// after the server has restarted.
	Term    uint32  `cbor:"4,keyasint,omitempty"`
	Locked  bool    `cbor:"5,keyasint,omitempty"`
	Listing Listing `cbor:"6,keyasint,omitzero"`
	// Record is the room as the server signed it, for a later Join to bring back.
	Record []byte `cbor:"7,keyasint,omitempty"`
	// Search is the room's latest as a party. Match is nil unless matchmaking opened it.
	Search SearchState `cbor:"8,keyasint,omitzero"`
	Match  *Match      `cbor:"9,keyasint,omitempty"`
	// Setup is the host's last, and Ending that of the last run which has ended.
	Setup  Setup  `cbor:"10,keyasint,omitzero"`
	Ending Ending `cbor:"11,keyasint,omitzero"`
	// LastKick rises when a member is kicked or not admitted. Record is then worth storing
	// with the token, since that member still has an older one. So it is after a new Ending.
	LastKick uint64 `cbor:"12,keyasint,omitempty"`
}

// Report is what the server needs from each member to judge the host and name a
// successor. Send one after each [Welcome], and on each change.
type Report struct {
	// Term is the term that Hears speaks of. Only the room's present one counts.
	Term uint32 `cbor:"1,keyasint,omitempty"`
	// Hears says that the sender hears that term's host on its link.
	Hears bool `cbor:"2,keyasint,omitempty"`
	// Able says that the sender could take over as host.
	Able bool `cbor:"3,keyasint,omitempty"`
	// SitsOut says that it waits for the next run. If nobody can carry this one on, the room is reopened.
	SitsOut bool `cbor:"4,keyasint,omitempty"`
}

// Probe asks a host that no guest hears whether its game still runs. A [Pong]
// cannot tell, since a transport sends that by itself.
type Probe struct {
	// Nonce, if any, asks a guest that says it hears the host for a [Vouch].
	Nonce Nonce `cbor:"1,keyasint,omitzero"`
}

// Alive answers a [Probe], from the game's tick.
type Alive struct{}

// Ping is the server's keep-alive. It is a message, not a WebSocket ping,
// because a browser shows a page nothing of those.
type Ping struct{}

// Pong answers a [Ping].
type Pong struct{}
