package server

import "net/netip"

// tally counts something in all and by address. It holds only the addresses that
// have some, so the limit on the total bounds it.
type tally struct {
	total int
	by    map[netip.Prefix]int
}

func (t *tally) add(address netip.Prefix, n int) {
	if t.by == nil {
		t.by = map[netip.Prefix]int{}
	}
	t.total += n
	t.by[address] += n
	if t.by[address] == 0 {
		delete(t.by, address)
	}
}
