package signal

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// ErrUnknownKind is the error of [Decode] for a kind of message that a later
// release added. Skip the message and carry on.
var ErrUnknownKind = errors.New("unknown kind of signalling message")

// kind is the number that opens a frame. Those below 24 take one byte.
type kind uint64

func (Create) kind() kind    { return 1 }
func (Join) kind() kind      { return 2 }
func (Choose) kind() kind    { return 3 }
func (Start) kind() kind     { return 4 }
func (Dismiss) kind() kind   { return 5 }
func (Pong) kind() kind      { return 6 }
func (Relay) kind() kind     { return 7 }
func (Welcome) kind() kind   { return 8 }
func (Roster) kind() kind    { return 9 }
func (Ping) kind() kind      { return 10 }
func (Error) kind() kind     { return 11 }
func (Leave) kind() kind     { return 12 }
func (SetReady) kind() kind  { return 13 }
func (Lock) kind() kind      { return 14 }
func (Reopen) kind() kind    { return 15 }
func (Report) kind() kind    { return 16 }
func (Alive) kind() kind     { return 17 }
func (Probe) kind() kind     { return 18 }
func (ICE) kind() kind       { return 19 }
func (Packet) kind() kind    { return 20 }
func (Listing) kind() kind   { return 21 }
func (List) kind() kind      { return 22 }
func (Page) kind() kind      { return 23 }
func (Search) kind() kind    { return 24 }
func (Cancel) kind() kind    { return 25 }
func (Progress) kind() kind  { return 26 }
func (Found) kind() kind     { return 27 }
func (Return) kind() kind    { return 28 }
func (Ending) kind() kind    { return 29 }
func (Vouch) kind() kind     { return 30 }
func (Names) kind() kind     { return 31 }
func (Setup) kind() kind     { return 32 }
func (Finale) kind() kind    { return 33 }
func (Node) kind() kind      { return 34 }
func (NodeCheck) kind() kind { return 35 }
func (SetCouch) kind() kind  { return 36 }
func (Ties) kind() kind      { return 37 }
func (Skip) kind() kind      { return 38 }
func (Rename) kind() kind    { return 39 }
func (SignIn) kind() kind    { return 40 }
func (SignedIn) kind() kind  { return 41 }
func (Notice) kind() kind    { return 42 }

// decoders has every message, by its kind.
var decoders = byKind(
	decoderOf[Create], decoderOf[Join], decoderOf[Welcome], decoderOf[Roster], decoderOf[Leave], decoderOf[Error],
	decoderOf[Choose], decoderOf[SetReady], decoderOf[Start], decoderOf[Lock], decoderOf[Reopen], decoderOf[Dismiss],
	decoderOf[Relay], decoderOf[Packet], decoderOf[ICE], decoderOf[Ping], decoderOf[Pong],
	decoderOf[Report], decoderOf[Probe], decoderOf[Alive], decoderOf[Vouch],
	decoderOf[Listing], decoderOf[List], decoderOf[Page],
	decoderOf[Search], decoderOf[Cancel], decoderOf[Progress], decoderOf[Found], decoderOf[Return],
	decoderOf[Setup], decoderOf[Ending], decoderOf[Finale],
	decoderOf[Names], decoderOf[Node], decoderOf[NodeCheck],
	decoderOf[SetCouch], decoderOf[Ties], decoderOf[Skip], decoderOf[Rename],
	decoderOf[SignIn], decoderOf[SignedIn], decoderOf[Notice],
)

// A connection's first message has a version.
func (m Create) version() int { return m.Version }
func (m Join) version() int   { return m.Version }
func (m List) version() int   { return m.Version }

var decoding = must(cbor.DecOptions{
	DupMapKey:        cbor.DupMapKeyEnforcedAPF,
	IndefLength:      cbor.IndefLengthForbidden,
	TagsMd:           cbor.TagsForbidden,
	MaxNestedLevels:  8,
	MaxArrayElements: 256,
	MaxMapPairs:      64,
	UTF8:             cbor.UTF8DecodeInvalid, // a name is cleaned, not refused
}.DecMode())

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Encode returns the frame that carries m. It checks nothing; [Decode] does.
func Encode(m Message) []byte {
	// The version stands before the body so that any server can read it,
	// whatever another version makes of the body.
	items := append(make([]any, 0, 3), m.kind())
	if first, ok := m.(interface{ version() int }); ok {
		items = append(items, first.version())
	}
	var frame bytes.Buffer
	for _, item := range append(items, m) {
		if err := cbor.MarshalToBuffer(item, &frame); err != nil {
			panic(err) // every message is plain data
		}
	}
	return frame.Bytes()
}

// Decode reads a frame from an untrusted source, and keeps no reference to it.
// The message is within this package's limits, with names and texts cleaned.
//
// The error is [ErrUnknownKind], or else an [*Error] to send back:
// [WrongVersion] for a Create, Join or List of another version, or [BadMessage].
func Decode(frame []byte) (Message, error) {
	var k kind
	body, err := decoding.UnmarshalFirst(frame, &k)
	if err != nil || k == 0 {
		return nil, malformed("it does not start with a kind")
	}
	if k == (Create{}).kind() || k == (Join{}).kind() || k == (List{}).kind() {
		var version int64
		if body, err = decoding.UnmarshalFirst(body, &version); err != nil {
			return nil, malformed("it has no version")
		}
		if version != Version {
			return nil, &Error{
				Cause: WrongVersion,
				Text:  fmt.Sprintf("this game speaks version %d of the protocol, and the server version %d", version, Version),
			}
		}
	}
	if len(frame) > MaxFrame {
		return nil, malformed("it is too large")
	}
	if decode := decoders[k]; decode != nil {
		return decode(body)
	}
	return nil, ErrUnknownKind
}

type decoder func(body []byte) (Message, error)

func byKind(messages ...func() (kind, decoder)) map[kind]decoder {
	all := map[kind]decoder{}
	for _, message := range messages {
		k, decode := message()
		all[k] = decode
	}
	return all
}

// decoderOf returns a decoder that runs the message's check, if it has one.
func decoderOf[M Message]() (kind, decoder) {
	return (*new(M)).kind(), func(body []byte) (Message, error) {
		var m M
		// The library would read a null as an empty message.
		const majorMap = 5
		if len(body) == 0 || body[0]>>5 != majorMap || decoding.Unmarshal(body, &m) != nil {
			return nil, malformed("its body is unreadable")
		}
		if checked, ok := any(&m).(interface{ check() error }); ok {
			if err := checked.check(); err != nil {
				return nil, err
			}
		}
		return m, nil
	}
}

func malformed(why string) error {
	return &Error{Cause: BadMessage, Text: defaultTexts[BadMessage] + ": " + why}
}
