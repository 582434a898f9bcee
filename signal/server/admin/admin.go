// Package admin is the operator's hand on a signalling server: it lists rooms, closes them, bans
// players and drains nodes, alone or across a cluster. An [Operator] is that in Go, its Handler
// the same over HTTP, and a [Client] calls it. docs/operating.md is the manual.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// Options are those of [New]. With neither File nor Cluster, orders end with the process.
type Options struct {
	// File keeps the orders. In a cluster it is this node's copy, which counts while NATS is away.
	File string
	// Cluster is the server's own. Every node of it then needs an Operator, or it obeys no order.
	Cluster *server.Bus
	// Logger hears of each action. Nil means no logs.
	Logger *slog.Logger
}

// Operator keeps one server's orders in force, and acts on all the nodes of its cluster. Its
// methods are safe for concurrent use.
type Operator struct {
	server *server.Server
	logger *slog.Logger
	ledger *ledger
	peers  *peers // nil for a server that is alone

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// New puts the stored orders in force, so call it before the server takes connections. It fails
// for a file that it cannot read, and not for a cluster that is away. The caller owes a [Operator.Close].
func New(s *server.Server, options Options) (*Operator, error) {
	o := &Operator{server: s, logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	var bus cluster.Bus
	if options.Cluster != nil {
		bus = cluster.Unseal((*cluster.Sealed)(options.Cluster))
	}
	var err error
	if o.ledger, err = openLedger(s, options.File, bus, o.logger); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	o.stop = stop
	if bus != nil {
		unread := o.ledger.sync(ctx)
		if o.peers, err = listen(o, bus); err != nil {
			stop()
			return nil, err
		}
		o.workers.Go(func() { o.peers.run(ctx, unread) })
	}
	o.workers.Go(func() { o.ledger.run(ctx) })
	return o, nil
}

// Close ends its goroutines. Call it before the bus is closed.
func (o *Operator) Close() {
	o.stop()
	o.workers.Wait()
}

// Report is what came of an action.
type Report struct {
	// Nodes are those that answered, and Silent those that are thought to live and did not. A
	// silent node learns of a new order by itself, and misses a notice or a drain.
	Nodes  []Node   `json:"nodes,omitempty"`
	Silent []string `json:"silent,omitempty"`
	// Rooms answer a [Query], the newest first.
	Rooms []server.Room `json:"rooms,omitempty"`
	// Orders are those that were given, lifted or asked for.
	Orders []server.Order `json:"orders,omitempty"`
}

// Node is one server after an action.
type Node struct {
	// Name is its [server.Server.Node].
	Name     string `json:"name"`
	Rooms    int    `json:"rooms"`
	Members  int    `json:"members"`
	Draining bool   `json:"draining"`
	// Matched counts its rooms that a query found, or its members that a notice went to.
	Matched int `json:"matched"`
}

// Matched sums that of the nodes.
func (r *Report) Matched() (n int) {
	for _, node := range r.Nodes {
		n += node.Matched
	}
	return n
}

// These tell apart the errors of a request that trying again will not mend.
var (
	ErrInvalid  = errors.New("bad request")
	ErrNotFound = errors.New("not found")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

const defaultLimit, maxLimit = 100, 100_000

// Query picks rooms. Each field that is set must match.
type Query struct {
	Code signal.Code `json:"code,omitempty"`
	Game string      `json:"game,omitempty"`
	// Subject is that of any member.
	Subject signal.Subject `json:"subject,omitempty"`
	// Limit is the most rooms to return: by default 100, and at most 100,000.
	Limit int `json:"limit,omitempty"`
}

func (q *Query) misses(r server.Room) bool {
	seated := slices.ContainsFunc(r.Members, func(m server.Member) bool { return m.Subject == q.Subject })
	return q.Code != "" && q.Code != r.Code || q.Game != "" && q.Game != r.Game || q.Subject != "" && !seated
}

func (q *Query) newest(rooms []server.Room) []server.Room {
	slices.SortFunc(rooms, func(a, b server.Room) int { return cmp.Or(b.Opened.Compare(a.Opened), cmp.Compare(a.Code, b.Code)) })
	return rooms[:min(len(rooms), max(0, q.Limit))]
}

// Rooms lists rooms with their members.
func (o *Operator) Rooms(ctx context.Context, q Query) (Report, error) {
	if q.Limit = cmp.Or(q.Limit, defaultLimit); q.Limit < 1 || q.Limit > maxLimit {
		return Report{}, invalid("a limit is from 1 to %d, not %d", maxLimit, q.Limit)
	}
	if err := parseOptionalCode(&q.Code); err != nil {
		return Report{}, err
	}
	report := o.askAll(ctx, request{Query: &q})
	report.Rooms = q.newest(report.Rooms)
	return report, nil
}

// Orders returns those in force.
func (o *Operator) Orders(ctx context.Context) (Report, error) {
	err := o.ledger.sync(ctx)
	return Report{Orders: o.ledger.inForce()}, err
}

// Give stores an order, in place of any of its kind on the same target, and has every node obey it.
func (o *Operator) Give(ctx context.Context, order server.Order) (Report, error) {
	if err := checkOrder(&order, time.Now()); err != nil {
		return Report{}, err
	}
	if err := o.checkRoom(ctx, order); err != nil {
		return Report{}, err
	}
	return o.amend(ctx, func(b *book) ([]server.Order, error) { return []server.Order{order}, b.put(order) })
}

// checkRoom catches a mistyped code, and a reservation that would end a stranger's room.
func (o *Operator) checkRoom(ctx context.Context, order server.Order) error {
	if order.Code == "" {
		return nil
	}
	found := o.askAll(ctx, request{Query: &Query{Code: order.Code, Limit: defaultLimit}})
	if order.Kind == server.OrderReserve {
		if slices.ContainsFunc(found.Rooms, func(r server.Room) bool { return r.HostKey != order.HostKey }) {
			return invalid("another host's room has the code %s just now", order.Code)
		}
		return nil
	}
	repeats := slices.ContainsFunc(o.ledger.inForce(), func(old server.Order) bool { return sameTarget(old, order) })
	if len(found.Rooms) == 0 && len(found.Silent) == 0 && !repeats {
		return fmt.Errorf("%w: no room has the code %s", ErrNotFound, order.Code)
	}
	return nil
}

// Lift ends the order on a subject, an address or a code. It needs a Kind only for a code that has several.
func (o *Operator) Lift(ctx context.Context, target server.Order) (Report, error) {
	if err := checkTarget(&target); err != nil {
		return Report{}, err
	}
	return o.amend(ctx, func(b *book) ([]server.Order, error) { return b.lift(target) })
}

func (o *Operator) amend(ctx context.Context, change func(*book) ([]server.Order, error)) (Report, error) {
	changed, err := o.ledger.amend(ctx, change)
	if err != nil {
		return Report{}, err
	}
	report := o.askAll(ctx, request{Edition: o.ledger.edition()})
	report.Orders = changed
	return report, nil
}

// Notice is a line for the players of one room, or with no Code of all.
type Notice struct {
	Text string      `json:"text"`
	Code signal.Code `json:"code,omitempty"`
}

// Notify sends a notice to the members who are connected.
func (o *Operator) Notify(ctx context.Context, n Notice) (Report, error) {
	if err := cmp.Or(checkText("a notice", n.Text, 1, signal.MaxText), parseOptionalCode(&n.Code)); err != nil {
		return Report{}, err
	}
	return o.askAll(ctx, request{Notice: &n}), nil
}

// Drain has a node turn not ready and open no new rooms, until it restarts. Its rooms go on.
type Drain struct {
	// Node names it. The default is the one that is asked, and All means every one.
	Node string `json:"node,omitempty"`
	All  bool   `json:"all,omitempty"`
	// Undo ends a drain.
	Undo bool `json:"undo,omitempty"`
}

// Drain begins or ends one.
func (o *Operator) Drain(ctx context.Context, d Drain) (Report, error) {
	if d.All && d.Node != "" {
		return Report{}, invalid("drain one node or all, not both")
	}
	d.Node = cmp.Or(d.Node, o.server.Node())
	report := o.askAll(ctx, request{Drain: &d})
	if !slices.ContainsFunc(report.Nodes, func(n Node) bool { return n.Name == d.Node }) {
		return Report{}, fmt.Errorf("%w: no node by the name %q has answered", ErrNotFound, d.Node)
	}
	return report, nil
}

// request is what every node is asked. It has one field set.
type request struct {
	Query  *Query  `json:"query,omitempty"`
	Notice *Notice `json:"notice,omitempty"`
	Drain  *Drain  `json:"drain,omitempty"`
	// Edition asks for orders that are at least as new.
	Edition edition `json:"edition,omitempty"`
}

func (o *Operator) askAll(ctx context.Context, r request) Report {
	if o.peers != nil {
		return o.peers.ask(ctx, r)
	}
	node, rooms := o.answer(r)
	return Report{Nodes: []Node{node}, Rooms: rooms}
}

// answer does this node's part of a request.
func (o *Operator) answer(r request) (node Node, rooms []server.Room) {
	s := o.server
	switch {
	case r.Query != nil:
		rooms = slices.DeleteFunc(s.Rooms(), r.Query.misses)
		node.Matched = len(rooms)
		rooms = r.Query.newest(rooms)
	case r.Notice != nil:
		node.Matched = s.Notify(r.Notice.Code, r.Notice.Text)
	case r.Drain != nil && (r.Drain.All || r.Drain.Node == s.Node()):
		s.Cordon(!r.Drain.Undo)
	}
	stats := s.Stats()
	node.Name, node.Draining = s.Node(), s.Cordoned()
	node.Rooms, node.Members = stats.Rooms, stats.Members
	return node, rooms
}
