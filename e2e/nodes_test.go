//go:build integration && !js

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/natsbus"
)

// nodes is a cluster in this process, with a node for each player.
type nodes struct {
	t        *testing.T
	nats     *natstest.Server
	roomSize int
	// relayed keeps the players off WebRTC.
	relayed bool
	down    bool
	all     []*node
}

// node is one address. When it is killed another node can take its place, as one would
// behind a load balancer.
type node struct {
	web      *httptest.Server
	listener *mortalListener
	rooms    atomic.Pointer[server.Server]
	bus      *server.Bus
}

func clusterWorld(t *testing.T, roomSize int) *world {
	w, _ := newCluster(t, roomSize)
	return w
}

func newCluster(t *testing.T, roomSize int) (*world, *nodes) {
	c := &nodes{t: t, nats: natstest.Start(t), roomSize: roomSize}
	t.Cleanup(c.stop)
	w := &world{T: t, sleep: time.Sleep, newRooms: c.newRooms}
	w.killServer = func() {
		c.down = true
		c.kill(c.all...)
	}
	w.restartServer = func() {
		c.kill(c.all...)
		for _, n := range c.all {
			c.replace(n)
		}
	}
	t.Cleanup(func() { w.leave(w.players...) })
	return w, c
}

func (c *nodes) newRooms() coop.Rooms {
	n := new(node)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.rooms.Load().ServeHTTP(w, r) }))
	n.listener = &mortalListener{Listener: web.Listener}
	web.Listener, c.all = n.listener, append(c.all, n)
	c.replace(n)
	web.Start()
	if n.web = web; c.down {
		c.kill(n)
	}
	rooms, err := rtc.New(rtc.Options{Server: web.URL, LoopbackOnly: true, RelayedOnly: c.relayed})
	require.NoError(c.t, err)
	return rooms
}

// replace returns once the new node is ready.
func (c *nodes) replace(n *node) {
	var err error
	n.bus, err = natsbus.Connect(c.t.Context(), natsbus.Options{URL: c.nats.URL})
	require.NoError(c.t, err)
	rooms, err := server.New(server.Options{RoomSize: c.roomSize, Secret: []byte("sixteen or more bytes"), Cluster: n.bus})
	require.NoError(c.t, err)
	n.rooms.Store(rooms)
	require.Eventually(c.t, func() bool { return rooms.Stats().Ready }, patience, time.Millisecond)
	n.listener.cutAll(false)
}

// kill lets the nodes tell nobody.
func (c *nodes) kill(victims ...*node) {
	for _, n := range victims {
		n.bus.Close()
	}
	for _, n := range victims {
		n.listener.cutAll(true)
		assert.NoError(c.t, n.rooms.Load().Shutdown(context.Background()))
	}
}

func (c *nodes) stop() {
	c.kill(c.all...)
	for _, n := range c.all {
		n.web.Close()
	}
}
