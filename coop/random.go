package coop

import (
	"crypto/rand"
	"encoding/binary"
)

// systemRandom is the default of [Options.Random].
type systemRandom struct{}

func (systemRandom) Uint64() uint64 {
	var raw [8]byte
	_, _ = rand.Read(raw[:]) // it never fails
	return binary.LittleEndian.Uint64(raw[:])
}

// draw returns a random number other than zero, which stands for none.
func (c *client) draw() (n uint64) {
	for n == 0 {
		n = c.options.Random.Uint64()
	}
	return n
}
