package cluster

// Stats are a node's figures. They convert to server.ClusterStats, which says what each counts.
type Stats struct {
	Joined                       bool
	Peers, Forwarded, Visitors   int
	Sent, Received               uint64
	Resends, Shed, PeersLost     uint64
	Requests, RequestFailures    uint64
	Lapses                       uint64
	RoomsTaken, RoomsSurrendered uint64
	Terms                        uint64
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
