package server

import (
	"container/list"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// roomShare is the part of an address's wrong passwords that one room takes. So a guesser
// at one room never uses them up, and a typing error at another costs no wait.
const roomShare = 4

// guesses is what each address and each subject may still get wrong. Nothing else could tell
// guessers apart: connections, keys and nonces cost them nothing.
type guesses struct {
	codes, passwords allowances[Caller]
	atRoom           allowances[guesserAtRoom]
}

type guesserAtRoom struct {
	guesser Caller
	code    signal.Code
}

func newGuesses(perMinute int) guesses {
	return guesses{
		codes:     newAllowances[Caller](perMinute),
		passwords: newAllowances[Caller](perMinute),
		atRoom:    newAllowances[guesserAtRoom](max(1, perMinute/roomShare)),
	}
}

// guessers returns the address and any subject apart, since each has an allowance of its own.
func (c Caller) guessers() []Caller {
	if c.Subject == "" {
		return []Caller{c}
	}
	return []Caller{{Address: c.Address}, {Subject: c.Subject}}
}

// tryCode charges a Join before it is answered. In a cluster an answer takes time, in which
// any number of Joins could pass on one guess. A right code is refused too, or that would tell.
func (g *gate) tryCode(c *conn) error {
	guessers, now := g.server.callerOf(c.id).guessers(), g.server.now()
	if slices.ContainsFunc(guessers, func(guesser Caller) bool { return !g.guesses.codes.has(guesser, now) }) {
		return g.server.trip(GuardGuesses, c.address)
	}
	for _, guesser := range guessers {
		g.guesses.codes.take(guesser, now)
	}
	c.charged = true
	return nil
}

var wrongCodes = []signal.Cause{signal.BadCode, signal.UnknownCode, signal.UnknownSeat}

// answered gives back what tryCode took, unless the rooms refused the Join as a wrong guess.
func (g *gate) answered(c *conn, refusal signal.Cause) {
	if c.charged && !slices.Contains(wrongCodes, refusal) {
		for _, guesser := range g.server.callerOf(c.id).guessers() {
			g.guesses.codes.giveBack(guesser, g.server.now())
		}
	}
	c.charged = false
}

// TryPassword shuts a guesser out of only the rooms at which it has guessed wrong. It runs
// on the room's owner, so other nodes give a guesser no more tries.
func (g *gate) TryPassword(id room.ConnID, code signal.Code, right bool) error {
	caller, now := g.server.callerOf(id), g.server.now()
	spent := func(guesser Caller) bool { return !g.guesses.atRoom.has(guesserAtRoom{guesser, code}, now) }
	if slices.ContainsFunc(caller.guessers(), spent) {
		return g.server.trip(GuardGuesses, caller.Address)
	}
	if right {
		return nil
	}
	for _, guesser := range caller.guessers() {
		if g.guesses.passwords.take(guesser, now) {
			g.guesses.atRoom.take(guesserAtRoom{guesser, code}, now)
		} else { // it guesses at many rooms
			g.guesses.atRoom.suspend(guesserAtRoom{guesser, code}, now)
		}
	}
	return nil
}

// maxAllowances bounds a table of allowances, at about 16 MiB. To have one of its own
// forgotten, a guesser must first guess this many times.
const maxAllowances = 1 << 16

// allowances is a token bucket for each key, which holds a minute's tokens. It keeps only
// those that are not full. Unlike a rate.Limiter, it can give a token back.
type allowances[K comparable] struct {
	tokenTime time.Duration
	by        map[K]*list.Element
	order     *list.List // of *allowance[K], the last used last
}

type allowance[K comparable] struct {
	key    K
	fullAt time.Duration
}

func newAllowances[K comparable](perMinute int) allowances[K] {
	return allowances[K]{time.Minute / time.Duration(perMinute), map[K]*list.Element{}, list.New()}
}

// has reports whether a key has a token left.
func (a allowances[K]) has(key K, now time.Duration) bool {
	return a.fullAt(key, now)+a.tokenTime <= now+time.Minute
}

// take reports whether there was a token to take. It runs up no debt.
func (a allowances[K]) take(key K, now time.Duration) bool {
	if !a.has(key, now) {
		return false
	}
	a.set(key, a.fullAt(key, now)+a.tokenTime, now)
	return true
}

func (a allowances[K]) giveBack(key K, now time.Duration) {
	a.set(key, a.fullAt(key, now)-a.tokenTime, now)
}

// suspend leaves a key without a token for a minute.
func (a allowances[K]) suspend(key K, now time.Duration) {
	a.set(key, now+2*time.Minute-a.tokenTime, now)
}

func (a allowances[K]) fullAt(key K, now time.Duration) time.Duration {
	if e := a.by[key]; e != nil {
		return max(now, e.Value.(*allowance[K]).fullAt)
	}
	return now
}

func (a allowances[K]) set(key K, fullAt, now time.Duration) {
	if e := a.by[key]; e != nil {
		a.remove(e)
	}
	if fullAt > now {
		a.forget(now)
		a.by[key] = a.order.PushBack(&allowance[K]{key, fullAt})
	}
}

// forget drops those that are full again, and makes room for one more.
func (a allowances[K]) forget(now time.Duration) {
	for e := a.order.Front(); e != nil; e = a.order.Front() {
		if len(a.by) < maxAllowances && e.Value.(*allowance[K]).fullAt > now {
			return
		}
		a.remove(e)
	}
}

func (a allowances[K]) remove(e *list.Element) {
	delete(a.by, a.order.Remove(e).(*allowance[K]).key)
}
