package cluster

import (
	"errors"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// Mail is one message between nodes. A node skips the fields and the kinds of item that it
// does not know, which is what lets neighbouring releases work side by side.
type Mail struct {
	To   NodeID `cbor:"-"`
	From NodeID `cbor:"1,keyasint"`
	// Epoch is the sender's end of the link, and PeerEpoch the receiver's, or zero
	// until the sender has heard of it.
	Epoch     epoch `cbor:"2,keyasint"`
	PeerEpoch epoch `cbor:"3,keyasint,omitempty"`
	// Clock is the sender's own time.
	Clock time.Duration `cbor:"4,keyasint,omitempty"`
	// First numbers the first of Items, or the next to come, and Got counts those received.
	First uint64 `cbor:"5,keyasint,omitempty"`
	Got   uint64 `cbor:"6,keyasint,omitempty"`
	Items []item `cbor:"7,keyasint,omitempty"`
	// Missed asks for the items from Got on again.
	Missed bool `cbor:"8,keyasint,omitempty"`
	// Bye ends the link.
	Bye bool `cbor:"9,keyasint,omitempty"`
}

type itemKind uint8

const (
	// From a connection's node to its room's: its first frame, a later one, and its end.
	openItem itemKind = iota + 1
	upItem
	hangUpItem
	// The other way.
	downItem
	closeItem
	// A request between hubs, and one that needs a code.
	requestItem
	openerItem
	// takenItem is the code of a room that the sender has taken from the receiver.
	takenItem
)

type item struct {
	Kind itemKind `cbor:"1,keyasint"`
	// Conn is a connection's id at its own node.
	Conn room.ConnID `cbor:"2,keyasint,omitempty"`
	Data []byte      `cbor:"3,keyasint,omitempty"`
	// Sender is the connection that caused a frame, so that a full queue sheds fairly.
	Sender room.ConnID `cbor:"4,keyasint,omitempty"`
	// Origin is an opening connection's address, and At when its frame was read at the
	// earliest, by the receiver's clock.
	Origin string        `cbor:"5,keyasint,omitempty"`
	At     time.Duration `cbor:"6,keyasint,omitempty"`
	// Subject is who has signed in on it.
	Subject signal.Subject `cbor:"7,keyasint,omitempty"`
}

func (it item) size() int { return len(it.Data) + 96 }

// sheddable says that it is a frame that clients repeat.
func (it item) sheddable() bool {
	return (it.Kind == upItem || it.Kind == downItem) && frames.KindOf(it.Data).Sheddable()
}

// Encode returns what to send. It needs no turn at the node.
func (m *Mail) Encode() []byte { return encode(m) }

// DecodeMail keeps no reference to the data.
func DecodeMail(data []byte) (*Mail, error) {
	m := new(Mail)
	if err := cbor.Unmarshal(data, m); err != nil {
		return nil, err
	}
	if m.From == "" || m.Epoch == 0 {
		return nil, errors.New("the mail names no sender")
	}
	return m, nil
}
