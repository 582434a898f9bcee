package signal

import (
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// The limits of [Attributes]. Sizes are in bytes.
const (
	MaxAttributes     = 6
	MaxAttributeName  = 16
	MaxAttributeValue = 32
)

// Attributes are what a host says of its room for a [Filter] to match, such as "mode", "map" and "region".
type Attributes map[string]string

// Check returns an error unless they are within their limits, and printable.
func (a Attributes) Check() error {
	if len(a) > MaxAttributes {
		return fmt.Errorf("%d attributes, where the most is %d", len(a), MaxAttributes)
	}
	for name, value := range a {
		if name == "" || clean(name, MaxAttributeName) != name || clean(value, MaxAttributeValue) != value {
			return fmt.Errorf("an attribute's name is 1 to %d bytes and its value at most %d, of printable text with no space at either end", MaxAttributeName, MaxAttributeValue)
		}
	}
	return nil
}

var sorted = must(cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode())

// MarshalCBOR sorts them, so that equal attributes make equal bytes.
func (a Attributes) MarshalCBOR() ([]byte, error) { return sorted.Marshal(map[string]string(a)) }

func checkAttributes(a *Attributes) error {
	if len(*a) == 0 {
		*a = nil
	}
	if err := a.Check(); err != nil {
		return malformed(err.Error())
	}
	return nil
}

// Filter narrows the list of public rooms. The zero value lets all through.
type Filter struct {
	// Attributes must each be the room's, exactly. An empty value asks for a room that has none by that name.
	Attributes Attributes `cbor:"1,keyasint,omitzero"`
	// FreeSlots is how many more players the room must have space for.
	FreeSlots uint8 `cbor:"2,keyasint,omitempty"`
	// NoPassword and NotStarted leave out the rooms that have one, and those with a run under way.
	NoPassword bool `cbor:"3,keyasint,omitempty"`
	NotStarted bool `cbor:"4,keyasint,omitempty"`
}

// Matches reports whether a room passes. Every room passes a nil filter.
func (f *Filter) Matches(room *PublicRoom) bool {
	if f == nil {
		return true
	}
	crowded := f.FreeSlots > 0 && int(room.Players)+int(f.FreeSlots) > int(room.MaxPlayers)
	if crowded || f.NoPassword && room.HasPassword || f.NotStarted && room.Started {
		return false
	}
	for name, value := range f.Attributes {
		if room.Attributes[name] != value {
			return false
		}
	}
	return true
}

func (f *Filter) check() error {
	if f == nil {
		return nil
	}
	return checkAttributes(&f.Attributes)
}
