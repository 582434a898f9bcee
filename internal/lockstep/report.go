package lockstep

import (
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
}

func (c *claims) add(slot rules.Slot, hash rules.Hash) {
	if slot != rules.NoSlot && !c.from.Has(slot) {
		c.from, c.hashes[slot] = c.from.with(slot), hash
	}
}

// common returns the hash that most have.
func (c *claims) common(host rules.Slot) rules.Hash {
	votes := map[rules.Hash]int{}
	for slot := range c.from.All() {
		votes[c.hashes[slot]]++
	}
	var common rules.Hash
	if c.from.Has(host) {
		common = c.hashes[host]
	}
	for slot := range c.from.All() {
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
	return report
}

func appendClaims(dst []byte, c *claims) []byte {
	dst = binary.LittleEndian.AppendUint16(appendNumber(appendNumber(dst, c.step), c.earliest), uint16(c.from))
	for slot := range c.from.All() {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(c.hashes[slot]))
	}
	return dst
}

func (r *reader) claims() claims {
	c := claims{step: r.step(), earliest: r.step(), from: Slots(r.uint16())}
	for slot := range c.from.All() {
		c.hashes[slot] = r.hash()
	}
	return c
}
