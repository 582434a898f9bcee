package cluster

import (
	"errors"
	"time"

	"github.com/fxamacker/cbor/v2"
)

const (
	// maxAsked is the most requests under way, but for those of leases, and maxQueued
	// the most that wait.
	maxAsked, maxQueued = 256, 1 << 15
	// maxChores is the number under way from which upkeep waits for players' requests.
	maxChores = 32
)

var errBusy = errors.New("too many requests wait for the store")

// store is a node's requests.
type store struct {
	ready, queued []*Request
	asked         int
}

func (n *Node) read(b Bucket, key string, then func(Entry, error)) {
	n.request(&Request{Bucket: b, Key: key, then: then})
}

func (n *Node) write(b Bucket, key string, value []byte, at Revision, then func(Entry, error)) {
	n.request(&Request{Bucket: b, Key: key, Entry: Entry{value, at}, then: then})
}

func (n *Node) request(r *Request) {
	switch {
	case r.Bucket == Leases || n.asked < maxAsked:
		n.ask(r)
	case len(n.queued) < maxQueued:
		n.queued = append(n.queued, r)
	default:
		n.stats.RequestFailures++
		r.then(Entry{}, errBusy)
	}
}

func (n *Node) ask(r *Request) {
	n.asked++
	n.stats.Requests++
	n.ready = append(n.ready, r)
}

// Requests hands over what is to be asked of the store. Each is owed one [Node.Answer].
func (n *Node) Requests() []*Request {
	ready := n.ready
	n.ready = nil
	return ready
}

// Answer takes what came of a request.
func (n *Node) Answer(now time.Duration, r *Request, e Entry, err error, out Outbox) {
	n.begin(now, out)
	defer n.end()
	if n.asked--; len(n.queued) > 0 && n.asked < maxAsked {
		n.ask(n.queued[0])
		n.queued[0], n.queued = nil, n.queued[1:]
	}
	if err != nil && !errors.Is(err, ErrConflict) {
		n.stats.RequestFailures++
	}
	r.then(e, err)
}

// Idle reports whether no request is under way.
func (n *Node) Idle() bool { return n.asked == 0 }

func encode[V holding | leaseValue | *Mail](v V) []byte {
	data, err := cbor.Marshal(v)
	if err != nil {
		panic(err) // each is plain data
	}
	return data
}

// decode returns the zero value for a key with no entry.
func decode[V holding | leaseValue](e Entry, err error) (v V, _ error) {
	if err == nil && e.Revision != 0 {
		err = cbor.Unmarshal(e.Value, &v)
	}
	return v, err
}
