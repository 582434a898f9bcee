package server

import "github.com/coopkit/coopkit/internal/server/cluster"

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
