package cluster

import (
	"bytes"
	"errors"
	"time"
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
	node *Node
	// trouble is nil while the lease is held and the store answers.
	trouble error
	// held is zero once the lease is known to be gone.
	held           Revision
	until, renewAt time.Duration
	renewing       bool
	// era counts the leases. What the node knew of its claims in one says nothing in the next.
	era uint32
	// settledAt is when every node that lives has had the time to come back from an
	// outage that this one saw.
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

func leaseKey(node NodeID) string { return "node." + string(node) }

// settled reports whether an entry that the store lacks is really missing, and not lost in an outage.
func (l *lease) settled() bool { return l.trouble == nil && l.node.now >= l.settledAt }

// current reports whether the lease of that era is still held.
func (l *lease) current(era uint32) bool { return l.trouble == nil && era == l.era }

func (l *lease) tend() {
	if l.renewing || l.node.now < l.renewAt {
		return
	}
	l.renewing = true
	if l.held != 0 {
		l.renew(l.held)
	} else {
		l.node.store.read(Leases, secretKey, l.compareSecret)
	}
}

// compareSecret goes on to take a lease if the cluster has this node's secret, or none.
func (l *lease) compareSecret(e Entry, err error) {
	n := l.node
	if err == nil && e.Revision != 0 && !bytes.Equal(e.Value, l.secretMark) {
		err = errOtherSecret
	}
	switch {
	case err != nil || n.stopped:
		if l.yieldsUntil != 0 || errors.Is(err, errOtherSecret) {
			l.yieldsUntil = n.now + leaseLife
		}
		l.backOff(err)
	case e.Revision != 0:
		l.yieldsUntil = 0
		l.renew(AnyRevision)
	case n.now < l.yieldsUntil:
		l.backOff(errOtherSecret)
	default:
		n.store.write(Leases, secretKey, l.secretMark, 0, func(e Entry, err error) {
			if errors.Is(err, ErrConflict) {
				l.renewing = false
			} else {
				l.compareSecret(Entry{l.secretMark, e.Revision}, err)
			}
		})
	}
}

func (l *lease) backOff(why error) {
	l.renewing, l.renewAt = false, l.node.now+2*roundEvery
	l.setTrouble(why)
}

// renew by compare-and-set proves that the lease was there all along.
func (l *lease) renew(at Revision) {
	n, asked := l.node, l.node.now
	n.store.write(Leases, leaseKey(n.config.ID), encode(leaseValue{}), at, func(e Entry, err error) {
		l.renewing = false
		switch {
		case n.stopped:
		case errors.Is(err, ErrConflict):
			l.held = 0
			l.setTrouble(errLapsed)
			l.tend()
		case err != nil:
			l.setTrouble(err)
		default:
			l.held = e.Revision
			l.until, l.renewAt = asked+leaseLife, asked+renewEvery
			n.store.write(Leases, secretKey, l.secretMark, AnyRevision, nil)
			if l.trouble != nil && !errors.Is(l.trouble, errStarting) {
				l.settledAt = n.now + leaseLife
			}
			if at == AnyRevision {
				n.stats.Lapses = uint64(l.era) // every lease but the first follows a lapse
				l.era++
				n.claims.refresh()
			}
			if n.now < l.until {
				l.setTrouble(nil)
			}
		}
	})
}

func (l *lease) setTrouble(err error) {
	n := l.node
	if n.stopped {
		return
	}
	wasCutOff := n.cutOff()
	l.trouble = err
	if n.cutOff() != wasCutOff {
		n.hub.SetCutOff(n.now, n.cutOff(), &n.tunnels)
	}
}

func (l *lease) resign() {
	if l.era > 0 {
		l.node.store.write(Leases, leaseKey(l.node.config.ID), encode(leaseValue{Gone: true}), AnyRevision, nil)
	}
}
