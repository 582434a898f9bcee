package lobby

import (
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Message is what the host and a guest say on their link outside the steps of a
// run: a [Hello], [Status], [Plan], [Verdict], [Beat], [Pull], [Part], [Progress],
// [Note], [Refit], [Challenge], [Proof], [Keys], [Vouch] or [Ending].
type Message interface {
	kind() byte
	check() error
}

// A message is a byte for its kind and then CBOR.
const (
	kindHello = 1 + iota
	kindStatus
	kindPlan
	kindVerdict
	kindBeat
	kindPull
	kindPart
	_ // 8 is not in use
	kindProgress
	kindNote
	kindRefit
	kindChallenge
	kindProof
	kindKeys
	kindVouch

	kindEnding = lastRunKind + 1
)

// The kinds from firstRunKind to lastRunKind belong to the run.
const firstRunKind, lastRunKind = 0x10, 0x1f

// Hello is a guest's first message on a link.
type Hello struct {
	Fingerprint Fingerprint `cbor:"1,keyasint"`
	Loadout     []byte      `cbor:"2,keyasint,omitempty"`
	// Position is how far the guest has come, if it has a run already.
	Position Position `cbor:"3,keyasint,omitzero"`
	// Key is the guest's claim, which a [Challenge] puts to the test.
	Key Key `cbor:"6,keyasint,omitzero"`
	// Finished is the last ending that the guest has reported to its game.
	Finished signal.Ending `cbor:"9,keyasint,omitzero"`

	// The rest is of the run at Position, for a new host that has missed its start.
	Settings  []byte           `cbor:"4,keyasint,omitempty"`
	Match     content.Hash     `cbor:"5,keyasint,omitzero"`
	DurableID uint64           `cbor:"7,keyasint,omitempty"`
	Keys      map[MemberID]Key `cbor:"8,keyasint,omitempty"`
	// Odd has a bit for each slot that a desync check found odd, and that may not be healed.
	Odd uint16 `cbor:"10,keyasint,omitempty"`

	// Files is of that run's match. With no run, in a matchmade room, it is of the content.
	Files Sketch `cbor:"20,keyasint,omitempty"`
}

// Position is how far a peer's confirmed steps reach. The zero value has none.
type Position struct {
	Run    uint32 `cbor:"1,keyasint"`
	Term   uint32 `cbor:"2,keyasint"`
	Step   uint32 `cbor:"3,keyasint"`
	Digest uint64 `cbor:"4,keyasint"`
}

// Pull asks a guest for what a new host lacks of the run.
type Pull struct {
	Position Position `cbor:"1,keyasint"`
}

// Part is a piece of what brings a peer up to date. One at offset 0 starts anew.
type Part struct {
	Total  uint32 `cbor:"1,keyasint"`
	Offset uint32 `cbor:"2,keyasint"`
	Data   []byte `cbor:"3,keyasint"`
	// Inquiry marks a piece of a message about a desync, in place of that.
	Inquiry bool `cbor:"4,keyasint,omitempty"`
}

// Status is what only the host knows of the lobby. It answers a [Hello], and
// is sent again on each change.
type Status struct {
	MaxPlayers int      `cbor:"1,keyasint"`
	Bots       int      `cbor:"2,keyasint,omitempty"`
	CanStart   bool     `cbor:"3,keyasint,omitempty"`
	Linked     []Linked `cbor:"4,keyasint"`
	Settings   []byte   `cbor:"5,keyasint,omitempty"`
	// Loading says that the host has started, and all are to load the match of Settings.
	Loading bool `cbor:"6,keyasint,omitempty"`
	// Dismissal is the frame with which the host has put this guest out of the room. A status
	// that has one says nothing else.
	Dismissal []byte `cbor:"7,keyasint,omitempty"`
}

// Linked is a member that is linked to the host, or the host itself.
type Linked struct {
	ID         MemberID `cbor:"1,keyasint"`
	Compatible bool     `cbor:"2,keyasint,omitempty"`
	Progress   Progress `cbor:"3,keyasint,omitzero"`
}

// Verdict is a guest's answer to a [Plan].
type Verdict struct {
	Run      uint32 `cbor:"1,keyasint"`
	Accepted bool   `cbor:"2,keyasint,omitempty"`
}

// Beat shows that an idle link is alive.
type Beat struct{}

func (Hello) kind() byte   { return kindHello }
func (Status) kind() byte  { return kindStatus }
func (Plan) kind() byte    { return kindPlan }
func (Verdict) kind() byte { return kindVerdict }
func (Pull) kind() byte    { return kindPull }
func (Part) kind() byte    { return kindPart }
func (Beat) kind() byte    { return kindBeat }

func (Pull) check() error    { return nil }
func (Part) check() error    { return nil }
func (Verdict) check() error { return nil }
func (Beat) check() error    { return nil }

var errLimits = errors.New("a field is past its limit")

func (f Fingerprint) fits() bool { return len(f.Game) <= maxText && len(f.Version) <= maxText }

func (h Hello) check() error {
	if !h.Fingerprint.fits() || len(h.Loadout) > MaxLoadout || len(h.Settings) > MaxSettings {
		return errLimits
	}
	return nil
}

func (s Status) check() error {
	if len(s.Settings) > MaxSettings {
		return errLimits
	}
	return nil
}

func (p Plan) check() error {
	if len(p.Seats) == 0 || p.Seats[0].Bot && !p.Running {
		return errors.New("a plan has no host")
	}
	if p.DurableID == 0 {
		return errors.New("a plan has no durable id")
	}
	if !p.Fingerprint.fits() || len(p.Settings) > MaxSettings || len(p.Seats) > rules.MaxSlots {
		return errLimits
	}
	for _, s := range p.Seats {
		if len(s.Name) > maxText || len(s.Pick) > maxText || len(s.Loadout) > MaxLoadout || s.Team >= rules.MaxSlots {
			return errLimits
		}
	}
	return nil
}

// encoder sorts the keys of maps, so that a seeded test sends the same bytes each time.
var encoder = func() cbor.EncMode {
	mode, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		panic(err)
	}
	return mode
}()

// Encode returns the bytes of a message.
func Encode(m Message) []byte {
	body, err := encoder.Marshal(m)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	return append([]byte{m.kind()}, body...)
}

// Owns reports whether data from a link is for [Decode], and not for the run.
func Owns(data []byte) bool { return len(data) == 0 || data[0] < firstRunKind || data[0] > lastRunKind }

// ErrUnknownKind is a kind of message that a later release added. Skip it.
var ErrUnknownKind = errors.New("unknown kind of lobby message")

// Decode reads a message from an untrusted peer, and keeps no reference to it.
func Decode(data []byte) (Message, error) {
	if len(data) == 0 {
		return nil, errors.New("an empty lobby message")
	}
	switch data[0] {
	case kindHello:
		return decode[Hello](data[1:])
	case kindStatus:
		return decode[Status](data[1:])
	case kindPlan:
		return decode[Plan](data[1:])
	case kindVerdict:
		return decode[Verdict](data[1:])
	case kindBeat:
		return decode[Beat](data[1:])
	case kindPull:
		return decode[Pull](data[1:])
	case kindPart:
		return decode[Part](data[1:])
	case kindProgress:
		return decode[Progress](data[1:])
	case kindNote:
		return decode[Note](data[1:])
	case kindRefit:
		return decode[Refit](data[1:])
	case kindChallenge:
		return decode[Challenge](data[1:])
	case kindProof:
		return decode[Proof](data[1:])
	case kindKeys:
		return decode[Keys](data[1:])
	case kindVouch:
		return decode[Vouch](data[1:])
	case kindEnding:
		return decode[Ending](data[1:])
	}
	return nil, ErrUnknownKind
}

var decoder = func() cbor.DecMode {
	mode, err := cbor.DecOptions{MaxNestedLevels: 8, MaxArrayElements: 64, MaxMapPairs: 64}.DecMode()
	if err != nil {
		panic(err)
	}
	return mode
}()

func decode[M Message](body []byte) (Message, error) {
	var m M
	err := decoder.Unmarshal(body, &m)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable lobby message: %w", err)
	}
	return m, nil
}
