package server

import (
	"net/netip"
	"slices"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// roomShare is the part of an address's wrong passwords that one room takes. So a guesser
// at one room never uses them up, and a typing error at another costs no wait.
const roomShare = 4

// guesses is what each address may still get wrong. Nothing else could tell guessers apart:
// connections, keys and nonces cost them nothing.
type guesses struct {
	codes, passwords allowances[netip.Prefix]
	atRoom           allowances[addressAtRoom]
}

type addressAtRoom struct {
	address netip.Prefix
	code    signal.Code
}

func newGuesses(perMinute int) guesses {
	return guesses{
		codes:     newAllowances[netip.Prefix](perMinute),
		passwords: newAllowances[netip.Prefix](perMinute),
		atRoom:    newAllowances[addressAtRoom](max(1, perMinute/roomShare)),
	}
}

// tryCode charges a Join before it is answered. In a cluster an answer takes time, in which
// any number of Joins could pass on one guess. A right code is refused too, or that would tell.
func (g *gate) tryCode(c *conn) error {
	if !g.guesses.codes.take(c.address, g.server.now()) {
		return g.server.trip(GuardGuesses, c.address)
	}
	c.charged = true
	return nil
}

var wrongCodes = []signal.Cause{signal.BadCode, signal.UnknownCode, signal.UnknownSeat}

// answered gives back what tryCode took, unless the rooms refused the Join as a wrong guess.
func (g *gate) answered(c *conn, refusal signal.Cause) {
	if c.charged && !slices.Contains(wrongCodes, refusal) {
		g.guesses.codes.giveBack(c.address, g.server.now())
	}
	c.charged = false
}

// TryPassword shuts an address out of only the rooms at which it has guessed wrong. It runs
// on the room's owner, so other nodes give a guesser no more tries.
func (g *gate) TryPassword(id room.ConnID, code signal.Code, right bool) error {
	address, now := g.server.addressOf(id), g.server.now()
	guesser := addressAtRoom{address, code}
	switch {
	case !g.guesses.atRoom.has(guesser, now):
		return g.server.trip(GuardGuesses, address)
	case right:
	case g.guesses.passwords.take(address, now):
		g.guesses.atRoom.take(guesser, now)
	default: // it guesses at many rooms
		g.guesses.atRoom.suspend(guesser, now)
	}
	return nil
}
