package profile

import (
	"errors"
	"fmt"
)

// Errors of a [Store], and of opening or importing a profile.
var (
	ErrInUse      = errors.New("the profile is in use by another process or tab")
	ErrSuperseded = errors.New("another writer has taken the profile over")
	ErrDamaged    = errors.New("the data is damaged, or is not a profile")
	ErrNewer      = errors.New("the profile was written in a newer format")
	ErrOccupied   = errors.New("a profile is there already")
)

// Errors of a write. One that gets any of them has changed nothing.
var (
	ErrDuplicate    = errors.New("the ledger has that key already")
	ErrInsufficient = errors.New("the balance is too low")
	ErrInvalid      = errors.New("invalid write")
	ErrCold         = errors.New("the profile is not loaded yet")
	ErrFull         = errors.New("no room for the write")
	ErrClosed       = errors.New("the profile is closed")
)

// ErrUnsaved says that changes had not reached the store when the wait for them ended.
var ErrUnsaved = errors.New("changes are not saved")

// ErrBlocked is what [Profile.Admit] tells a blocked guest.
var ErrBlocked = errors.New("the host does not admit this player")

// ErrNoKey is what [Profile.Admit] tells a guest without a key, once anybody is blocked.
var ErrNoKey = errors.New("the host has blocked somebody, and so admits only players who have a profile")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
