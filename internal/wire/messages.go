package wire

import (
	"bytes"
	"errors"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// Message is one of this package's.
type Message interface {
	kind() Kind
	check() error
}

// Heartbeat shows that an idle link is alive.
type Heartbeat struct{}

// Pull asks a guest for what a new host lacks of the run.
type Pull struct {
	Position lockstep.Position `cbor:"1,keyasint"`
}

// Chunk is a piece of bulk data. One at offset 0 starts anew.
type Chunk struct {
	Total  uint32 `cbor:"1,keyasint"`
	Offset uint32 `cbor:"2,keyasint"`
	Data   []byte `cbor:"3,keyasint"`
	// Desync marks a piece of a message about a desync, Run one of a run's bulk message, and
	// Content one of the reply to a [Fetch]. Any other is of a transfer.
	Desync  bool `cbor:"4,keyasint,omitempty"`
	Run     bool `cbor:"5,keyasint,omitempty"`
	Content bool `cbor:"6,keyasint,omitempty"`
}

// Shared is a host's word on the content that a guest may fetch, sent again on each change.
type Shared struct {
	Content content.Hash `cbor:"1,keyasint,omitzero"`
	// Matches says that it shares the layers of its matches too. Once it has Read those of Settings, Layers is their hash.
	Matches  bool         `cbor:"2,keyasint,omitempty"`
	Settings []byte       `cbor:"3,keyasint,omitempty"`
	Layers   content.Hash `cbor:"4,keyasint,omitzero"`
	Read     bool         `cbor:"5,keyasint,omitempty"`
	// Withheld says only that it shares nothing, whatever a host before it did.
	Withheld bool `cbor:"6,keyasint,omitempty"`
}

// Equal reports whether two say the same.
func (s *Shared) Equal(o Shared) bool {
	return s.Content == o.Content && s.Matches == o.Matches && bytes.Equal(s.Settings, o.Settings) &&
		s.Layers == o.Layers && s.Read == o.Read && s.Withheld == o.Withheld
}

// Fetch asks the host for the listing of a set, or for the files whose places in that are the bits of Files.
type Fetch struct {
	Number uint32       `cbor:"1,keyasint"`
	Set    content.Hash `cbor:"2,keyasint"`
	Files  []byte       `cbor:"3,keyasint,omitempty"`
}

// MaxNote is the size of the largest [Note], in bytes.
const MaxNote = 512

// Note is a message between the flows of a host and a guest.
type Note struct {
	Data []byte `cbor:"1,keyasint"`
}

// Vouch carries a nonce of the server's from a guest to the host, and back with the
// host's MAC. The guest shows the server by it that it hears the host.
type Vouch signal.Vouch

// Ending is a host's word that a run's ending is committed. A guest sends it back once it has
// reported that to its game.
type Ending signal.Ending

func (Heartbeat) kind() Kind { return KindHeartbeat }
func (Pull) kind() Kind      { return KindPull }
func (Chunk) kind() Kind     { return KindChunk }
func (Note) kind() Kind      { return KindNote }
func (Vouch) kind() Kind     { return KindVouch }
func (Ending) kind() Kind    { return KindEnding }
func (Shared) kind() Kind    { return KindShared }
func (Fetch) kind() Kind     { return KindFetch }

func (Heartbeat) check() error { return nil }
func (Pull) check() error      { return nil }
func (Chunk) check() error     { return nil }
func (Vouch) check() error     { return nil }
func (Shared) check() error    { return nil }
func (Fetch) check() error     { return nil }

func (n Note) check() error {
	if len(n.Data) > MaxNote {
		return errors.New("a note is past its limit")
	}
	return nil
}

func (e Ending) check() error {
	if e.Run == 0 || e.ID == 0 {
		return errors.New("an ending names no run")
	}
	return nil
}

// Encode returns the bytes of a message.
func Encode(m Message) []byte { return Pack(m.kind(), m) }

// Decode reads a message from an untrusted peer. It returns nil for a kind that is not this package's.
func Decode(data []byte) (Message, error) {
	switch KindOf(data) {
	case KindHeartbeat:
		return Unpack(data, Heartbeat.check)
	case KindPull:
		return Unpack(data, Pull.check)
	case KindChunk:
		return Unpack(data, Chunk.check)
	case KindNote:
		return Unpack(data, Note.check)
	case KindVouch:
		return Unpack(data, Vouch.check)
	case KindEnding:
		return Unpack(data, Ending.check)
	case KindShared:
		return Unpack(data, Shared.check)
	case KindFetch:
		return Unpack(data, Fetch.check)
	}
	return nil, nil
}
