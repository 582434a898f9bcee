package turn

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
)

// Options set up a [Server]. The zero value answers STUN and relays nothing.
type Options struct {
	// PublicIP turns TURN on. It is the address at which players reach this
	// machine, which behind a cloud's NAT is none of its interfaces'.
	PublicIP netip.Addr
	// URLs are what members are told, if not PublicIP with the UDP socket's port.
	URLs []string
	// MinPort and MaxPort bound the relay ports, and so the number of allocations.
	// The default is 49152 to 65535.
	MinPort, MaxPort uint16
	// Allow names ranges that it relays to although they are not public.
	Allow []netip.Prefix
	// PerMember is the most allocations of one set of credentials. The default of 64
	// covers a host of 15 guests that has several networks.
	PerMember int
	// PerAddress is the most allocations of all the members at one address. The
	// default is 4,000.
	PerAddress int
	// BytesPerSecond is what an allocation relays each way, with a burst of a
	// second of it. The default is 512 KiB, and the least 16 KiB.
	BytesPerSecond int
}

func (o Options) withDefaults() (Options, error) {
	o.PublicIP = o.PublicIP.Unmap()
	o.MinPort, o.MaxPort = cmp.Or(o.MinPort, 49152), cmp.Or(o.MaxPort, 65535)
	o.PerMember, o.PerAddress = cmp.Or(o.PerMember, 64), cmp.Or(o.PerAddress, 4000)
	o.BytesPerSecond = cmp.Or(o.BytesPerSecond, 512<<10)
	switch {
	case o.PublicIP.IsUnspecified() || o.PublicIP.IsMulticast():
		return o, fmt.Errorf("players cannot reach a TURN server at %v", o.PublicIP)
	case o.MinPort > o.MaxPort:
		return o, fmt.Errorf("no relay port is from %d to %d", o.MinPort, o.MaxPort)
	case o.PerMember < 0 || o.PerAddress < 0:
		return o, errors.New("a TURN quota cannot be negative")
	case o.BytesPerSecond < 16<<10:
		return o, fmt.Errorf("a TURN rate of %d bytes a second is too low for a run", o.BytesPerSecond)
	case len(o.URLs) > 0:
		return o, checkURLs(o.URLs)
	}
	return o, nil
}
