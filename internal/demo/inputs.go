package demo

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// StickMax is a stick pushed all the way along one axis.
const StickMax = 100

// Held is an analogue stick, from -StickMax to StickMax on each axis. Keys may
// push both axes fully: a diagonal is no faster.
type Held struct{ X, Y int8 }

// vec is at most 1 long.
func (h Held) vec() Vec {
	return Vec{X: fixed.Int(int32(h.X)) / StickMax, Y: fixed.Int(int32(h.Y)) / StickMax}.Limit(fixed.One)
}

// The buttons. Ready, Leave and Stop are for the timed mode.
const (
	ButtonDash uint32 = 1 << iota
	ButtonReady
	// ButtonLeave leaves the round, and not the room.
	ButtonLeave
	// ButtonStop stops the round for everyone.
	ButtonStop
	// ButtonResume is the host's, and ends the pauses that others hold.
	ButtonResume
)

// Answer takes one option of an offer.
type Answer struct {
	// Offer is the offer's Number. Copies of an answer are still in flight
	// when the next offer opens, and must not answer that one too.
	Offer uint32
	// Option is an index into the offer's Options.
	Option uint8
}

// The codecs refuse what is out of range, so Step never has to.
var (
	HeldCodec = rules.Packed[Held]().WithCheck(func(h Held) error {
		if min(h.X, h.Y) < -StickMax || max(h.X, h.Y) > StickMax {
			return fmt.Errorf("the stick is at %d, %d, and reaches only %d each way", h.X, h.Y, StickMax)
		}
		return nil
	})
	AnswerCodec = rules.Packed[Answer]().WithCheck(func(a Answer) error {
		if a.Option >= OfferSize {
			return fmt.Errorf("the option is %d, and must be from 0 to %d", a.Option, OfferSize-1)
		}
		return nil
	})
)
