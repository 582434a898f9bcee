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
