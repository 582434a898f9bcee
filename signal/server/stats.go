package server

import (
	"maps"

	"github.com/coopkit/coopkit/signal"
)

// Stats are a server's figures at one moment. The unsigned ones only ever rise.
type Stats struct {
	// Ready is what /readyz says.
	Ready bool
	// Connections counts open WebSockets, and Members those that hold a seat. In a cluster,
	// Rooms are those that this server owns, and Members theirs.
	Connections, Members, Rooms int
	// Tickets counts the parties that search for a match, and Searches those that have
	// ended, by outcome. SearchMilliseconds sums the waits of those that found one.
	Tickets            int
	Searches           map[signal.Outcome]uint64
	SearchMilliseconds uint64
	// Accepted counts every WebSocket so far.
	Accepted uint64
	// Relays and RelayBytes count what was queued for another member, and
	// RelaysDropped those of them that its full queue then shed.
	Relays, RelayBytes, RelaysDropped uint64
	// Packets and PacketBytes count what was queued of the links that the server carries.
	// PacketsDropped counts those over their sender's "rate", and those that a "queue" shed.
	Packets, PacketBytes uint64
	PacketsDropped       map[string]uint64
	// Paced counts the waits of clients that were over their rate.
	Paced uint64
	// Guards counts refusals, and has every guard.
	Guards map[Guard]uint64
	// Errors counts the connections that ended with each cause.
	Errors map[signal.Cause]uint64
	// TURN is zero without an embedded TURN server.
	TURN TURNStats
	// Cluster is zero for a server that is alone.
	Cluster ClusterStats
}

func newStats() Stats {
	stats := Stats{Guards: map[Guard]uint64{}, Errors: map[signal.Cause]uint64{}}
	stats.Searches = map[signal.Outcome]uint64{
		signal.OutcomeFound: 0, signal.OutcomeCancelled: 0, signal.OutcomeTimeout: 0, signal.OutcomeUnfillable: 0, signal.OutcomeDropped: 0,
	}
	for guard := range refusals {
		stats.Guards[guard] = 0
	}
	return stats
}

// Stats returns the present figures.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	stats := s.stats
	stats.Ready, stats.Connections, stats.Accepted = s.unready() == "", len(s.conns), uint64(s.lastID)
	stats.Rooms, stats.Members = s.rooms.Counts()
	if s.member != nil {
		stats.Cluster = s.member.node.Stats()
	}
	stats.Tickets, stats.Searches = s.gate.tickets.total, maps.Clone(stats.Searches)
	stats.Guards, stats.Errors = maps.Clone(stats.Guards), maps.Clone(stats.Errors)
	stats.PacketsDropped = map[string]uint64{"queue": s.packetsShed, "rate": s.packetsOverRate.Load()}
	s.mu.Unlock()
	stats.Paced = s.paced.Load()
	if s.options.TURN != nil {
		stats.TURN = s.options.TURN.Stats()
	}
	return stats
}
