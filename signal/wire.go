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

const (
	kindCreate kind = iota + 1
	kindJoin
	kindChoose
	kindStart
	kindDismiss
	kindPong
	kindRelay
	kindWelcome
	kindRoster
	kindPing
	kindError
	kindLeave
	kindSetReady
	kindLock
	kindReopen
	kindReport
	kindAlive
	kindProbe
	kindICE
	kindPacket
)

const (
	kindListing kind = iota + 21
	kindList
	kindPage
)

func (Create) kind() kind   { return kindCreate }
func (Join) kind() kind     { return kindJoin }
func (Choose) kind() kind   { return kindChoose }
func (Start) kind() kind    { return kindStart }
func (Dismiss) kind() kind  { return kindDismiss }
func (Pong) kind() kind     { return kindPong }
func (Relay) kind() kind    { return kindRelay }
func (Welcome) kind() kind  { return kindWelcome }
func (Roster) kind() kind   { return kindRoster }
func (Ping) kind() kind     { return kindPing }
func (Error) kind() kind    { return kindError }
func (Leave) kind() kind    { return kindLeave }
func (SetReady) kind() kind { return kindSetReady }
func (Lock) kind() kind     { return kindLock }
func (Reopen) kind() kind   { return kindReopen }
func (Report) kind() kind   { return kindReport }
func (Alive) kind() kind    { return kindAlive }
func (Probe) kind() kind    { return kindProbe }

func (m Create) version() int { return m.Version }
func (m Join) version() int   { return m.Version }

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
	if k == kindCreate || k == kindJoin || k == kindList {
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
	if k >= kind(len(decoders)) || decoders[k] == nil {
		return nil, ErrUnknownKind
	}
	return decoders[k](body)
}

var decoders = [...]func(body []byte) (Message, error){
	kindCreate:   decoder(checkCreate),
	kindJoin:     decoder(checkJoin),
	kindChoose:   decoder(checkChoose),
	kindStart:    decoder[Start](nil),
	kindDismiss:  decoder(checkDismiss),
	kindPong:     decoder[Pong](nil),
	kindRelay:    decoder(checkRelay),
	kindWelcome:  decoder(checkWelcome),
	kindRoster:   decoder(checkRoster),
	kindPing:     decoder[Ping](nil),
	kindError:    decoder(checkError),
	kindLeave:    decoder[Leave](nil),
	kindSetReady: decoder[SetReady](nil),
	kindLock:     decoder[Lock](nil),
	kindReopen:   decoder[Reopen](nil),
	kindReport:   decoder[Report](nil),
	kindAlive:    decoder[Alive](nil),
	kindProbe:    decoder[Probe](nil),
	kindICE:      decoder(checkICE),
	kindPacket:   decoder(checkPacket),

	kindListing: decoder(checkListing),
	kindList:    decoder(checkList),
	kindPage:    decoder(checkPage),

	kindSearch:   decoder(checkSearch),
	kindCancel:   decoder[Cancel](nil),
	kindProgress: decoder[Progress](nil),
	kindFound:    decoder(checkFound),
	kindReturn:   decoder(checkReturn),

	kindVouch: decoder[Vouch](nil),
	kindNames: decoder(checkNames),

	kindSetup:  decoder(checkSetup),
	kindEnding: decoder[Ending](nil),
	kindFinale: decoder(checkFinale),

	kindNode:      decoder(checkNode),
	kindNodeCheck: decoder(checkNodeCheck),
}

func decoder[M Message](check func(*M) error) func([]byte) (Message, error) {
	return func(body []byte) (Message, error) {
		var m M
		// The library would read a null as an empty message.
		const majorMap = 5
		if len(body) == 0 || body[0]>>5 != majorMap || decoding.Unmarshal(body, &m) != nil {
			return nil, malformed("its body is unreadable")
		}
		if check != nil {
			if err := check(&m); err != nil {
				return nil, err
			}
		}
		return m, nil
	}
}

func malformed(why string) error {
	return &Error{Cause: BadMessage, Text: defaultTexts[BadMessage] + ": " + why}
}
