package cluster

// Stats are a node's figures. The unsigned ones only ever rise.
type Stats struct {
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
	// Requests counts reads and writes of the store, and Failures those that got no answer.
	Requests, Failures uint64
	// Lapses counts the times that its lease ran out and was taken anew.
	Lapses uint64
	// Taken counts the rooms that it took over, and Surrendered those that it lost.
	Taken, Surrendered uint64
	// Terms counts those that it committed.
	Terms uint64
}

// Stats returns the present figures.
func (n *Node) Stats() Stats {
	s := n.stats
	s.Joined, s.Forwarded, s.Visitors = n.trouble == nil, len(n.forwarded), len(n.visitors)
	for _, t := range n.trunks {
		if t.peerEpoch != 0 {
			s.Peers++
		}
	}
	return s
}
