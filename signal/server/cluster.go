package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// membership is the goroutines that carry a node's mail and requests.
type membership struct {
	server *Server
	bus    cluster.Bus
	node   *cluster.Node // guarded by the server's mu
	// nodeFrame follows each Welcome.
	nodeFrame []byte

	// news wakes the sender, and idle is signalled when a stopped node has no request left.
	news, idle chan struct{}
	noted      error // the node's trouble when the sender last looked; guarded by mu
	unlisten   func()
	ctx        context.Context
	cancel     context.CancelFunc
	workers    sync.WaitGroup
	leaving    sync.Once
}

// join makes the server a node. It is not ready until the store has answered.
func (s *Server) join(bus cluster.Bus, hub room.Config) error {
	id := cluster.NodeID(rand.Text()[:16])
	m := &membership{server: s, bus: bus, news: make(chan struct{}, 1), idle: make(chan struct{}, 1)}
	m.node = cluster.NewNode(cluster.Config{
		ID: id, Hub: hub,
		Origin: func(conn room.ConnID) string { return s.conns[conn].address.String() },
		From:   func(sender room.ConnID) { s.sender = sender },
	})
	m.nodeFrame = signal.Encode(signal.Node{Name: m.node.Name(), PingMs: uint32(s.options.PingInterval.Milliseconds())})
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.noted = m.node.Trouble()
	s.rooms, s.membership = m.node, m
	var err error
	if m.unlisten, err = bus.Listen(id, m.hear); err != nil {
		m.cancel()
		return fmt.Errorf("joining the cluster: %w", err)
	}
	s.options.Logger.Info("joining the cluster", "node", id)
	m.workers.Go(m.send)
	s.tick()
	return nil
}

// follow comes after each call of the node. The caller holds mu.
func (m *membership) follow() {
	for _, r := range m.node.Requests() {
		m.workers.Go(func() { m.ask(r) })
	}
	if m.node.HasMail() || !sameTrouble(m.node.Trouble(), m.noted) {
		nudge(m.news)
	}
	if m.server.stopping && m.node.Idle() {
		nudge(m.idle)
	}
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func sameTrouble(a, b error) bool {
	if a == nil || b == nil {
		return errors.Is(a, b)
	}
	return a.Error() == b.Error()
}

func (m *membership) ask(r *cluster.Request) {
	ctx, cancel := context.WithTimeout(m.ctx, cluster.RequestTimeout)
	entry, err := m.bus.Do(ctx, r)
	cancel()
	out := m.server.begin(0)
	defer out.end()
	m.node.Answer(m.server.now(), r, entry, err, out)
}

func (m *membership) hear(data []byte) {
	mail, err := cluster.DecodeMail(data)
	if err != nil {
		m.server.options.Logger.Debug("skipping unreadable mail")
		return
	}
	out := m.server.begin(0)
	defer out.end()
	m.node.Hear(m.server.now(), mail, out)
}

// send is the one goroutine that sends mail, so that it goes in order. What gathers while
// it works goes in one message. It takes a last turn at the end, for the node's goodbyes.
func (m *membership) send() {
	for last := false; !last; {
		select {
		case <-m.news:
		case <-m.ctx.Done():
			last = true
		}
		s := m.server
		s.mu.Lock()
		mail, was, trouble := m.node.Mail(s.now()), m.noted, m.node.Trouble()
		m.noted = trouble
		s.mu.Unlock()
		for _, letter := range mail {
			m.bus.Send(letter.To, letter.Encode())
		}
		switch {
		case sameTrouble(trouble, was):
		case trouble == nil:
			s.options.Logger.Info("in the cluster")
		default:
			s.options.Logger.Warn("cut off from the cluster", "error", trouble)
		}
	}
}

// leave gives a stopped node a moment to tell the store, and then ends its goroutines.
func (m *membership) leave(ctx context.Context) {
	m.leaving.Do(func() {
		select {
		case <-m.idle:
		case <-ctx.Done():
		case <-time.After(cluster.RequestTimeout):
		}
		m.unlisten()
		m.cancel()
		m.workers.Wait()
	})
}

// callerOf also knows the connections of other nodes. The caller holds mu.
func (s *Server) callerOf(id room.ConnID) Caller {
	if c := s.conns[id]; c != nil {
		return Caller{c.address, c.account.Subject}
	}
	node := s.membership.node
	address, _ := netip.ParsePrefix(node.Origin(id)) // any that is unreadable counts as one
	return Caller{address, node.Subject(id)}
}

// Bus joins servers into a cluster, as their [Options.Cluster]. Only package natsbus
// can make one.
type Bus cluster.Sealed

// Close sends what is left and hangs up. Call it after [Server.Shutdown]. It does nothing
// to a nil bus.
func (b *Bus) Close() {
	if bus := b.unseal(); bus != nil {
		bus.Close()
	}
}

func (b *Bus) unseal() cluster.Bus {
	if b == nil {
		return nil
	}
	return cluster.Unseal((*cluster.Sealed)(b))
}
