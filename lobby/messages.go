package lobby

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Message is what a [Host] and a [Guest] say to each other: a [Hello], [Challenge], [Proof],
// [Keys], [Status], [LoadoutChange], [CouchChange], [SlotChoice], [SitOut], [Progress], [Preview], [Plan] or [Verdict].
type Message interface {
	kind() wire.Kind
}

// Hello is a guest's first message on a link.
type Hello struct {
	Fingerprint Fingerprint `cbor:"1,keyasint"`
	Loadout     []byte      `cbor:"2,keyasint,omitempty"`
	// Position is how far the guest has come, if it has a run already.
	Position lockstep.Position `cbor:"3,keyasint,omitzero"`
	// Key is the guest's claim, which a [Challenge] puts to the test.
	Key Key `cbor:"6,keyasint,omitzero"`
	// Finished is the last ending that the guest has reported to its game.
	Finished signal.Ending `cbor:"9,keyasint,omitzero"`
	// Choice is the guest's last, if it has made one.
	Choice *SlotChoice `cbor:"11,keyasint,omitempty"`
	Couch  Couch       `cbor:"13,keyasint,omitempty"`
	// SitsOut is as in [SitOut]. Fetches says that the guest can take the host's content in place of its own.
	SitsOut bool `cbor:"14,keyasint,omitempty"`
	Fetches bool `cbor:"15,keyasint,omitempty"`

	// The rest is of the run at Position, for a new host that has missed its start.
	Settings []byte           `cbor:"4,keyasint,omitempty"`
	Match    content.Hash     `cbor:"5,keyasint,omitzero"`
	RunID    RunID            `cbor:"7,keyasint,omitempty"`
	Keys     map[MemberID]Key `cbor:"8,keyasint,omitempty"`
	Resumed  Resumed          `cbor:"12,keyasint,omitzero"`
	// Odd are the slots that a desync check found odd, and that may not be healed.
	Odd lockstep.Slots `cbor:"10,keyasint,omitempty"`

	// Files is of that run's match. With no run, in a matchmade room, it is of the content.
	Files Sketch `cbor:"20,keyasint,omitempty"`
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
	// Removal is the [signal.Dismiss] by which the host has put this guest out of the room, in
	// case the server cannot tell it. A status that has one is for the driver, and says nothing else.
	Removal []byte `cbor:"7,keyasint,omitempty"`
	// Resumed is the save that the host will go on from, if any, and Saved are its slots.
	Resumed Resumed     `cbor:"8,keyasint,omitzero"`
	Saved   []SavedSlot `cbor:"9,keyasint,omitempty"`
	// Couches are those of the linked members who have any.
	Couches map[MemberID]Couch `cbor:"10,keyasint,omitempty"`
	// Closed says that the host has a run, in which this guest has no part. No other status follows until it reopens.
	Closed bool `cbor:"11,keyasint,omitempty"`
}

// Link returns a member's line, if it is linked.
func (s Status) Link(id MemberID) (line Linked, linked bool) {
	if i := slices.IndexFunc(s.Linked, func(l Linked) bool { return l.ID == id }); i >= 0 {
		return s.Linked[i], true
	}
	return Linked{}, false
}

// Linked is a member that is linked to the host, or the host itself.
type Linked struct {
	ID         MemberID `cbor:"1,keyasint"`
	Compatible bool     `cbor:"2,keyasint,omitempty"`
	Progress   Progress `cbor:"3,keyasint,omitzero"`
	SitsOut    bool     `cbor:"4,keyasint,omitempty"`
}

// Progress is how far a member has come in loading the host's match.
type Progress struct {
	Permille uint16 `cbor:"1,keyasint,omitempty"`
	Ready    bool   `cbor:"2,keyasint,omitempty"`
	// Stage names what the load is at, in at most 64 bytes. It is the member's own text.
	Stage string `cbor:"3,keyasint,omitempty"`
}

// LoadoutChange replaces the loadout of a guest's [Hello], for the runs to come.
type LoadoutChange struct {
	Loadout []byte `cbor:"1,keyasint,omitempty"`
}

// Verdict is a guest's answer to a [Plan].
type Verdict struct {
	Run      lockstep.Serial `cbor:"1,keyasint"`
	Accepted bool            `cbor:"2,keyasint,omitempty"`
}

func (Hello) kind() wire.Kind         { return wire.KindHello }
func (Challenge) kind() wire.Kind     { return wire.KindChallenge }
func (Proof) kind() wire.Kind         { return wire.KindProof }
func (Keys) kind() wire.Kind          { return wire.KindKeys }
func (Status) kind() wire.Kind        { return wire.KindStatus }
func (LoadoutChange) kind() wire.Kind { return wire.KindLoadoutChange }
func (SlotChoice) kind() wire.Kind    { return wire.KindSlotChoice }
func (CouchChange) kind() wire.Kind   { return wire.KindCouchChange }
func (SitOut) kind() wire.Kind        { return wire.KindSitOut }
func (Preview) kind() wire.Kind       { return wire.KindPreview }
func (Progress) kind() wire.Kind      { return wire.KindProgress }
func (Plan) kind() wire.Kind          { return wire.KindPlan }
func (Verdict) kind() wire.Kind       { return wire.KindVerdict }

var errLimits = errors.New("a field is past its limit")

func (f Fingerprint) fits() bool { return len(f.Game) <= maxText && len(f.Version) <= maxText }

func (h Hello) check() error {
	if !h.Fingerprint.fits() || len(h.Loadout) > MaxLoadout || len(h.Settings) > MaxSettings {
		return errLimits
	}
	return checkCouch(h.Couch)
}

func (s Status) check() error {
	oversized := func(slot SavedSlot) bool {
		return slot.Slot >= rules.MaxSlots || max(len(slot.Name), len(slot.Pick)) > maxText
	}
	if len(s.Saved) > rules.MaxSlots || slices.ContainsFunc(s.Saved, oversized) {
		return errLimits
	}
	for _, couch := range s.Couches {
		if err := checkCouch(couch); err != nil {
			return err
		}
	}
	return Hello{Settings: s.Settings}.check()
}

func (r LoadoutChange) check() error { return Hello{Loadout: r.Loadout}.check() }

func (c CouchChange) check() error { return checkCouch(c.Couch) }

func (p Preview) check() error { return p.Plan.checkLimits() }

// unlimited passes a message that its type and the decoder bound.
func unlimited[M Message](M) error { return nil }

// Encode returns the bytes of a message. Its first byte is none of package lockstep's, so the
// two can share a link.
func Encode(m Message) []byte { return wire.Pack(m.kind(), m) }

// Decode reads a message from an untrusted peer, and keeps no reference to it. It returns nil
// and no error for a kind that is not a lobby's: pass that to the run's session, which ignores
// what is not its own.
func Decode(data []byte) (Message, error) {
	if len(data) == 0 {
		return nil, errors.New("an empty message")
	}
	switch wire.KindOf(data) {
	case wire.KindHello:
		return wire.Unpack(data, Hello.check)
	case wire.KindChallenge:
		return wire.Unpack(data, unlimited[Challenge])
	case wire.KindProof:
		return wire.Unpack(data, unlimited[Proof])
	case wire.KindKeys:
		return wire.Unpack(data, unlimited[Keys])
	case wire.KindStatus:
		return wire.Unpack(data, Status.check)
	case wire.KindLoadoutChange:
		return wire.Unpack(data, LoadoutChange.check)
	case wire.KindSlotChoice:
		return wire.Unpack(data, unlimited[SlotChoice])
	case wire.KindCouchChange:
		return wire.Unpack(data, CouchChange.check)
	case wire.KindSitOut:
		return wire.Unpack(data, unlimited[SitOut])
	case wire.KindPreview:
		return wire.Unpack(data, Preview.check)
	case wire.KindProgress:
		return wire.Unpack(data, unlimited[Progress])
	case wire.KindPlan:
		return wire.Unpack(data, Plan.Validate)
	case wire.KindVerdict:
		return wire.Unpack(data, unlimited[Verdict])
	}
	return nil, nil
}
