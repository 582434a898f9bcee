package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func (w *world) check(at *server, name string) signal.Message {
	k := at.accept("")
	k.say(signal.NodeCheck{Name: name})
	w.within(holdLimit+time.Second, "the check is answered", func() bool { return k.closed })
	return k.down[0]
}

func TestANodeIsCalledGoneOnlyOnceItsLeaseHasEnded(t *testing.T) {
	w := newWorld(t, 1, 2)
	a, b := w.servers[0], w.servers[1]
	alive, gone := signal.NodeCheck{Name: a.Name()}, signal.NodeCheck{Name: a.Name(), Gone: true}
	assert.Equal(t, alive, w.check(a, a.Name()))
	assert.Equal(t, alive, w.check(b, a.Name()))

	w.run(livelyFor)
	a.paused = true
	pausedAt := w.now
	w.within(leaseLife+time.Second, "it is gone", func() bool { return w.check(b, a.Name()) == gone })
	assert.GreaterOrEqual(t, w.now-pausedAt, leaseLife-renewEvery)

	a.paused = false
	w.run(time.Second)
	assert.Equal(t, alive, w.check(b, a.Name()))
}

func TestAnOutageOfTheBusMakesNoNodeGone(t *testing.T) {
	w := newWorld(t, 1, 2)
	a, b := w.servers[0], w.servers[1]
	w.away = true
	w.run(2 * leaseLife)
	assert.Equal(t, *room.ErrCutOff, w.check(b, a.Name()))
	w.away = false
	for range 100 {
		assert.NotEqual(t, signal.NodeCheck{Name: a.Name(), Gone: true}, w.check(b, a.Name()))
	}
}

func TestAMadeUpNameCostsTheClusterNothing(t *testing.T) {
	w := newWorld(t, 1, 1)
	a := w.servers[0]
	for _, name := range []string{"", "n1", "n2." + a.Name()[len("n1."):], "a.>", a.Name() + "0"} {
		assert.Equal(t, signal.BadMessage, w.check(a, name).(signal.Error).Cause, name)
	}
	assert.Empty(t, a.links.byPeer)
}
