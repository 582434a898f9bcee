package cluster

import (
	"context"
	"errors"
	"math"
	"time"
)

// Bus is all that nodes share: mail that may be lost, and a store with compare-and-set.
type Bus interface {
	// Listen has a node's mail handed to receive, one at a time, until stop returns. All
	// who listen under one name get its mail.
	Listen(node NodeID, receive func(data []byte)) (stop func(), err error)
	// Send may drop the mail.
	Send(to NodeID, data []byte)
	// Do carries out a request. A write that fails may have taken effect.
	Do(ctx context.Context, r *Request) (Entry, error)
	// Close sends what is left and hangs up.
	Close()
}

// Sealed carries a bus through a game's hands. A public type that is defined as it has
// neither a field nor a method of this package's.
type Sealed struct{ bus Bus }

// Seal hides a bus.
func Seal(bus Bus) *Sealed { return &Sealed{bus} }

// Unseal returns nil for the zero value.
func Unseal(s *Sealed) Bus { return s.bus }

// Bucket is a part of the store. Its entries expire when they have not been written for its Life.
type Bucket string

// The buckets.
const (
	Leases Bucket = "leases"
	Claims Bucket = "claims"
	// Orders are the operator's. The bucket is made by its first write, and its entries never expire.
	Orders Bucket = "orders"
)

const (
	leaseLife = 4 * time.Second
	// claimLife outlasts a room's record, so that none can bring back a room that ended.
	claimLife = 40 * time.Minute
)

// Life returns how long the bucket keeps an entry, or zero for ever.
func (b Bucket) Life() time.Duration {
	switch b {
	case Leases:
		return leaseLife
	case Claims:
		return claimLife
	}
	return 0
}

// Revision tells the writes of a key apart. Zero is that of a key with no entry.
type Revision uint64

// AnyRevision makes a write unconditional.
const AnyRevision Revision = math.MaxUint64

// Entry is a key's value, or what a write has made of its revision.
type Entry struct {
	Value    []byte
	Revision Revision
}

// ErrConflict fails a write whose key has another revision.
var ErrConflict = errors.New("the key has another revision")

// RequestTimeout is how long the caller gives a request.
const RequestTimeout = 2 * time.Second

// Request reads a key, or with a Value writes it if it has that Revision. No key
// holds a client's text.
type Request struct {
	Bucket Bucket
	Key    string
	Entry

	then func(Entry, error)
}
