package replay

import (
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

// Report explains a desync. Its texts hold no control characters.
//
// A state's step counts the steps simulated, so the state of step 71 is what Step
// left when it was given step 70.
type Report struct {
	// Step is the first hashed step that differed.
	Step rules.Step `cbor:"1,keyasint"`
	// Claims holds each player's own hash there, in slot order, and then a dedicated host's.
	// One that did not answer in time is absent.
	Claims []Claim `cbor:"2,keyasint"`
	// The first state that differed is of a step from Earliest to Latest. They are
	// equal when that is known exactly.
	Earliest rules.Step `cbor:"3,keyasint"`
	Latest   rules.Step `cbor:"4,keyasint"`
	// Comparison is nil if no states could be compared, and then Note says why.
	Comparison *Comparison `cbor:"5,keyasint,omitempty"`
	Note       string      `cbor:"6,keyasint,omitempty"`
}

// Claim is one player's hash.
type Claim struct {
	Slot rules.Slot `cbor:"1,keyasint"`
	Name string     `cbor:"2,keyasint"`
	Hash rules.Hash `cbor:"3,keyasint"`
	// Odd says that the hash is not the most common one. A tie sides with the host.
	Odd bool `cbor:"4,keyasint,omitempty"`
}

// Comparison is that of two peers' states of the report's Latest step.
type Comparison struct {
	// Sound has the most common hash, and Odd has not.
	Sound Side `cbor:"1,keyasint"`
	Odd   Side `cbor:"2,keyasint"`
	// Fields are the first that differ, and More says that there are others. With a
	// Save that is not CBOR, they are offsets of bytes.
	Fields []Field `cbor:"3,keyasint"`
	More   bool    `cbor:"4,keyasint,omitempty"`
}

// Side is one of the peers that were compared.
type Side struct {
	// Slot is [rules.NoSlot] for one that was not playing.
	Slot     rules.Slot `cbor:"1,keyasint"`
	Platform string     `cbor:"2,keyasint"`
	// Unsteady says that it simulated the same steps again, and came to another state.
	Unsteady bool `cbor:"3,keyasint,omitempty"`
}

// Field is a place in the state, and the two values there.
type Field struct {
	Path  string `cbor:"1,keyasint"`
	Sound string `cbor:"2,keyasint"`
	Odd   string `cbor:"3,keyasint"`
}

// String returns such as "Enemies[3].HP: 40, 41".
func (f Field) String() string { return f.Path + ": " + f.Sound + ", " + f.Odd }

// Odd returns the slots whose hashes differ from most.
func (r *Report) Odd() (odd []rules.Slot) {
	for _, c := range r.Claims {
		if c.Odd {
			odd = append(odd, c.Slot)
		}
	}
	return odd
}

// String returns the report as lines for a developer to read.
func (r *Report) String() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("Hashes differ at step %d.", r.Step)
	for _, c := range r.Claims {
		mark := "   "
		if c.Odd {
			mark = "odd"
		}
		if c.Slot == rules.NoSlot {
			line("  %v %s the dedicated host", c.Hash, mark)
		} else {
			line("  %v %s slot %d, %s", c.Hash, mark, c.Slot, c.Name)
		}
	}
	if r.Earliest == r.Latest {
		line("States first differ at step %d.", r.Latest)
	} else {
		line("States first differ at a step from %d to %d.", r.Earliest, r.Latest)
	}
	if c := r.Comparison; c != nil {
		line("At step %d, %v and %v have:", r.Latest, c.Sound, c.Odd)
		for _, f := range c.Fields {
			line("  %v", f)
		}
		if c.More {
			line("  and more")
		}
		if len(c.Fields) == 0 {
			line("  the same saved state. Hash reads something that Save does not keep, or only one of them ended the run.")
		}
		for _, side := range []Side{c.Sound, c.Odd} {
			if side.Unsteady {
				line("On %v the same steps gave another state the second time. Look for map order, the clock, "+
					"global randomness, a field that Save forgets, or a change from outside Step.", side)
			}
		}
	}
	if r.Note != "" {
		line("No states were compared: %s.", r.Note)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (s Side) String() string {
	if s.Slot == rules.NoSlot {
		return "a peer with no slot (" + s.Platform + ")"
	}
	return fmt.Sprintf("slot %d (%s)", s.Slot, s.Platform)
}

// storedReport hides the methods below from the encoder.
type storedReport Report

// MarshalBinary returns the report as a replay stores it. It never fails.
func (r *Report) MarshalBinary() ([]byte, error) { return tape.Encode((*storedReport)(r)), nil }

// UnmarshalBinary reads a report from an untrusted source.
func (r *Report) UnmarshalBinary(data []byte) error {
	*r = Report{}
	if decoding.Unmarshal(data, (*storedReport)(r)) != nil || len(r.Claims) > rules.MaxSlots+1 {
		*r = Report{}
		return errUnreadable
	}
	clean(&r.Note)
	for i := range r.Claims {
		clean(&r.Claims[i].Name)
	}
	if c := r.Comparison; c != nil {
		clean(&c.Sound.Platform, &c.Odd.Platform)
		for i := range c.Fields {
			f := &c.Fields[i]
			clean(&f.Path, &f.Sound, &f.Odd)
		}
	}
	return nil
}
