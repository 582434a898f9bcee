package server

import (
	"container/list"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/signal"
)

// maxGuessers bounds the table of guesses, at about 16 MiB. Whoever can fill it
// has so many addresses that a forgotten one gains them nothing.
const maxGuessers = 1 << 16

// guesses holds the addresses that guessed wrong in the last minute or so.
type guesses struct {
	perMinute int
	by        map[netip.Prefix]*list.Element
	order     list.List // of *guesser, the latest last
}

type guesser struct {
	address netip.Prefix
	left    *rate.Limiter
}

func (g *guesses) spent(address netip.Prefix, now time.Time) bool {
	e := g.by[address]
	return e != nil && e.Value.(*guesser).left.TokensAt(now) < 1
}

// spend reports whether the address had a guess left. It runs up no debt, so that
// the stale tokens of a whole campus after a restart are forgiven at once.
func (g *guesses) spend(address netip.Prefix, now time.Time) bool {
	e := g.by[address]
	if e == nil {
		g.forget(now)
		e = g.order.PushBack(&guesser{address, rate.NewLimiter(rate.Limit(g.perMinute)/60, g.perMinute)})
		g.by[address] = e
	}
	g.order.MoveToBack(e)
	return e.Value.(*guesser).left.AllowN(now, 1)
}

// forget drops those who have all their guesses back, and makes room for one more.
func (g *guesses) forget(now time.Time) {
	for e := g.order.Front(); e != nil; e = g.order.Front() {
		oldest := e.Value.(*guesser)
		if len(g.by) < maxGuessers && oldest.left.TokensAt(now) < float64(g.perMinute) {
			return
		}
		delete(g.by, oldest.address)
		g.order.Remove(e)
	}
}

var wrongGuesses = []signal.Cause{signal.BadCode, signal.UnknownCode, signal.UnknownSeat, signal.WrongPassword}

// judge counts a refusal that is a wrong guess. With none left it hides which kind,
// or a made-up token would tell a room that exists from one that does not.
func (g *gate) judge(address netip.Prefix, refusal signal.Error) signal.Error {
	if slices.Contains(wrongGuesses, refusal.Cause) && !g.guesses.spend(address, time.Now()) {
		return *g.server.trip(GuardGuesses, address)
	}
	return refusal
}
