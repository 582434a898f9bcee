package room_test

import (
	"math/rand/v2"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/room"
	"github.com/coopkit/coopkit/signal"
)

// world is a hub and its clients. As its outbox it checks what must hold of
// everything that a hub says.
type world struct {
	t       require.TestingT
	hub     *room.Hub
	clients []*client
}

type client struct {
	world   *world
	conn    room.ConnID
	unread  []signal.Message
	welcome signal.Welcome
	roster  signal.Roster
	cause   signal.Cause
	gone    bool
}

func newWorld(t require.TestingT, size int) *world {
	return &world{t: t, hub: room.NewHub(room.Config{RoomSize: size, Rand: rand.NewChaCha8([32]byte{})})}
}

func (w *world) Send(to room.ConnID, frame []byte) {
	c := w.clients[to]
	require.False(w.t, c.gone, "sent to a closed connection")
	require.Empty(w.t, c.cause, "sent after an error")
	m, err := signal.Decode(frame)
	require.NoError(w.t, err)
	c.unread = append(c.unread, m)
	switch m := m.(type) {
	case signal.Welcome:
		require.Zero(w.t, c.welcome, "welcomed twice")
		c.welcome = m
	case signal.Roster:
		require.NotZero(w.t, c.welcome, "a roster came before the welcome")
		c.roster = m
	case signal.Relay:
		require.True(w.t, c.sees(m.Peer), "a relay came from a stranger")
		require.NotEqual(w.t, c.hosts(), m.Peer == c.roster.Host, "a relay did not join host and guest")
	case signal.Error:
		c.cause = m.Cause
	}
}

func (w *world) Close(conn room.ConnID) {
	require.NotEmpty(w.t, w.clients[conn].cause, "closed without a cause")
	w.clients[conn].gone = true
}

func (w *world) connect() *client {
	c := &client{world: w, conn: room.ConnID(len(w.clients))}
	w.clients = append(w.clients, c)
	return c
}

func (w *world) host() *client {
	return w.connect().say(signal.Create{Version: signal.Version, Game: "g"})
}

func (w *world) join(host *client, name string) *client {
	return w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Name: name})
}

// forget empties every client's unread messages.
func (w *world) forget() {
	for _, c := range w.clients {
		c.unread = nil
	}
}

func (c *client) say(m signal.Message) *client {
	c.world.hub.Receive(c.conn, signal.Encode(m), c.world)
	return c
}

func (c *client) leave() {
	c.gone = true
	c.world.hub.Disconnect(c.conn, c.world)
}

func (c *client) seated() bool { return c.welcome.Self != 0 && !c.gone }

func (c *client) hosts() bool { return c.welcome.Self != 0 && c.welcome.Self == c.roster.Host }

func (c *client) sees(id signal.MemberID) bool {
	for _, m := range c.roster.Members {
		if m.ID == id {
			return true
		}
	}
	return false
}

func (c *client) names() (names []string) {
	for _, m := range c.roster.Members {
		names = append(names, m.Name)
	}
	return names
}
