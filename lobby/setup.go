package lobby

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/wire"
)

// Setup is all that a host sets for its runs. The server keeps it for every member, so a
// successor has it even if it never linked to that host.
type Setup struct {
	Settings []byte `cbor:"1,keyasint,omitempty"`
	Bots     int    `cbor:"2,keyasint,omitempty"`
	// Seed is zero if each run draws its own.
	Seed uint64 `cbor:"3,keyasint,omitempty"`
	// KeepSlots has each host call [lockstep.Host.KeepSlots].
	KeepSlots bool `cbor:"4,keyasint,omitempty"`
	// Resumes says that the next run is to go on from a save, which only this host has.
	Resumes bool `cbor:"5,keyasint,omitempty"`
}

// Encode returns nil for the zero value, which is what a new room has.
func (s Setup) Encode() []byte {
	if len(s.Settings) == 0 && s.Bots == 0 && s.Seed == 0 && !s.KeepSlots && !s.Resumes {
		return nil
	}
	return wire.Marshal(s)
}

// DecodeSetup reads one from an untrusted host.
func DecodeSetup(data []byte) (Setup, error) {
	if len(data) == 0 {
		return Setup{}, nil
	}
	s, err := wire.Unmarshal[Setup](data)
	if err == nil && len(s.Settings) > MaxSettings {
		err = errLimits
	}
	if err != nil {
		return Setup{}, fmt.Errorf("unreadable setup: %w", err)
	}
	return s, nil
}
