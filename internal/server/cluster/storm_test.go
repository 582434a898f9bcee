package cluster

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

var storms = flag.Uint64("storms", 40, "how many seeds TestAStorm tries")

// TestAStorm has the seed pick faults while hosts hand over. No roster may show a second host
// or a term that was not committed, and once the faults end every room must be whole.
func TestAStorm(t *testing.T) {
	for seed := range *storms {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			storm(newWorld(t, seed, 3))
		})
	}
}

func (w *world) anyNode() *server {
	living := w.living()
	return living[w.random.IntN(len(living))]
}

func storm(w *world) {
	w.balanced = w.random.IntN(2) == 0
	var rooms [][]*client
	for i := range 6 {
		create := resilient
		if i%3 == 0 {
			create = classic
		}
		rooms = append(rooms, w.gather(create, w.anyNode(), w.anyNode(), w.anyNode(), w.anyNode(), w.anyNode()))
	}
	for range 6 {
		mend := w.breakSomething(w.anyNode())
		for range 1 + w.random.IntN(6) {
			w.run(time.Duration(w.random.Int64N(int64(3 * time.Second))))
			if i := w.random.IntN(len(rooms)); i%3 != 0 {
				unsettle(w, rooms[i])
			}
		}
		mend()
		w.run(time.Duration(w.random.Int64N(int64(8 * time.Second))))
	}
	for _, c := range w.clients {
		c.deaf = false
		c.report()
	}
	w.run(15 * time.Second)
	for _, members := range rooms {
		w.awaitWhole(time.Second, members...)
		assert.Len(w, w.owners(members[0].Code), 1)
	}
	for _, s := range w.living() {
		owned, _ := s.Counts()
		assert.Len(w, s.claims.byCode, owned)
		assert.Equal(w, owned, s.opened["somewhere"])
	}
}

// unsettle has a room's host drop out for a while, and the guests
// take sides on whether they hear it.
func unsettle(w *world, members []*client) {
	for _, c := range members {
		c.deaf = w.random.IntN(4) > 0
		c.report()
	}
	if i := slices.IndexFunc(members, func(c *client) bool { return c.in && c.Self == c.Host }); i >= 0 {
		members[i].drop(signal.Lost)
		members[i].redialAt += 2 * time.Second
	}
}

func (w *world) breakSomething(s *server) (mend func()) {
	switch w.random.IntN(7) {
	case 0:
		s.kill()
		return func() { w.start(secret) }
	case 1:
		s.drain()
		return func() { w.start(secret) }
	case 2:
		s.paused = true
		return func() { s.paused = false }
	case 3:
		s.cutOff = true
		return func() { s.cutOff = false }
	case 4:
		w.away = true
		return func() { w.away = false }
	case 5:
		w.away = true
		return func() { w.away = false; w.wipe() }
	}
	w.loss = 0.2
	return func() { w.loss = 0 }
}
