// Package servername tells whether two players have dialled the same signalling server.
//
// A player signs the name that it dialled into the proof of its key, as WebAuthn does with
// an origin. Whoever runs another server can relay every byte, but cannot change that name.
package servername

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Name is "host:port" in one spelling. A name that a server gives itself may lack the port,
// and then stands for any. The empty name is that of a transport which has none.
type Name string

const localhost = "localhost"

// New spells a host and a port, which may be empty.
func New(host, port string) Name {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		host = spell(ip.Unmap().WithZone(""))
	}
	if port == "" {
		return Name(host)
	}
	return Name(host + ":" + port)
}

func spell(ip netip.Addr) string {
	switch {
	case ip.IsLoopback() || ip.IsUnspecified():
		return localhost
	case ip.Is6():
		return "[" + ip.String() + "]"
	}
	return ip.String()
}

// OfURL returns the name of a ws or wss URL.
func OfURL(u *url.URL) Name {
	if u.Scheme == "wss" {
		return New(u.Hostname(), cmp.Or(u.Port(), "443"))
	}
	return New(u.Hostname(), cmp.Or(u.Port(), "80"))
}

// ParseAll spells the names that an operator has given, as a host with or without a port.
func ParseAll(given []string) (names []string, err error) {
	for _, text := range given {
		u, err := url.Parse("//" + text)
		if err != nil || u.Host != text || u.Hostname() == "" {
			return nil, fmt.Errorf("a server's name is such as game.example, 203.0.113.7:8080 or [2001:db8::7], not %q", text)
		}
		names = append(names, string(New(u.Hostname(), u.Port())))
	}
	return names, nil
}

func (n Name) host() string { return (&url.URL{Host: string(n)}).Hostname() }

// LocalDomains are those that only a local network resolves.
var LocalDomains = []string{".local", ".lan", ".home.arpa", ".internal"}

// IsLocal reports whether a name leads nowhere from the internet.
func (n Name) IsLocal() bool {
	host := n.host()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || ip.IsLinkLocalUnicast()
	}
	return !strings.Contains(host, ".") || slices.ContainsFunc(LocalDomains, func(domain string) bool { return strings.HasSuffix(host, domain) })
}

func (n Name) among(names []string) bool {
	return slices.Contains(names, string(n)) || slices.Contains(names, string(New(n.host(), "")))
}

// IsOwn reports whether a server takes the name that a caller has dialled for its own. A server
// has many local names that it does not know, but none of those leads to it from afar.
func (n Name) IsOwn(known []string, caller netip.Addr) bool {
	nearby := caller.IsLoopback() || caller.IsPrivate() || caller.IsLinkLocalUnicast()
	return n.among(known) || nearby && n != "" && n.IsLocal()
}

// Same reports whether a host that dialled own takes a guest's name for one of the same
// server. Known are the names that the server has given the host, and named says that those
// include every public one.
func Same(own, guests Name, known []string, named bool) bool {
	switch {
	case own == "" || guests == "":
		return true // a transport with no name has nothing to compare
	case guests == own || guests.among(known):
		return true
	case own.IsLocal() && !guests.IsLocal():
		// A home router or a tunnel gives a server a public name that nobody here knows.
		return !named
	case own.among(known):
		return false
	case own.IsLocal():
		// The server does not know what it is called here, as in a container.
		return guests.IsLocal()
	}
	// Nor does one behind a router or a proxy, whose owner may play on its machine.
	return guests.host() == localhost
}
