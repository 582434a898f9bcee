package service

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/signal"
)

const (
	// smallFrame is what any connection may have in memory. A larger frame needs a slot.
	smallFrame = 32 << 10
	// maxLarge is the number of slots, and maxLargePerAddress keeps one caller from taking them all.
	maxLarge           = 64
	maxLargePerAddress = 4
	// bytesPerCall is how many bytes count as one call.
	bytesPerCall = 16 << 10
	// burstSeconds is how much of its rate an address can save up.
	burstSeconds = 10
)

// gate counts what connections take, by address.
type gate struct {
	limits Limits

	mu          sync.Mutex
	connections int
	large       int
	addresses   map[netip.Prefix]*address
	sweptAt     time.Time
}

// address outlives its connections until its rate has recovered, or to reconnect would reset that.
type address struct {
	connections, large int
	calls              *rate.Limiter
}

func busy(cause signal.Cause) *protocol.Failure {
	return &protocol.Failure{Cause: cause, Text: (&signal.Error{Cause: cause}).Error(), Temporary: true}
}

// enter counts a connection. The caller owes a leave, unless it is refused.
func (g *gate) enter(from netip.Prefix) (*address, *protocol.Failure) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sweep(time.Now())
	a := g.addresses[from]
	switch {
	case g.connections >= g.limits.Connections:
		return nil, busy(signal.ServerFull)
	case a == nil:
		a = &address{calls: rate.NewLimiter(rate.Limit(g.limits.CallsPerSecond), burstSeconds*g.limits.CallsPerSecond)}
		g.addresses[from] = a
	case a.connections >= g.limits.ConnectionsPerAddress:
		return nil, busy(signal.AddressFull)
	}
	g.connections++
	a.connections++
	return a, nil
}

func (g *gate) leave(a *address) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.connections--
	a.connections--
}

func (g *gate) sweep(now time.Time) {
	if now.Sub(g.sweptAt) < burstSeconds*time.Second {
		return
	}
	g.sweptAt = now
	for from, a := range g.addresses {
		if a.connections == 0 && isFull(a.calls, now) {
			delete(g.addresses, from)
		}
	}
}

func isFull(l *rate.Limiter, now time.Time) bool { return l.TokensAt(now) >= float64(l.Burst()) }

// takeSlot reports whether there was one. The caller then owes a freeSlot.
func (g *gate) takeSlot(a *address) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.large >= maxLarge || a.large >= maxLargePerAddress {
		return false
	}
	g.large++
	a.large++
	return true
}

func (g *gate) freeSlot(a *address) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.large--
	a.large--
}

// pace waits for the address's rate to allow a call of so many bytes. It fails at once if that
// would outlast ctx.
func (a *address) pace(ctx context.Context, bytes int) error {
	return a.calls.WaitN(ctx, min(1+bytes/bytesPerCall, a.calls.Burst()))
}
