package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

var dedicated = signal.Create{Version: signal.Version, Game: "g", GraceSeconds: 60, Migrate: true, LateJoin: true, Secret: "a secret of enough bytes"}

// comeBack asks again for as long as a client would.
func (w *world) comeBack(s *server, create signal.Create) *client {
	for range 15 {
		if c := w.enter(s, create); c.in {
			w.within(15*time.Second, "it hosts", func() bool { return c.Host == c.Self })
			return c
		}
		w.run(time.Second)
	}
	require.FailNow(w, "the dedicated host did not get in")
	return nil
}

func TestADedicatedHostGetsItsRoomBackThroughAnyNode(t *testing.T) {
	w := newWorld(t, 1, 3)
	nodes := w.living()
	members := w.gather(dedicated, nodes...)
	host, guests, code := members[0], members[1:], members[0].Code
	host.say(signal.Start{})
	w.run(time.Second)
	host.leave()
	w.within(10*time.Second, "a guest stands in", func() bool { return guests[1].Host == guests[0].Self })

	host = w.comeBack(nodes[2], dedicated)
	assert.Equal(t, code, host.Code)
	w.awaitWhole(10*time.Second, host, guests[0], guests[1])
	assert.True(t, guests[0].Members[0].Dedicated)

	other := dedicated
	other.Secret += "!"
	assert.NotEqual(t, code, w.comeBack(nodes[1], other).Code)
}

func TestADedicatedHostLetsGuestsRestoreALostNodesRoom(t *testing.T) {
	w := newWorld(t, 1, 3)
	nodes := w.living()
	members := w.gather(dedicated, nodes...)
	members[0].say(signal.Start{})
	w.run(time.Second)
	members[0].left = true
	nodes[0].kill()
	waiting := dedicated
	waiting.Waits = true
	w.awaitWhole(20*time.Second, w.comeBack(nodes[1], waiting), members[1], members[2])
}

func TestADedicatedHostsCodeOutlastsItsRoomAndItsNode(t *testing.T) {
	newer := dedicated
	newer.GameVersion = "2"
	for name, c := range map[string]struct {
		lose   func(w *world, host *client)
		create signal.Create
	}{
		"the room ends":   {func(_ *world, host *client) { host.leave() }, dedicated},
		"the node dies":   {func(w *world, host *client) { w.owners(host.Code)[0].kill() }, dedicated},
		"a newer version": {func(*world, *client) {}, newer},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, 3)
			first := w.comeBack(w.living()[0], dedicated)
			c.lose(w, first)
			first.left = true
			w.run(time.Second)
			host := w.comeBack(w.living()[1], c.create)
			assert.Equal(t, first.Code, host.Code)
			w.awaitWhole(10*time.Second, host, w.enter(w.living()[0], joining(host.Code)))
			assert.Len(t, w.owners(host.Code), 1)
		})
	}
}
