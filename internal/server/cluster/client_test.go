package cluster

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

var (
	classic   = signal.Create{Version: signal.Version, Game: "g"}
	resilient = signal.Create{Version: signal.Version, Game: "g", GraceSeconds: 140, Migrate: true, LateJoin: true}

	passing = []signal.Cause{signal.Lost, signal.ShuttingDown, signal.Unavailable, signal.Restoring, signal.ServerFull}
)

// client keeps a seat as package coop does, through any node.
type client struct {
	signal.Welcome
	signal.Roster

	w        *world
	socket   *socket
	read     int
	join     signal.Join
	in       bool
	since    time.Duration // of its present attempt, or of its last frame once in
	redialAt time.Duration
	failures int
	// deaf says that it does not hear the host.
	deaf bool

	heard []signal.Message
	// ended is the cause after which it gave up, and left says that it did so by choice.
	ended signal.Cause
	left  bool
}

func (w *world) dial(s *server, first signal.Message) *client {
	c := &client{w: w, socket: s.accept(""), since: w.now}
	c.join, _ = first.(signal.Join)
	if create, ok := first.(signal.Create); ok {
		c.join = signal.Join{Version: signal.Version, Game: create.Game}
	}
	c.socket.say(first)
	w.clients = append(w.clients, c)
	return c
}

func (w *world) enter(s *server, first signal.Message) *client {
	w.Helper()
	c := w.dial(s, first)
	w.within(10*time.Second, "the client is answered", func() bool { return c.in || c.ended != "" })
	return c
}

func joining(code signal.Code) signal.Join {
	return signal.Join{Version: signal.Version, Game: "g", Code: code}
}

// gather opens a room on the first node, with a member on each.
func (w *world) gather(create signal.Create, nodes ...*server) []*client {
	w.Helper()
	members := []*client{w.enter(nodes[0], create)}
	for _, s := range nodes[1:] {
		members = append(members, w.enter(s, joining(members[0].Code)))
	}
	w.awaitWhole(10*time.Second, members...)
	return members
}

// whole reports whether the members are all in, and see just each other under one host.
func whole(members ...*client) bool {
	return !slices.ContainsFunc(members, func(c *client) bool {
		return !c.in || len(c.Members) != len(members) || c.Host == 0 || c.Host != members[0].Host || c.Term != members[0].Term ||
			slices.ContainsFunc(c.Members, func(m signal.Member) bool { return m.Away })
	})
}

// awaitWhole also wants an offer to pass from each guest to the host.
func (w *world) awaitWhole(limit time.Duration, members ...*client) {
	w.Helper()
	var offeredAt time.Duration
	w.within(limit, "the room is whole", func() bool {
		for _, c := range members {
			if c.ended != "" {
				w.Fatalf("member %d of %s ended with %s at %v", c.Self, c.Code, c.ended, w.now)
			}
		}
		if !whole(members...) {
			return false
		}
		host := members[slices.IndexFunc(members, func(c *client) bool { return c.Self == c.Host })]
		if w.now-offeredAt >= 250*time.Millisecond {
			offeredAt, host.heard = w.now, nil
			for _, c := range members {
				if c != host {
					c.say(signal.Relay{Peer: c.Host, Data: []byte("offer")})
				}
			}
		}
		return len(all[signal.Relay](host)) >= len(members)-1
	})
}

func all[M signal.Message](c *client) (found []M) {
	for _, m := range c.heard {
		if m, ok := m.(M); ok {
			found = append(found, m)
		}
	}
	return found
}

func (c *client) say(m signal.Message) {
	if c.socket != nil {
		c.socket.say(m)
	}
}

func (c *client) leave() {
	c.say(signal.Leave{})
	c.left = true
}

func (c *client) report() { c.say(signal.Report{Term: c.Term, Hears: !c.deaf, Able: true}) }

func (c *client) work() {
	w := c.w
	if c.socket == nil && c.ended == "" && !c.left && w.now >= c.redialAt {
		living := w.living()
		if ready := slices.DeleteFunc(w.living(), func(s *server) bool { return s.Trouble() != nil }); w.balanced && len(ready) > 0 {
			living = ready
		}
		c.socket, c.read, c.since = living[w.random.IntN(len(living))].accept(""), 0, w.now
		c.socket.say(c.join)
	}
	for c.socket != nil && c.read < len(c.socket.down) {
		c.read++
		c.hear(c.socket.down[c.read-1])
	}
	switch k := c.socket; {
	case k == nil:
	case k.closed:
		c.drop(signal.Lost)
	case c.in && !k.server.paused:
		c.since = w.now // it is pinged
	case c.in && w.now-c.since >= 35*time.Second || !c.in && w.now-c.since >= 3*time.Second:
		c.drop(signal.Lost)
	}
}

func (c *client) drop(cause signal.Cause) {
	c.socket.hangUp()
	wait := min(3*time.Second, 200*time.Millisecond<<min(c.failures, 8)) / 2
	if wait += time.Duration(c.w.random.Int64N(int64(wait))); c.in && (cause == signal.Lost || cause == signal.ShuttingDown) {
		wait = time.Duration(c.w.random.Int64N(int64(2 * time.Second)))
	}
	c.socket, c.in, c.redialAt = nil, false, c.w.now+wait
	if c.failures++; !c.left && (!slices.Contains(passing, cause) || c.join.Token == "" && (cause != signal.Restoring || c.join.Code == "")) {
		c.ended = cause
	}
}

func (c *client) hear(m signal.Message) {
	switch m := m.(type) {
	case signal.Welcome:
		c.Welcome, c.join.Code, c.join.Token, c.join.Claim = m, m.Code, m.Token, m.Claim
	case signal.Roster:
		c.w.witness(c.Code, m)
		if m.Term < c.Term || c.Members != nil && m.Term == c.Term && m.Host != c.Host && m.Host != 0 {
			c.drop(signal.Unavailable)
			return
		}
		news := !c.in || m.Term != c.Term
		if c.Roster, c.join.Record, c.in, c.failures = m, m.Record, true, 0; news {
			c.report()
		}
	case signal.Probe:
		c.say(signal.Alive{})
	case signal.Error:
		c.heard = append(c.heard, m)
		c.drop(m.Cause)
	default:
		c.heard = append(c.heard, m)
	}
}

// witness checks each roster that any node sends.
func (w *world) witness(code signal.Code, r signal.Roster) {
	if r.Host == 0 {
		return
	}
	if committed, claimed := w.committed[code]; !claimed || r.Term > committed {
		w.Fatalf("term %d of %s was announced before it was committed", r.Term, code)
	}
	if host, named := w.hosts[roomTerm{code, r.Term}]; named && host != r.Host {
		w.Fatalf("term %d of %s has two hosts, %d and %d", r.Term, code, host, r.Host)
	}
	w.hosts[roomTerm{code, r.Term}] = r.Host
}
