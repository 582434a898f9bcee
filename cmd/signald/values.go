package main

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// positive is a limit. Zero is refused, since some would take it for no limit.
type positive int

func (p positive) Validate() error {
	if p < 1 || p > 1<<28 {
		return fmt.Errorf("it must be above zero and at most %d, not %d", 1<<28, p)
	}
	return nil
}

// addresses is a range in CIDR notation, or one address.
type addresses struct{ prefix netip.Prefix }

func (a *addresses) UnmarshalText(text []byte) error {
	if ip, err := netip.ParseAddr(string(text)); err == nil {
		a.prefix = netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen())
	} else if a.prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return fmt.Errorf("%q is neither an IP address nor a range such as 10.0.0.0/8", text)
	}
	return nil
}

func prefixes(list []addresses) (ranges []netip.Prefix) {
	for _, a := range list {
		ranges = append(ranges, a.prefix)
	}
	return ranges
}

type portRange struct{ first, last uint16 }

func (r *portRange) UnmarshalText(text []byte) error {
	from, to, _ := strings.Cut(string(text), "-")
	first, firstErr := strconv.ParseUint(from, 10, 16)
	last, lastErr := strconv.ParseUint(to, 10, 16)
	if errors.Join(firstErr, lastErr) != nil || first == 0 || first > last {
		return fmt.Errorf("%q is no range of ports such as 49152-65535", text)
	}
	*r = portRange{uint16(first), uint16(last)}
	return nil
}
