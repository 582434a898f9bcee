package cluster

import (
	"bytes"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	renewEvery = leaseLife / 4
	// secretKey holds a mark of the secret for as long as any node lives.
	secretKey = "secret"
)

var (
	errStarting    = errors.New("the node has yet to join its cluster")
	errLapsed      = errors.New("the node's lease has run out")
	errOtherSecret = errors.New("the cluster's other nodes have another secret")
)

// lease is a node's own sign of life. Once the store has dropped it, others may take
// the node's rooms.
type lease struct {
	// trouble is nil while the lease is held and the store answers.
	trouble error
	// held is zero once the lease is known to be gone.
	held           Revision
	until, renewAt time.Duration
	renewing       bool
	// era counts the leases. What the node knew of its claims in one says nothing in the next.
	era uint32
	// settledAt is when every node that lives has had the time to come back from an
	// outage that this one saw. Until then a missing entry means nothing.
	settledAt  time.Duration
	secretMark []byte
	// yieldsUntil keeps a node that has met another secret from being the first back
	// after an outage, and so shutting out all the rest.
	yieldsUntil time.Duration
}

type leaseValue struct {
	// Gone spares the others the wait for its end.
	Gone bool `cbor:"1,keyasint,omitempty"`
}

func leaseKey(node room.NodeID) string { return "node." + string(node) }

func (n *Node) tendLease() {
	if n.renewing || n.now < n.renewAt {
		return
	}
	if n.renewing = true; n.held != 0 {
		n.renew(n.held)
		return
	}
	n.read(Leases, secretKey, n.compareSecret)
}

// compareSecret goes on to take a lease if the cluster has this node's secret, or none.
func (n *Node) compareSecret(e Entry, err error) {
	if err == nil && e.Revision != 0 && !bytes.Equal(e.Value, n.secretMark) {
		err = errOtherSecret
	}
	switch {
	case err != nil || n.stopped:
		if n.yieldsUntil != 0 || errors.Is(err, errOtherSecret) {
			n.yieldsUntil = n.now + leaseLife
		}
	case e.Revision != 0:
		n.yieldsUntil = 0
		n.renew(AnyRevision)
		return
	case n.now < n.yieldsUntil:
		err = errOtherSecret
	default:
		n.write(Leases, secretKey, n.secretMark, 0, func(e Entry, err error) {
			if errors.Is(err, ErrConflict) {
				n.renewing = false
				return
			}
			n.compareSecret(Entry{n.secretMark, e.Revision}, err)
		})
		return
	}
	n.renewing, n.renewAt = false, n.now+2*roundEvery
	n.setTrouble(err)
}

// renew by compare-and-set proves that the lease was there all along.
func (n *Node) renew(at Revision) {
	asked := n.now
	n.write(Leases, leaseKey(n.config.ID), encode(leaseValue{}), at, func(e Entry, err error) {
		n.renewing = false
		switch {
		case n.stopped:
		case errors.Is(err, ErrConflict):
			n.held = 0
			n.setTrouble(errLapsed)
			n.tendLease()
		case err != nil:
			n.setTrouble(err)
		default:
			n.held, n.until, n.renewAt = e.Revision, asked+leaseLife, asked+renewEvery
			n.write(Leases, secretKey, n.secretMark, AnyRevision, func(Entry, error) {})
			if n.trouble != nil && !errors.Is(n.trouble, errStarting) {
				n.settledAt = n.now + leaseLife
			}
			if at == AnyRevision {
				n.beginEra()
			}
			if n.now < n.until {
				n.setTrouble(nil)
			}
		}
	})
}

func (n *Node) beginEra() {
	if n.era++; n.era > 1 {
		n.stats.Lapses++
	}
	n.refreshClaims()
}

func (n *Node) setTrouble(err error) {
	changed := (err == nil) != (n.trouble == nil)
	if n.stopped {
		return
	}
	if n.trouble = err; changed {
		n.hub.SetCutOff(n.now, err != nil, hubSide{n})
	}
}

func (n *Node) resign() {
	if n.era > 0 {
		n.write(Leases, leaseKey(n.config.ID), encode(leaseValue{Gone: true}), AnyRevision, func(Entry, error) {})
	}
}
