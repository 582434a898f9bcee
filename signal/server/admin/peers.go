package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	// everyone is the name under which all nodes listen.
	everyone cluster.NodeID = "operators"

	heartbeatEvery = 2 * time.Second
	// peerLife is how long a node counts as alive after its last mail.
	peerLife = 3 * heartbeatEvery
	// syncEvery finds what no heartbeat tells: an order whose node died as it gave it, or a store that was lost.
	syncEvery = 30 * time.Second
	// answerLimit is how long a request waits for the other nodes.
	answerLimit = 3 * time.Second
	// roomsPerMail keeps a mail within NATS's default limit, whatever the players' names.
	roomsPerMail = 40
	// maxInbox is the most mail that waits to be acted on. More is lost, as any may be.
	maxInbox = 256
)

// mail passes between nodes. With neither a request nor an answer, it is a heartbeat.
type mail struct {
	From    string  `json:"from"`
	Edition edition `json:"edition,omitempty"`
	// Hello asks for a heartbeat at once, and Bye is the last.
	Hello bool `json:"hello,omitempty"`
	Bye   bool `json:"bye,omitempty"`

	// Serial pairs a request with its answers.
	Serial  uint64   `json:"serial,omitempty"`
	Request *request `json:"request,omitempty"`
	// An answer is some mails of Rooms, and then one with Node and the Count of those rooms.
	Rooms []server.Room `json:"rooms,omitempty"`
	Node  *Node         `json:"node,omitempty"`
	Count int           `json:"count,omitempty"`
}

// peers are the other nodes' operators.
type peers struct {
	operator *Operator
	bus      cluster.Bus
	self     string
	unlisten []func()
	inbox    chan mail

	mu      sync.Mutex
	heardAt map[string]time.Time
	serial  uint64
	asking  map[uint64]*poll
}

// poll is a request that waits for answers.
type poll struct {
	query *server.Query
	// awaited has the rooms so far of each node that has yet to finish.
	awaited map[string][]server.Room
	report  Report
	done    chan struct{}
}

func mailbox(node string) cluster.NodeID { return cluster.NodeID("operator-" + node) }

func listen(o *Operator, bus cluster.Bus) (*peers, error) {
	p := &peers{
		operator: o, bus: bus, self: o.server.Node(), inbox: make(chan mail, maxInbox),
		heardAt: map[string]time.Time{}, asking: map[uint64]*poll{},
	}
	for _, name := range []cluster.NodeID{mailbox(p.self), everyone} {
		stop, err := bus.Listen(name, p.hear)
		if err != nil {
			p.leave()
			return nil, fmt.Errorf("listening for the cluster's orders: %w", err)
		}
		p.unlisten = append(p.unlisten, stop)
	}
	return p, nil
}

func (p *peers) leave() {
	p.send(everyone, mail{Bye: true})
	for _, stop := range p.unlisten {
		stop()
	}
}

func (p *peers) send(to cluster.NodeID, m mail) {
	m.From, m.Edition = p.self, p.operator.ledger.edition()
	if data, err := json.Marshal(m); err == nil {
		p.bus.Send(to, data)
	}
}

// hear takes answers at once, and leaves whatever may wait for the store to run.
func (p *peers) hear(data []byte) {
	var m mail
	if json.Unmarshal(data, &m) != nil || m.From == p.self {
		return
	}
	p.mu.Lock()
	p.heardAt[m.From] = time.Now()
	if m.Bye {
		delete(p.heardAt, m.From)
	}
	if asked := p.asking[m.Serial]; asked != nil && m.Request == nil {
		asked.take(m)
	}
	p.mu.Unlock()
	if m.Hello || m.Request != nil || m.Edition != p.operator.ledger.edition() {
		select {
		case p.inbox <- m:
		default:
		}
	}
}

// run is given what came of the first reading of the orders.
func (p *peers) run(ctx context.Context, failure error) {
	defer p.leave()
	heartbeats, syncs := time.Tick(heartbeatEvery), time.Tick(syncEvery)
	p.send(everyone, mail{Hello: true})
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-p.inbox:
			p.act(ctx, m)
		case <-syncs:
			failure = p.sync(ctx, failure)
		case <-heartbeats:
			p.send(everyone, mail{})
			p.forgetSilent()
			if failure != nil {
				failure = p.sync(ctx, failure)
			}
		}
	}
}

// sync warns of the first failure in a row.
func (p *peers) sync(ctx context.Context, last error) error {
	err := p.operator.ledger.sync(ctx)
	if err != nil && last == nil && ctx.Err() == nil {
		p.operator.logger.Warn("the cluster's orders cannot be read", "error", err)
	}
	return err
}

func (p *peers) forgetSilent() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.heardAt, func(_ string, at time.Time) bool { return time.Since(at) >= peerLife })
}

func (p *peers) act(ctx context.Context, m mail) {
	ledger := p.operator.ledger
	if m.Hello {
		p.send(mailbox(m.From), mail{})
	}
	if m.Edition != ledger.edition() {
		_ = ledger.sync(ctx) // the next heartbeat brings another try
	}
	if m.Request != nil && m.Request.Edition <= ledger.edition() && time.Now().Before(m.Request.Until) {
		node, rooms := p.operator.answer(*m.Request)
		for some := range slices.Chunk(rooms, roomsPerMail) {
			p.send(mailbox(m.From), mail{Serial: m.Serial, Rooms: some})
		}
		p.send(mailbox(m.From), mail{Serial: m.Serial, Node: &node, Count: len(rooms)})
	}
}

// ask has every node answer, this one too.
func (p *peers) ask(ctx context.Context, r request) Report {
	asked := &poll{query: r.Query, awaited: map[string][]server.Room{}, done: make(chan struct{})}
	p.mu.Lock()
	p.serial++
	serial := p.serial
	p.asking[serial] = asked
	for node := range p.heardAt {
		asked.awaited[node] = nil
	}
	alone := len(asked.awaited) == 0
	p.mu.Unlock()

	r.Until = time.Now().Add(answerLimit)
	p.send(everyone, mail{Serial: serial, Request: &r})
	own, rooms := p.operator.answer(r)
	if !alone {
		select {
		case <-asked.done:
		case <-time.After(answerLimit):
		case <-ctx.Done():
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.asking, serial)
	report := asked.report
	report.Nodes, report.Rooms = append(report.Nodes, own), append(report.Rooms, rooms...)
	report.Silent = slices.Sorted(maps.Keys(asked.awaited))
	slices.SortFunc(report.Nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

// take leaves a node silent if some of its answer was lost.
func (asked *poll) take(m mail) {
	rooms, awaited := asked.awaited[m.From]
	switch {
	case !awaited:
	case m.Node == nil && asked.query != nil && len(rooms) < asked.query.Limit:
		asked.awaited[m.From] = append(rooms, m.Rooms...)
	case m.Node != nil && m.Count == len(rooms):
		delete(asked.awaited, m.From)
		asked.report.Nodes, asked.report.Rooms = append(asked.report.Nodes, *m.Node), append(asked.report.Rooms, rooms...)
		if len(asked.awaited) == 0 {
			close(asked.done)
		}
	}
}
