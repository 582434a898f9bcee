package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const beat = 5 * time.Millisecond

var (
	secret  = []byte("sixteen or more bytes")
	errAway = errors.New("the store is away")
)

// world is nodes, their clients, and a bus that loses what it is told to, on simulated time.
// What runs on every beat does without testify, which walks the stack even when all is well.
type world struct {
	*testing.T

	now     time.Duration
	random  *rand.Rand
	servers []*server
	clients []*client
	started int
	// balanced sends clients to the nodes that are ready, if there are any.
	balanced      bool
	maxUnattended int // of the nodes that start from now on

	entries  map[Bucket]map[string]stored
	revision Revision
	// away stops the bus for all. loss is the share of mail, requests and answers that it loses.
	away bool
	loss float64
	// claimsAway stops that bucket alone.
	claimsAway bool
	// traffic counts the items of mail and the requests for claims.
	traffic int

	committed map[signal.Code]uint32
	hosts     map[roomTerm]signal.MemberID
}

type stored struct {
	Entry

	at time.Duration
}

type roomTerm struct {
	code signal.Code
	term uint32
}

// server is a process. What reaches it waits in its inbox, in order, while it is paused.
type server struct {
	*Node

	w                    *world
	born                 time.Duration
	inbox                []func()
	timeouts             []timeout
	conns                map[room.ConnID]*socket
	lastConn             room.ConnID
	dead, paused, cutOff bool
	opened               map[string]int // rooms by address
	full                 bool           // it opens no more
}

type timeout struct {
	at      time.Duration
	request *Request
}

func newWorld(t *testing.T, seed uint64, nodes int) *world {
	w := &world{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), entries: map[Bucket]map[string]stored{Leases: {}, Claims: {}},
		committed: map[signal.Code]uint32{}, hosts: map[roomTerm]signal.MemberID{},
	}
	for range nodes {
		w.start(secret)
	}
	w.run(time.Second)
	return w
}

func (w *world) start(secret []byte) *server {
	w.started++
	s := &server{w: w, born: w.now, conns: map[room.ConnID]*socket{}, opened: map[string]int{}}
	s.Node = NewNode(Config{
		ID: NodeID(fmt.Sprint("n", w.started)), Origin: s.address, From: func(room.ConnID) {},
		Hub: room.Config{Secret: secret, Gate: s, MaxUnattended: s.w.maxUnattended, Epoch: time.Unix(1e9, int64(w.started)*1000).Add(w.now), Rand: w},
	})
	w.servers = append(w.servers, s)
	return s
}

func (w *world) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(w.random.Uint32())
	}
	return len(p), nil
}

func (w *world) run(d time.Duration) {
	for end := w.now + d; w.now < end; {
		w.now += beat
		for _, s := range w.servers {
			s.work()
		}
		for _, c := range w.clients {
			c.work()
		}
	}
}

// within runs until done holds, and fails if that takes too long.
func (w *world) within(limit time.Duration, what string, done func() bool) {
	w.Helper()
	for end := w.now + limit; !done(); w.run(beat) {
		if w.now >= end {
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) loses() bool { return w.loss > 0 && w.random.Float64() < w.loss }

func (w *world) living() []*server {
	return slices.DeleteFunc(slices.Clone(w.servers), func(s *server) bool { return s.dead || s.stopped })
}

// owners returns the nodes that believe they have a code's room.
func (w *world) owners(code signal.Code) []*server {
	return slices.DeleteFunc(w.living(), func(s *server) bool { return !s.hub.Holds(code) })
}

func (w *world) wipe() {
	w.entries, w.revision = map[Bucket]map[string]stored{Leases: {}, Claims: {}}, 0
}

func (w *world) do(r *Request) (Entry, error) {
	e := w.entries[r.Bucket][r.Key]
	if w.now-e.at >= r.Bucket.Life() {
		e = stored{}
	}
	if r.Bucket == Claims {
		w.traffic++
	}
	switch {
	case r.Value == nil:
		return e.Entry, nil
	case r.Revision != AnyRevision && r.Revision != e.Revision:
		return Entry{}, ErrConflict
	}
	w.revision++
	e = stored{Entry{r.Value, w.revision}, w.now}
	if w.entries[r.Bucket][r.Key] = e; r.Key[:5] == "room." {
		h, err := decode[holding](e.Entry, nil)
		require.NoError(w, err)
		code := signal.Code(r.Key[5:])
		w.committed[code] = max(w.committed[code], h.Term)
	}
	return Entry{Revision: w.revision}, nil
}

func (s *server) clock() time.Duration { return s.w.now - s.born }

func (s *server) reaches() bool { return !s.w.away && !s.cutOff }

func (s *server) work() {
	if s.dead || s.paused {
		return
	}
	inbox := s.inbox
	s.inbox = nil
	for _, act := range inbox {
		act()
	}
	for len(s.timeouts) > 0 && s.timeouts[0].at <= s.w.now {
		s.Answer(s.clock(), s.timeouts[0].request, Entry{}, errAway, s)
		s.timeouts = s.timeouts[1:]
	}
	if at, waits := s.Next(); waits && at <= s.clock() {
		s.Tick(s.clock(), s)
	}
	for _, r := range s.Requests() {
		s.serve(r)
	}
	if s.HasMail() {
		for _, m := range s.Mail(s.clock()) {
			s.post(m)
		}
	}
}

func (s *server) serve(r *Request) {
	e, err := Entry{}, errAway
	if s.reaches() && (r.Bucket != Claims || !s.w.claimsAway) {
		lost := s.w.loses()
		if !lost {
			e, err = s.w.do(r)
		}
		if lost || s.w.loses() {
			s.timeouts = append(s.timeouts, timeout{s.w.now + RequestTimeout, r})
			return
		}
	}
	s.inbox = append(s.inbox, func() { s.Answer(s.clock(), r, e, err, s) })
}

func (s *server) post(sent *Mail) {
	s.w.traffic += len(sent.Items)
	m, err := DecodeMail(sent.Encode())
	if err != nil {
		s.w.Fatal(err)
	}
	for _, to := range s.w.servers {
		if to.config.ID == sent.To && !to.dead && s.reaches() && to.reaches() && !s.w.loses() {
			to.inbox = append(to.inbox, func() { to.Hear(to.clock(), m, to) })
		}
	}
}

func (s *server) kill() {
	s.dead = true
	for _, k := range s.conns {
		k.closed = true
	}
}

func (s *server) drain() {
	for id := range s.conns {
		s.Send(id, signal.Encode(signal.Error{Cause: signal.ShuttingDown}))
		s.Close(id)
	}
	s.Stop(s.clock(), s)
}

func (s *server) Send(to room.ConnID, frame []byte) {
	k := s.conns[to]
	m, err := signal.Decode(frame)
	if k == nil || err != nil {
		s.w.Fatalf("a frame is unreadable (%v), or for a connection that is gone (%t)", err, k == nil)
	}
	if !k.closed {
		k.down = append(k.down, m)
	}
}

func (s *server) Close(conn room.ConnID) { s.conns[conn].hangUp() }

func (s *server) address(conn room.ConnID) string {
	if k := s.conns[conn]; k != nil {
		return cmp.Or(k.address, "somewhere")
	}
	return s.Origin(conn)
}

func (s *server) Subject(room.ConnID) signal.Subject               { return "" }
func (s *server) TryPassword(room.ConnID, signal.Code, bool) error { return nil }

func (s *server) Admit(conn room.ConnID, _ signal.Message, _ bool) error {
	if s.conns[conn].address == "banned" {
		return &signal.Error{Cause: signal.AddressFull}
	}
	return nil
}

func (s *server) Open(conn room.ConnID, _ bool) (func(), error) {
	if s.full {
		return nil, &signal.Error{Cause: signal.ServerFull}
	}
	address := s.address(conn)
	s.opened[address]++
	return func() { s.opened[address]-- }, nil
}

func (s *server) Search(room.ConnID) (func(), error)     { return func() {}, nil }
func (s *server) Searched(signal.Outcome, time.Duration) {}

// socket is one WebSocket.
type socket struct {
	server  *server
	id      room.ConnID
	address string
	down    []signal.Message
	closed  bool
}

func (s *server) accept(address string) *socket {
	s.lastConn++
	k := &socket{server: s, id: s.lastConn, address: address, closed: s.dead || s.stopped}
	s.conns[k.id] = k
	return k
}

func (k *socket) say(m signal.Message) {
	if s := k.server; !k.closed {
		s.inbox = append(s.inbox, func() {
			if s.conns[k.id] != nil && !s.stopped && !k.refused() {
				s.Receive(s.clock(), k.id, signal.Encode(m), s)
			}
		})
	}
}

func (k *socket) refused() bool {
	return slices.ContainsFunc(k.down, func(m signal.Message) bool { _, is := m.(signal.Error); return is })
}

func (k *socket) hangUp() {
	if s := k.server; !k.closed {
		k.closed = true
		s.inbox = append(s.inbox, func() {
			s.Disconnect(s.clock(), k.id, s)
			delete(s.conns, k.id)
		})
	}
}
