package lockstep

import (
	"cmp"
	"encoding/binary"

	"github.com/coopkit/coopkit/rules"
)

// claims are the peers' hashes at one step, each as its owner stated it.
type claims struct {
	step rules.Step
	// earliest is the step after the last at which all of them had one hash.
	earliest rules.Step
	from     Slots
	hashes   [rules.MaxSlots]rules.Hash
	// barred are known to be odd from an earlier verdict. So is whoever has their hash.
	barred Slots
	// ruling is a dedicated host's hash, if ruled. It has no slot to vote by, and is never outvoted.
	ruling rules.Hash
	ruled  bool
}

func (c *claims) addHost(slot rules.Slot, hash rules.Hash, dedicated bool) {
	c.add(slot, hash)
	if dedicated {
		c.ruling, c.ruled = hash, true
	}
}

func (c *claims) add(slot rules.Slot, hash rules.Hash) {
	if slot != rules.NoSlot && !c.from.Has(slot) {
		c.from, c.hashes[slot] = c.from.with(slot), hash
	}
}

// voters leaves out those who are known to be odd, unless all are.
func (c *claims) voters() Slots {
	voters := c.from
	for odd := range (c.from & c.barred).All() {
		for slot := range c.from.All() {
			if c.hashes[slot] == c.hashes[odd] {
				voters = voters.without(slot)
			}
		}
	}
	return cmp.Or(voters, c.from)
}

// common returns the hash that most voters have.
func (c *claims) common(host rules.Slot) rules.Hash {
	if c.ruled {
		return c.ruling
	}
	voters, votes := c.voters(), map[rules.Hash]int{}
	for slot := range voters.All() {
		votes[c.hashes[slot]]++
	}
	var common rules.Hash
	if voters.Has(host) {
		common = c.hashes[host]
	}
	for slot := range voters.All() {
		if votes[c.hashes[slot]] > votes[common] {
			common = c.hashes[slot]
		}
	}
	return common
}

// settled reports whether the missing votes could not change the common hash.
func (c *claims) settled(host rules.Slot, missing Slots) bool {
	common := c.common(host)
	for slot := range c.from.All() {
		swung := *c
		for late := range missing.All() {
			swung.add(late, c.hashes[slot])
		}
		if swung.common(host) != common {
			return false
		}
	}
	return true
}

func (c *claims) report(host rules.Slot) *DesyncError {
	report, common := &DesyncError{Step: c.step, Earliest: min(c.earliest, c.step)}, c.common(host)
	for slot := range c.from.All() {
		report.Hashes = append(report.Hashes, SlotHash{slot, c.hashes[slot], c.hashes[slot] != common})
	}
	if c.ruled {
		report.Hashes = append(report.Hashes, SlotHash{rules.NoSlot, c.ruling, false})
	}
	return report
}

func appendClaims(dst []byte, c *claims) []byte {
	dst = binary.LittleEndian.AppendUint16(appendNumber(appendNumber(dst, c.step), c.earliest), uint16(c.from))
	for slot := range c.from.All() {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(c.hashes[slot]))
	}
	if c.barred != 0 || c.ruled {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(c.barred))
	}
	if c.ruled {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(c.ruling))
	}
	return dst
}

func (r *reader) claims() claims {
	c := claims{step: r.step(), earliest: r.step(), from: Slots(r.uint16())}
	for slot := range c.from.All() {
		c.hashes[slot] = r.hash()
	}
	if r.more() {
		c.barred = Slots(r.uint16())
	}
	if r.more() {
		c.ruling, c.ruled = r.hash(), true
	}
	return c
}
