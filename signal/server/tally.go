package server

import (
	"container/list"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// tally counts something in all and by address. It holds only the addresses that
// have some, so the limit on the total bounds it.
type tally struct {
	total int
	by    map[netip.Prefix]int
}

func (t *tally) add(address netip.Prefix, n int) {
	if t.by == nil {
		t.by = map[netip.Prefix]int{}
	}
	t.total += n
	if t.by[address] += n; t.by[address] == 0 {
		delete(t.by, address)
	}
}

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
