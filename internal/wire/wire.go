// Package wire tells apart the messages that travel on a link. A message is a byte for its
// kind and then CBOR, but for those of a run's steps, which package lockstep packs itself.
package wire

import (
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// Kind is a message's first byte.
type Kind byte

// The kinds. Those without a type in this package have one in package lobby or messaging.
const (
	KindHello         Kind = 1
	KindStatus        Kind = 2
	KindPlan          Kind = 3
	KindVerdict       Kind = 4
	KindHeartbeat     Kind = 5
	KindPull          Kind = 6
	KindChunk         Kind = 7
	KindProgress      Kind = 9
	KindNote          Kind = 10
	KindLoadoutChange Kind = 11
	KindChallenge     Kind = 12
	KindProof         Kind = 13
	KindKeys          Kind = 14
	KindVouch         Kind = 15
	// KindLockstep stands for the kinds from 0x10 to 0x1f.
	KindLockstep    Kind = 0x10
	KindEnding      Kind = 0x20
	KindSlotChoice  Kind = 0x21
	KindCouchChange Kind = 0x22
	KindSitOut      Kind = 0x23
	KindPreview     Kind = 0x24
	KindMessages    Kind = 0x25
	KindShared      Kind = 0x26
	KindFetch       Kind = 0x27
)

// KindOf returns zero for an empty message.
func KindOf(data []byte) Kind {
	switch {
	case len(data) == 0:
		return 0
	case Kind(data[0]) > KindLockstep && Kind(data[0]) < KindEnding:
		return KindLockstep
	}
	return Kind(data[0])
}

// The encoder sorts the keys of maps, so that a seeded test sends the same bytes each time.
// The options are constant and valid.
var (
	encoder, _ = cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	decoder, _ = cbor.DecOptions{MaxNestedLevels: 8, MaxArrayElements: 64, MaxMapPairs: 64}.DecMode()
)

// Marshal returns the CBOR of a value whose every field has a CBOR form.
func Marshal[T any](value T) []byte {
	data, err := encoder.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// Unmarshal reads CBOR from an untrusted peer, and keeps no reference to it.
func Unmarshal[T any](data []byte) (T, error) {
	var value T
	err := decoder.Unmarshal(data, &value)
	return value, err
}

// Pack returns a message of some kind.
func Pack[T any](kind Kind, body T) []byte { return append([]byte{byte(kind)}, Marshal(body)...) }

// Unpack reads a message's body, and holds it to its limits by check.
func Unpack[T any](data []byte, check func(T) error) (T, error) {
	body, err := Unmarshal[T](data[1:])
	if err == nil {
		err = check(body)
	}
	if err != nil {
		return *new(T), fmt.Errorf("unreadable message: %w", err)
	}
	return body, nil
}
