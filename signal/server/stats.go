package server

import (
	"maps"

	"github.com/coopkit/coopkit/signal"
)

// Stats are a server's figures at one moment. The unsigned ones, and SearchSeconds, only ever rise.
type Stats struct {
	// Ready is what /readyz says.
	Ready bool
	// Connections counts open WebSockets, and Members those that hold a seat. In a cluster,
	// Rooms are those that this server owns, and Members theirs.
	Connections, Members, Rooms int
	// Tickets counts the parties that search for a match, and Searches those that have
	// ended, by outcome.
	Tickets  int
	Searches map[signal.Outcome]uint64
	// SearchSeconds sums the waits of those that found one. A busy server's sum would
	// outgrow a time.Duration within weeks.
	SearchSeconds float64
	// Accepted counts every WebSocket so far.
	Accepted uint64
	// Relays and RelayBytes count the offers, answers and candidates that were queued for
	// another member, and RelaysShed those of them that its full queue then dropped.
	Relays, RelayBytes, RelaysShed uint64
	// Packets, PacketBytes and PacketsShed count the same of the links that the server carries.
	Packets, PacketBytes, PacketsShed uint64
	// PacketsOverRate counts those that were never queued, for [Limits.RelayBytesPerSecond].
	PacketsOverRate uint64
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

// ClusterStats are the figures of a server as a node of a cluster. The unsigned ones only
// ever rise.
type ClusterStats struct {
	// Joined says that the node holds its lease.
	Joined bool
	// Peers counts the other nodes that it is in touch with.
	Peers int
	// Forwarded counts its connections to rooms elsewhere, and Visitors other nodes' to its own.
	Forwarded, Visitors int
	// Sent and Received count messages between nodes.
	Sent, Received uint64
	// Resends counts the times that a peer missed one, and Shed the relays and packets
	// that were dropped because a peer was far behind.
	Resends, Shed uint64
	// PeersLost counts the peers that left or fell silent.
	PeersLost uint64
	// Requests counts reads and writes of the store, and RequestFailures those that got no answer.
	Requests, RequestFailures uint64
	// Lapses counts the times that its lease ran out and was taken anew.
	Lapses uint64
	// RoomsTaken counts the rooms that it took over, and RoomsSurrendered those that it lost.
	RoomsTaken, RoomsSurrendered uint64
	// Terms counts those that it committed.
	Terms uint64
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
	stats.Ready = s.unready() == ""
	stats.Connections, stats.Accepted = len(s.conns), uint64(s.lastID)
	stats.Rooms, stats.Members = s.rooms.Counts()
	if s.membership != nil {
		stats.Cluster = ClusterStats(s.membership.node.Stats())
	}
	stats.Tickets, stats.Searches = s.gate.tickets.total, maps.Clone(stats.Searches)
	stats.Guards, stats.Errors = maps.Clone(stats.Guards), maps.Clone(stats.Errors)
	s.mu.Unlock()
	stats.Paced, stats.PacketsOverRate = s.paced.Load(), s.packetsOverRate.Load()
	if s.options.TURN != nil {
		stats.TURN = s.options.TURN.Stats()
	}
	return stats
}
