package server

import (
	"net/http"
	"net/netip"
	"time"
)

const (
	// sharedFrom is more connections than one full room has, with its parties' seats.
	sharedFrom = 40
	// sharedEvery is long, since the address may well be a school's.
	sharedEvery = time.Hour
)

// noteStrayProxy warns once of a proxy that the operator may have forgotten to
// name, whose clients all count as one address.
func (s *Server) noteStrayProxy(r *http.Request) {
	ip := socketAddress(r.RemoteAddr)
	nearby := ip.IsLoopback() || ip.IsPrivate()
	if nearby && s.options.forwarded(r) && !s.options.trusts(ip) {
		s.strayProxy.Do(func() {
			s.options.Logger.Warn("ignoring "+s.options.ProxyHeader+" from a proxy that is not trusted", "proxy", ip)
		})
	}
}

// noteSharedAddress warns when most connections count against a request's address, as they
// do behind a proxy whose header is not read, or is read wrongly. The caller holds mu.
func (s *Server) noteSharedAddress(r *http.Request, address netip.Prefix) {
	shared, all := s.gate.conns.by[address], s.gate.conns.total
	if shared < sharedFrom || shared <= all/2 || time.Since(s.sharedWarnedAt) < sharedEvery {
		return
	}
	s.sharedWarnedAt = time.Now()
	peer := socketAddress(r.RemoteAddr)
	remedy := "if the peer is a proxy, name it with --trusted-proxy (Options.TrustedProxies)"
	if s.options.trusts(peer) {
		remedy = "if the address is a proxy's, set --proxy-header or --proxy-hops (Options.ProxyHeader, ProxyHops)"
	}
	s.warn("most clients share one address, and so its limits",
		"address", address, "connections", shared, "of", all, "peer", peer, "remedy", remedy)
}
