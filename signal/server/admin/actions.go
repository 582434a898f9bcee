package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

const defaultLimit, maxLimit = 100, 100_000

// Rooms lists rooms with their members. The query's limit is by default 100, and at most 100,000.
func (o *Operator) Rooms(ctx context.Context, q server.Query) (report Report, err error) {
	defer func() { o.log(ctx, slog.LevelInfo, "rooms", q, err) }()
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	if q.Limit < 1 || q.Limit > maxLimit {
		return Report{}, invalid("a limit is from 1 to %d, not %d", maxLimit, q.Limit)
	}
	if err := parseOptionalCode(&q.Code); err != nil {
		return Report{}, err
	}
	report = o.askAll(ctx, request{Query: &q})
	slices.SortStableFunc(report.Rooms, func(a, b server.Room) int { return b.Opened.Compare(a.Opened) })
	report.Rooms = report.Rooms[:min(len(report.Rooms), q.Limit)]
	return report, nil
}

// Orders returns those in force.
func (o *Operator) Orders(ctx context.Context) (Report, error) {
	err := o.ledger.sync(ctx)
	o.log(ctx, slog.LevelInfo, "orders", nil, err)
	return Report{Orders: o.ledger.inForce()}, err
}

// Give stores an order, in place of any of its kind on the same target, and has every node obey it.
func (o *Operator) Give(ctx context.Context, order server.Order) (report Report, err error) {
	defer func() { o.log(ctx, slog.LevelWarn, "give", order, err) }()
	if err := checkOrder(&order, time.Now()); err != nil {
		return Report{}, err
	}
	order.Address = o.server.Widen(order.Address)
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
	found := o.askAll(ctx, request{Query: &server.Query{Code: order.Code, Limit: defaultLimit}})
	if order.Kind == server.OrderReserve {
		if slices.ContainsFunc(found.Rooms, func(r server.Room) bool { return r.HostKey != order.HostKey }) {
			return invalid("another host's room has the code %s just now", order.Code)
		}
		return nil
	}
	if slices.ContainsFunc(o.ledger.inForce(), func(old server.Order) bool { return sameTarget(old, order) }) {
		return nil // it only changes one
	}
	return found.missing(order.Code)
}

// missing returns an error if no node has a code's room, and all of them have said so.
func (r *Report) missing(code signal.Code) error {
	if r.Matched() > 0 || !r.Whole() {
		return nil
	}
	return fmt.Errorf("%w: no room has the code %s", ErrNotFound, code)
}

// Lift ends the order on a subject, an address or a code. It needs a Kind only for a code that has several.
func (o *Operator) Lift(ctx context.Context, target server.Order) (report Report, err error) {
	defer func() { o.log(ctx, slog.LevelWarn, "lift", target, err) }()
	if err := checkTarget(&target); err != nil {
		return Report{}, err
	}
	return o.amend(ctx, func(b *book) ([]server.Order, error) {
		if lifted, err := b.lift(target); err == nil || !target.Address.IsValid() {
			return lifted, err
		}
		target.Address = o.server.Widen(target.Address) // as it was when the ban was given
		return b.lift(target)
	})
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
func (o *Operator) Notify(ctx context.Context, n Notice) (report Report, err error) {
	defer func() { o.log(ctx, slog.LevelWarn, "notify", n, err) }()
	if err := cmp.Or(checkText("a notice", n.Text, 1, signal.MaxText), parseOptionalCode(&n.Code)); err != nil {
		return Report{}, err
	}
	report = o.askAll(ctx, request{Notice: &n})
	if n.Code != "" && report.Matched() == 0 {
		found := o.askAll(ctx, request{Query: &server.Query{Code: n.Code}})
		return report, found.missing(n.Code)
	}
	return report, nil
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
func (o *Operator) Drain(ctx context.Context, d Drain) (report Report, err error) {
	defer func() { o.log(ctx, slog.LevelWarn, "drain", d, err) }()
	if d.All && d.Node != "" {
		return Report{}, invalid("drain one node or all, not both")
	}
	d.Node = cmp.Or(d.Node, o.server.Node())
	report = o.askAll(ctx, request{Drain: &d})
	if !slices.ContainsFunc(report.Nodes, func(n Node) bool { return n.Name == d.Node }) {
		return Report{}, fmt.Errorf("%w: no node by the name %q has answered", ErrNotFound, d.Node)
	}
	return report, nil
}

// callerKey finds the address of an HTTP caller in a context.
type callerKey struct{}

// log keeps a record of an action. One that changes anything is a warning, so that a quiet log has it too.
func (o *Operator) log(ctx context.Context, level slog.Level, action string, argument any, err error) {
	attrs := []any{"action", action}
	if from, ok := ctx.Value(callerKey{}).(string); ok {
		attrs = append(attrs, "from", from)
	}
	if text, err := json.Marshal(argument); argument != nil && err == nil {
		attrs = append(attrs, "with", string(text))
	}
	if err != nil {
		attrs = append(attrs, "error", err)
	}
	o.logger.Log(ctx, level, "the operator acts", attrs...)
}

// request is what every node is asked. It has one of its first four fields set.
type request struct {
	Query  *server.Query `json:"query,omitempty"`
	Notice *Notice       `json:"notice,omitempty"`
	Drain  *Drain        `json:"drain,omitempty"`
	// Edition asks for orders that are at least as new.
	Edition edition `json:"edition,omitempty"`
	// Until keeps a node that was paused from acting after it has been reported silent.
	Until time.Time `json:"until"`
}

func (o *Operator) askAll(ctx context.Context, r request) Report {
	if o.peers == nil {
		node, rooms := o.answer(r)
		return Report{Nodes: []Node{node}, Rooms: rooms}
	}
	report := o.peers.ask(ctx, r)
	report.CutOff = !o.server.Stats().Cluster.Joined
	return report
}

// answer does this node's part of a request.
func (o *Operator) answer(r request) (node Node, rooms []server.Room) {
	s := o.server
	switch {
	case r.Query != nil:
		rooms, node.Matched = s.Rooms(*r.Query)
	case r.Notice != nil:
		node.Matched = s.Notify(r.Notice.Code, r.Notice.Text)
	case r.Drain != nil && (r.Drain.All || r.Drain.Node == s.Node()):
		s.Cordon(!r.Drain.Undo)
		o.logger.Warn("the operator has set this node's drain", "draining", !r.Drain.Undo)
	}
	stats := s.Stats()
	node.Name, node.Draining = s.Node(), s.Cordoned()
	node.Rooms, node.Members = stats.Rooms, stats.Members
	return node, rooms
}
