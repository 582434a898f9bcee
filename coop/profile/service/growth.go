package service

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	// newPlayerBytes is what a new key counts for, since keys cost nothing to make.
	newPlayerBytes = 8 << 10
	// maxPayers bounds the addresses and subjects that are remembered.
	maxPayers = 1 << 18
	day       = 24 * time.Hour
)

var errDailyLimit = fmt.Errorf("%w from your network or account today", kv.ErrNoRoom)

// growth is how much each address and each subject may still add to the store.
type growth struct {
	dailyBytes int64

	mu sync.Mutex
	// allowances are keyed by a caller with only its address, or only its subject.
	allowances map[server.Caller]*rate.Limiter
	sweptAt    time.Time
}

func newGrowth(dailyBytes int64) *growth {
	const mostForAnInt = 1<<31 - 1
	return &growth{dailyBytes: min(dailyBytes, mostForAnInt), allowances: map[server.Caller]*rate.Limiter{}}
}

// callerKey finds the [server.Caller] in a call's context.
type callerKey struct{}

// admit is [kv.Quota.Admit].
func (g *growth) admit(ctx context.Context, bytes int64, newPlayer bool) error {
	caller, _ := ctx.Value(callerKey{}).(server.Caller)
	payers := []server.Caller{{Address: caller.Address}}
	if caller.Subject != "" {
		payers = append(payers, server.Caller{Subject: caller.Subject})
	}
	if newPlayer {
		bytes += newPlayerBytes
	}
	now := time.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sweep(now)
	for _, payer := range payers {
		allowance := g.allowance(payer)
		if allowance == nil || allowance.TokensAt(now) < float64(bytes) {
			return errDailyLimit
		}
	}
	for _, payer := range payers {
		g.allowances[payer].AllowN(now, int(bytes))
	}
	return nil
}

// allowance returns nil if no more can be remembered.
func (g *growth) allowance(payer server.Caller) *rate.Limiter {
	if g.allowances[payer] == nil && len(g.allowances) < maxPayers {
		g.allowances[payer] = rate.NewLimiter(rate.Limit(float64(g.dailyBytes)/day.Seconds()), int(g.dailyBytes))
	}
	return g.allowances[payer]
}

func (g *growth) sweep(now time.Time) {
	if now.Sub(g.sweptAt) < time.Minute {
		return
	}
	g.sweptAt = now
	for payer, allowance := range g.allowances {
		if isFull(allowance, now) {
			delete(g.allowances, payer)
		}
	}
}
