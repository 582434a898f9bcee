package turn

import "github.com/coopkit/coopkit/signal/server"

type refusal int

const (
	refusedCredentials refusal = iota
	refusedMemberQuota
	refusedAddressQuota
	refusedNoPort
	refusedPeer
	refusedPeerQuota
	refusedRate
	refusedRequestRate
	refusedWaiting
	refusedTimeout
	refusedFrame
	refusedSubjectQuota
)

var refusalNames = [...]string{
	"credentials", "member_quota", "address_quota", "no_port", "peer", "peer_quota", "rate", "request_rate",
	"tcp_waiting", "tcp_timeout", "tcp_frame", "subject_quota",
}

// refuse counts a refusal, and returns false.
func (s *Server) refuse(why refusal) bool {
	s.refusals[why].Add(1)
	return false
}

// Stats implements [server.TURN]. Its Refusals always has these keys:
//
//   - "credentials": a request whose credentials were wrong or too old
//   - "member_quota", "address_quota": an allocation past [Options.PerMember] or [Options.PerAddress]
//   - "no_port": one for which no relay port was free
//   - "peer": a packet to or from an address that it does not relay for
//   - "subject_quota": an allocation past four times [Options.PerMember], for one subject
//   - "peer_quota": a permission or a channel past an allocation's 256
//   - "rate": a packet past [Options.BytesPerSecond]
//   - "request_rate": a STUN or TURN request from a client that sends too many
//   - "tcp_waiting": a connection past the limits on those that have no allocation
//   - "tcp_timeout": one that got no allocation, or read nothing, for 10 s
//   - "tcp_frame": one that sent something other than TURN, or a message larger than a packet
func (s *Server) Stats() server.TURNStats {
	s.mu.RLock()
	defer s.mu.RUnlock()
	stats := server.TURNStats{Allocations: len(s.byPort), Bytes: s.bytes.Load(), Refusals: map[string]uint64{}}
	for why, name := range refusalNames {
		stats.Refusals[name] = s.refusals[why].Load()
	}
	return stats
}
