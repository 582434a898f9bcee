package profile

import (
	"math"
	"time"
)

const lockoutSection SectionID = "coop.lockouts"

// LockState is the answer to whether a player may enter something.
type LockState uint8

// Only NotLocked lets a player in.
const (
	NotLoaded LockState = iota
	NotLocked
	Locked
)

// Lock keeps the player out of something until a time. It never shortens a lockout.
func Lock(name string, until time.Time) Change {
	end := int64(math.MaxInt64) // a time that stands for "never" may not fit
	if until.Before(time.UnixMilli(end)) {
		end = until.UnixMilli()
	}
	return editing(lockoutSection, name, OpRaise, end)
}

// Lift ends a lockout early.
func Lift(name string) Change { return editing(lockoutSection, name, OpSet, 0) }

// Lockout returns whether the player is locked out of something, and if so until when. A
// superseded profile says NotLoaded for NotLocked, since the other writer may have locked it.
func (p *Profile) Lockout(name string) (LockState, time.Time) {
	r := p.replica
	r.mu.Lock()
	value := r.view.entries[place{lockoutSection, name}]
	known := r.noteReadLocked(string(lockoutSection)) && r.standing != superseded
	r.mu.Unlock()
	if until := time.UnixMilli(number(value)); len(value) > 0 && p.now().Before(until) {
		return Locked, until
	}
	if !known {
		return NotLoaded, time.Time{}
	}
	return NotLocked, time.Time{}
}
