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
	"sync"

	"github.com/coopkit/coopkit/internal/server/cluster"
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
	// CutOff says that the node which was asked is out of its cluster, and knows of no others.
	CutOff bool `json:"cutOff,omitempty"`
	// Rooms answer a query, the newest first.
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

// Whole reports whether every node has answered.
func (r *Report) Whole() bool { return len(r.Silent) == 0 && !r.CutOff }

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
