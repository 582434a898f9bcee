package board

import (
	"hash/fnv"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// NodeID names a node of a cluster, for as long as its process lives.
type NodeID string

// Shard is one of 256 shares of the public lists and the queues. In a cluster each has one
// owner, on whose board the rooms of all nodes pin their notices.
type Shard uint8

// ListShard returns the shard that answers a List.
func ListShard(game, version string) Shard { return shardOf("list", game, version) }

func shardOf(texts ...string) Shard {
	h := fnv.New32a()
	for _, text := range texts {
		_, _ = h.Write(append([]byte(text), 0)) // a hash cannot fail
	}
	return Shard(h.Sum32() >> 8)
}

// Address is where a request goes: to Node, or without one to the owner of Shard.
type Address struct {
	Node  NodeID
	Shard Shard
	// Opens says that the request will open a room there, and so needs a code.
	Opens bool
}

// Request is what passes between a room and a board, or between two rooms. It has Room
// and one other field. A node skips one that it does not know.
type Request struct {
	Room record.RoomID `cbor:"1,keyasint"`

	// The three kinds of notice go from a room to a board, and Unpin takes one down.
	Ticket  *Ticket  `cbor:"2,keyasint,omitempty"`
	Opening *Opening `cbor:"3,keyasint,omitempty"`
	Listing *Listing `cbor:"4,keyasint,omitempty"`
	Unpin   Kind     `cbor:"5,keyasint,omitempty"`

	// Found tells a party how many players it could play with so far.
	Found uint8 `cbor:"6,keyasint,omitempty"`
	// Proposal goes to the room that it backfills, or else to its oldest party.
	Proposal   *Proposal   `cbor:"7,keyasint,omitempty"`
	Assignment *Assignment `cbor:"8,keyasint,omitempty"`
	// Release ends a seat of a match if it was never taken, and Forfeit in any case.
	Release signal.MemberID `cbor:"9,keyasint,omitempty"`
	Forfeit signal.MemberID `cbor:"10,keyasint,omitempty"`
}

// Kind is that of a notice. A room has at most one of each.
type Kind uint8

const (
	ticketKind Kind = iota + 1
	openingKind
	listingKind
)

// Kind returns zero for a request that is no notice.
func (r *Request) Kind() Kind {
	switch {
	case r.Ticket != nil:
		return ticketKind
	case r.Opening != nil:
		return openingKind
	case r.Listing != nil:
		return listingKind
	}
	return 0
}

// Encode returns what one node sends another.
func (r Request) Encode() []byte { return encode(&r) }

func encode[V *Request | *Criteria](v V) []byte {
	data, err := cbor.Marshal(v)
	if err != nil {
		panic(err) // each is plain data
	}
	return data
}

// Decode refuses a request that would break the queue's rules, since another release may have sent it.
func Decode(data []byte) (r Request, ok bool) {
	err := cbor.Unmarshal(data, &r)
	return r, err == nil && r.sound()
}

func (r *Request) sound() bool {
	switch {
	case r.Ticket != nil:
		return r.Ticket.sound()
	case r.Opening != nil:
		return frames.Sound(r.Opening.Criteria.Search) && slices.Max(r.Opening.Free[:]) <= r.Opening.Criteria.teamSize()
	case r.Proposal != nil:
		return r.Proposal.sound()
	}
	return true
}

// Criteria are a search and the options of its room, which a match's room takes over.
type Criteria struct {
	Game     string        `cbor:"1,keyasint"`
	Grace    time.Duration `cbor:"2,keyasint,omitempty"`
	Migrate  bool          `cbor:"3,keyasint,omitempty"`
	LateJoin bool          `cbor:"4,keyasint,omitempty"`
	Search   signal.Search `cbor:"5,keyasint"`
}

// Shard returns the one that has their queue.
func (c *Criteria) Shard() Shard {
	return shardOf("queue", c.Game, c.Search.Region, c.Search.Playlist.Name)
}

func (c *Criteria) teamSize() uint8 { return c.Search.Playlist.Players / c.Search.Playlist.Teams }

// pool keys the criteria by all but the search's serial and skill.
func (c Criteria) pool() match.Pool {
	c.Search.Serial, c.Search.Skill = 0, 0
	return match.Pool{Key: string(encode(&c)), Playlist: c.Search.Playlist}
}

// Ticket is a party that looks for a match.
type Ticket struct {
	Criteria Criteria `cbor:"1,keyasint"`
	// Members have an id, a name, a pick, a couch and a subject.
	Members []signal.Member `cbor:"2,keyasint"`
	Since   record.Stamp    `cbor:"3,keyasint"`
	// Last is the room of its last match, which it must not backfill.
	Last record.RoomID `cbor:"4,keyasint,omitzero"`
	// Blocks are in the order of Members.
	Blocks []match.Member `cbor:"5,keyasint,omitempty"`
}

// Players counts those at the members' machines.
func (t *Ticket) Players() (players int) {
	for _, m := range t.Members {
		players += m.Players()
	}
	return players
}

func (t *Ticket) sound() bool {
	crowded := slices.ContainsFunc(t.Members, func(m signal.Member) bool { return m.Couch > signal.MaxCouch })
	return frames.Sound(t.Criteria.Search) && len(t.Members) > 0 && !crowded && t.Players() <= int(t.Criteria.teamSize())
}

// Opening is a match under way that asks for backfill. Free counts each team's open slots.
type Opening struct {
	Criteria Criteria                 `cbor:"1,keyasint"`
	Free     [signal.MaxMembers]uint8 `cbor:"2,keyasint"`
	Blocks   []match.Member           `cbor:"3,keyasint,omitempty"`
}

// Listing is a public room.
type Listing struct {
	Game    string            `cbor:"1,keyasint"`
	Version string            `cbor:"2,keyasint,omitempty"`
	Line    signal.PublicRoom `cbor:"3,keyasint"`
	Present []Presence        `cbor:"4,keyasint,omitempty"`
}

// Proposal is parties that the queue has matched, the oldest first.
type Proposal struct {
	Backfill bool    `cbor:"1,keyasint,omitempty"`
	Parties  []Party `cbor:"2,keyasint"`
}

// Party is a ticket's place in a proposal.
type Party struct {
	Room   record.RoomID `cbor:"1,keyasint"`
	Node   NodeID        `cbor:"2,keyasint"`
	Team   uint8         `cbor:"3,keyasint,omitempty"`
	Ticket Ticket        `cbor:"4,keyasint"`
}

func (p *Proposal) sound() bool {
	players := 0
	for _, party := range p.Parties {
		if !party.Ticket.sound() || party.Team >= signal.MaxMembers {
			return false
		}
		players += party.Ticket.Players()
	}
	return players > 0 && players <= signal.MaxMembers
}

// Assignment tells a party what came of a proposal: seats, a refusal, or neither, and then
// it searches on.
type Assignment struct {
	Serial       uint32               `cbor:"1,keyasint"`
	Reservations []record.Reservation `cbor:"2,keyasint,omitempty"`
	Record       []byte               `cbor:"3,keyasint,omitempty"`
	Cause        signal.Cause         `cbor:"4,keyasint,omitempty"`
}
