// Package messaging carries what players say to each other beside the steps, as pure machines.
//
// Every message goes through the host's [Relay], which stamps its sender. A reliable one arrives
// once and in its sender's order, also across a new link or a new host: each [Member] keeps its
// own for a while and repeats them on every link, the relay keeps what a member has yet to
// acknowledge, and a member drops what it has had. Of the lossy ones only a sender's latest counts.
package messaging

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// Rate is how many reliable messages a member may send in a second.
	Rate = 4
	// Burst is how many it may send at once.
	Burst = 16
	// Kept is how many of one sender's are kept, by itself and by the relay.
	Kept = 32
	// LossyInterval is the least time from one packet of lossy messages to the next.
	LossyInterval = 50 * time.Millisecond
)

// Audience is whom a message is for. The zero value is everybody.
type Audience struct {
	Team   bool            `cbor:"1,keyasint,omitempty"`
	Member signal.MemberID `cbor:"2,keyasint,omitempty"`
}

// Message is one as it travels. The relay fills in all after Data.
type Message struct {
	// Number counts a program's messages of one kind, from 1.
	Number uint32   `cbor:"1,keyasint"`
	To     Audience `cbor:"2,keyasint,omitzero"`
	Data   []byte   `cbor:"3,keyasint,omitempty"`

	From  signal.MemberID `cbor:"4,keyasint,omitempty"`
	Claim uint32          `cbor:"5,keyasint,omitempty"`
	// Keyed says that the sender has proven a key.
	Keyed bool `cbor:"6,keyasint,omitempty"`

	// A lossy message has none of these, since its packets are many.
	Name string    `cbor:"7,keyasint,omitempty"`
	Key  rules.Key `cbor:"8,keyasint,omitzero"`
	// Newest is the room's newest member as it was first relayed. A repeat goes to nobody who came later.
	Newest signal.MemberID `cbor:"9,keyasint,omitempty"`
	// Place numbers those of one relay.
	Place uint32 `cbor:"10,keyasint,omitempty"`
}

// Packet is what goes on a link. One with Lossy goes unreliably.
type Packet struct {
	Reliable *Message  `cbor:"1,keyasint,omitempty"`
	Lossy    []Message `cbor:"2,keyasint,omitempty"`
	// Ack is the Place of the last that a guest has had.
	Ack uint32 `cbor:"3,keyasint,omitempty"`
}

var errTooLarge = errors.New("a message is past its limit")

// Encode returns the bytes of a packet.
func (p Packet) Encode() []byte { return wire.Pack(wire.KindMessages, p) }

// Decode reads one of kind [wire.KindMessages] from an untrusted peer.
func Decode(data []byte) (Packet, error) {
	return wire.Unpack(data, func(p Packet) error {
		longLossy := slices.ContainsFunc(p.Lossy, func(m Message) bool { return len(m.Data) > rules.MaxLossyMessage })
		if longLossy || p.Reliable != nil && len(p.Reliable.Data) > rules.MaxMessage {
			return errTooLarge
		}
		return nil
	})
}

// Bucket holds a sender to the [Rate]. The zero value is full.
type Bucket struct{ paidUntil time.Duration }

// Take reports whether one more may go now, within a burst.
func (b *Bucket) Take(now time.Duration, burst int) bool {
	const cost = time.Second / Rate
	next := max(b.paidUntil, now) + cost
	if next-now > time.Duration(burst)*cost {
		return false
	}
	b.paidUntil = next
	return true
}
