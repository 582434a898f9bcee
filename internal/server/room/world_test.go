package room_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const grace = 2 * time.Minute

// world is a hub and its clients. As its outbox it checks what must hold of
// everything that a hub says.
type world struct {
	t       require.TestingT
	config  room.Config
	hub     *room.Hub
	now     time.Duration
	clients []*client
}

type client struct {
	world   *world
	conn    room.ConnID
	unread  []signal.Message
	welcome signal.Welcome
	roster  signal.Roster
	record  []byte
	page    signal.Page
	cause   signal.Cause
	gone    bool
	// goodbye says that it sent Leave, List or a forfeit, which are closed without a cause.
	goodbye bool
	probes  int
	// frozen says that it answers no probe. Others do as time passes.
	frozen, owes bool
}

func newWorld(t require.TestingT, size int) *world {
	return worldOf(t, room.Config{RoomSize: size, Rand: rand.NewChaCha8([32]byte{})})
}

func worldOf(t require.TestingT, config room.Config) *world {
	config.Secret, config.Epoch = []byte("sixteen or more bytes"), time.Unix(1<<31, 0)
	return &world{t: t, config: config, hub: room.NewHub(config)}
}

func (w *world) Send(to room.ConnID, frame []byte) {
	c := w.clients[to]
	require.False(w.t, c.gone, "sent to a closed connection")
	require.Empty(w.t, c.cause, "sent after an error")
	m, err := signal.Decode(frame)
	require.NoError(w.t, err)
	if roster, ok := m.(signal.Roster); ok {
		c.record, roster.Record = roster.Record, nil
		m = roster
	}
	c.unread = append(c.unread, m)
	switch m := m.(type) {
	case signal.Welcome:
		require.Zero(w.t, c.welcome, "welcomed twice")
		c.welcome = m
	case signal.Roster:
		require.NotZero(w.t, c.welcome, "a roster came before the welcome")
		require.GreaterOrEqual(w.t, m.Term, c.roster.Term, "a term fell")
		c.roster = m
	case signal.Probe:
		require.NotZero(w.t, c.roster.Host, "a room with no host has nobody to ask after")
		c.probes++
		c.owes = true
	case signal.Relay:
		require.True(w.t, c.sees(m.Peer), "a relay came from a stranger")
		require.NotEqual(w.t, c.hosts(), m.Peer == c.roster.Host, "a relay did not join host and guest")
	case signal.Page:
		c.page = m
	case signal.Error:
		c.cause = m.Cause
	}
}

func (w *world) Close(conn room.ConnID) {
	c := w.clients[conn]
	require.True(w.t, c.cause != "" || c.goodbye, "closed without a cause")
	c.gone = true
}

func (w *world) connect() *client {
	c := &client{world: w, conn: room.ConnID(len(w.clients))}
	w.clients = append(w.clients, c)
	return c
}

func (w *world) host() *client { return w.open(signal.Create{}) }

func (w *world) open(options signal.Create) *client {
	options.Version, options.Game = signal.Version, "g"
	return w.connect().say(options)
}

// lasting opens a room with every option.
func (w *world) lasting() *client {
	return w.open(signal.Create{GraceSeconds: uint32(grace.Seconds()), Migrate: true, LateJoin: true})
}

func (w *world) watch(host *client) *client {
	return w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Spectate: true})
}

// wait lets time pass, waking the hub only when it asks to be.
func (w *world) wait(d time.Duration) {
	for end := w.now + d; ; {
		for _, c := range w.clients {
			if c.owes && !c.frozen && c.seated() {
				c.owes = false
				c.say(signal.Alive{})
			}
		}
		at, waits := w.hub.Next()
		if !waits || at > end {
			w.now = end
			return
		}
		require.Greater(w.t, at, w.now, "a deadline was left in the past")
		w.now = at
		w.hub.Tick(at, w)
	}
}

func (w *world) rooms() int {
	rooms, _ := w.hub.Counts()
	return rooms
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

func (c *client) say(m signal.Message) *client { return c.write(signal.Encode(m)) }

func (c *client) write(frame []byte) *client {
	m, _ := signal.Decode(frame)
	join, _ := m.(signal.Join)
	_, lists := m.(signal.List)
	_, leaves := m.(signal.Leave)
	c.goodbye = lists || leaves || join.Forfeit != signal.MAC{}
	c.world.hub.Receive(c.world.now, c.conn, frame, c.world)
	return c
}

// leave hangs up without a word.
func (c *client) leave() {
	c.gone = true
	c.world.hub.Disconnect(c.world.now, c.conn, c.world)
}

// reconnect is the same program on a new connection.
func (c *client) reconnect() *client { return c.claim(c.welcome.Claim, c.record) }

// restart is a fresh program with the same token.
func (c *client) restart() *client { return c.claim(0, nil) }

func (c *client) claim(claim uint32, record []byte) *client {
	return c.world.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: c.welcome.Code, Token: c.welcome.Token, Claim: claim, Record: record})
}

// hears reports on the present host, from a member that could take over.
func (c *client) hears(hears bool) *client {
	return c.say(signal.Report{Term: c.roster.Term, Hears: hears, Able: true})
}

// hostAndTerm is the host's name and the term, as this client knows them.
func (c *client) hostAndTerm() string {
	name := "nobody"
	if c.roster.Host != 0 {
		name = c.roster.Members[0].Name
	}
	return fmt.Sprintf("%s in term %d", name, c.roster.Term)
}

func (c *client) seated() bool { return c.welcome.Self != 0 && !c.gone }

func (c *client) hosts() bool { return c.welcome.Self != 0 && c.welcome.Self == c.roster.Host }

func (c *client) sees(id signal.MemberID) bool { return c.line(id).ID != 0 }

func (c *client) line(id signal.MemberID) signal.Member {
	for _, m := range c.roster.Members {
		if m.ID == id {
			return m
		}
	}
	return signal.Member{}
}

func (c *client) names() (names []string) {
	for _, m := range c.roster.Members {
		names = append(names, m.Name)
	}
	return names
}
