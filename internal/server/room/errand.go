package room

import (
	"hash/fnv"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/signal"
)

// Desk is one of 256 shares of the public lists and the matchmaking queues. In a
// cluster each is at one hub, and rooms anywhere pin their notices there.
type Desk uint8

// ListDesk returns the desk that answers a List.
func ListDesk(game, version string) Desk { return deskOf("list", game, version) }

func deskOf(texts ...string) Desk {
	h := fnv.New32a()
	for _, text := range texts {
		_, _ = h.Write(append([]byte(text), 0)) // a hash cannot fail
	}
	return Desk(h.Sum32() >> 8)
}

// Address is where an errand goes: to Node, or without one to Desk.
type Address struct {
	Node NodeID
	Desk Desk
	// Opens says that it will take a [Cluster.Code] there.
	Opens bool
}

// errand is what passes between a room and a desk, or between two rooms. It has Room
// and one other field. A hub skips one that it does not know.
type errand struct {
	Room roomID `cbor:"1,keyasint"`

	// From a room to its desk.
	Ticket  *ticketNotice  `cbor:"2,keyasint,omitempty"`
	Opening *openingNotice `cbor:"3,keyasint,omitempty"`
	Listing *listingNotice `cbor:"4,keyasint,omitempty"`
	Unpin   noticeKind     `cbor:"5,keyasint,omitempty"`

	// Found tells a party how many players it could play with so far.
	Found uint8 `cbor:"6,keyasint,omitempty"`
	// Lineup goes to the room of a run that it fills, or else to its oldest party.
	Lineup  *lineup  `cbor:"7,keyasint,omitempty"`
	Placing *placing `cbor:"8,keyasint,omitempty"`
	// Release ends a seat of a match if it was never taken.
	Release signal.MemberID `cbor:"9,keyasint,omitempty"`
	// Forfeit ends it in any case.
	Forfeit signal.MemberID `cbor:"10,keyasint,omitempty"`
}

func (e *errand) encode() []byte {
	data, err := cbor.Marshal(e)
	if err != nil {
		panic(err) // an errand is plain data
	}
	return data
}

// post runs an errand at once in a hub that is alone.
func (t turn) post(to Address, e errand) {
	if t.config.Cluster == nil {
		t.run("", e)
	} else {
		t.config.Cluster.Post(to, e.encode())
	}
}

// Deliver acts on an errand that a hub has posted, this one or another.
func (h *Hub) Deliver(now time.Duration, from NodeID, data []byte, out Outbox) {
	var e errand
	if cbor.Unmarshal(data, &e) == nil && e.sound() {
		turn{h, now, out}.run(from, e)
	}
}

func (t turn) run(from NodeID, e errand) {
	switch r := t.rooms[e.Room]; {
	case e.kind() != 0:
		t.takeNotice(from, e)
	case e.Unpin != 0:
		if p := t.board.pins[pinKey{e.Room, e.Unpin}]; p != nil && p.from == from {
			t.takeDown(p)
		}
	case e.Placing != nil:
		t.place(r, from, e.Placing)
	case r == nil:
	case e.Found != 0 && r.party.searching():
		r.ticket.found = int(e.Found)
		t.tellParty(r)
	case e.Lineup != nil:
		t.seatParties(r, e.Lineup)
	case e.Forfeit != 0:
		t.endSeat(r, e.Forfeit)
	case e.Release != 0:
		if seat := r.byID(e.Release); seat != nil && seat.Expected {
			r.remove(seat)
			t.settle(r)
		}
	}
}

// sound keeps what another release may have posted from breaking the queue's rules.
func (e *errand) sound() bool {
	switch {
	case e.Ticket != nil:
		return e.Ticket.sound()
	case e.Opening != nil:
		return e.Opening.sound()
	case e.Lineup != nil:
		return e.Lineup.sound()
	}
	return true
}
