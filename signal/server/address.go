package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientAddress returns the address that a request counts against. Each proxy
// appends its own client to X-Forwarded-For, so the list is believed from its
// end, and for as long as the one who wrote the entry is trusted.
func (o *Options) clientAddress(r *http.Request) netip.Prefix {
	client := socketAddress(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for hops != "" && o.trusts(client) {
		comma := strings.LastIndexByte(hops, ',')
		hop, ok := parseAddress(strings.TrimSpace(hops[comma+1:]))
		if !ok {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	return o.Limits.group(client)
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
