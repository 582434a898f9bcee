package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	forwardedFor = "X-Forwarded-For"
	maxProxyHops = 8
)

var headerName = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)

func (o *Options) checkProxies() error {
	readsMore := o.ProxyHops > 1 || o.ProxyHeader != "" && !strings.EqualFold(o.ProxyHeader, forwardedFor)
	switch {
	case !headerName.MatchString(o.ProxyHeader):
		return fmt.Errorf("a header's name is such as Fly-Client-IP, not %q", o.ProxyHeader)
	case strings.EqualFold(o.ProxyHeader, "Forwarded"):
		return errors.New("the proxy's header must hold bare addresses, as X-Forwarded-For does and Forwarded does not")
	case o.ProxyHops < 0 || o.ProxyHops > maxProxyHops:
		return fmt.Errorf("proxies append 1 to %d addresses, not %d", maxProxyHops, o.ProxyHops)
	case readsMore && len(o.TrustedProxies) == 0:
		return errors.New("a header is believed only from a trusted proxy, and none is named")
	}
	return nil
}

// clientAddress returns the address that a request counts against. A client can forge the
// start of the header, but each proxy appends to it. So the list is believed from its end,
// and for as long as the one who wrote the entry is trusted.
func (o *Options) clientAddress(r *http.Request) netip.Prefix {
	client := socketAddress(r.RemoteAddr)
	hops := strings.Join(r.Header.Values(o.ProxyHeader), ",")
	for range o.ProxyHops - 1 {
		hops, _ = cutLastHop(hops)
	}
	for hops != "" && o.trusts(client) {
		earlier, last := cutLastHop(hops)
		hop, ok := parseAddress(last)
		if !ok {
			break
		}
		client, hops = hop, earlier
	}
	return o.Limits.group(client)
}

func cutLastHop(hops string) (earlier, last string) {
	comma := strings.LastIndexByte(hops, ',')
	return hops[:max(comma, 0)], strings.TrimSpace(hops[comma+1:])
}

// forwarded reports whether a request says that it came through a proxy, trusted or not.
func (o *Options) forwarded(r *http.Request) bool {
	return r.Header.Get(forwardedFor) != "" || r.Header.Get(o.ProxyHeader) != ""
}

func (o *Options) trusts(ip netip.Addr) bool {
	return slices.ContainsFunc(o.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func (l Limits) group(ip netip.Addr) netip.Prefix {
	if ip.Is4() {
		return netip.PrefixFrom(ip, ip.BitLen())
	}
	return netip.PrefixFrom(ip, l.IPv6Prefix).Masked()
}

// socketAddress takes a peer with no IP address, as on a Unix socket, for loopback.
func socketAddress(remote string) netip.Addr {
	if ip, ok := parseAddress(remote); ok {
		return ip
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// parseAddress reads an IP address with or without a port.
func parseAddress(text string) (netip.Addr, bool) {
	withPort, err := netip.ParseAddrPort(text)
	ip := withPort.Addr()
	if err != nil {
		ip, err = netip.ParseAddr(text)
	}
	return ip.Unmap().WithZone(""), err == nil
}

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
