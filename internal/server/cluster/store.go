package cluster

import (
	"errors"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	// maxInFlight is the most requests under way, but for those of leases, and maxQueued
	// the most that wait.
	maxInFlight, maxQueued = 256, 1 << 15
	// maxUpkeep is the number under way from which upkeep waits for players' requests.
	maxUpkeep = 32
)

var errBusy = errors.New("too many requests wait for the store")

// store queues a node's requests of the store.
type store struct {
	stats         *Stats
	ready, queued []*Request
	inFlight      int
}

// read and write call then with the answer. A write that needs none may give nil.
func (s *store) read(b Bucket, key string, then func(Entry, error)) { s.write(b, key, nil, 0, then) }

func (s *store) write(b Bucket, key string, value []byte, at Revision, then func(Entry, error)) {
	r := &Request{Bucket: b, Key: key, Entry: Entry{value, at}, then: then}
	switch {
	case b == Leases || s.inFlight < maxInFlight:
		s.start(r)
	case len(s.queued) < maxQueued:
		s.queued = append(s.queued, r)
	default:
		s.finish(r, Entry{}, errBusy)
	}
}

func (s *store) start(r *Request) {
	s.inFlight++
	s.stats.Requests++
	s.ready = append(s.ready, r)
}

func (s *store) finish(r *Request, e Entry, err error) {
	if failed(err) {
		s.stats.RequestFailures++
	}
	if r.then != nil {
		r.then(e, err)
	}
}

// failed reports whether a request got no answer. A conflict is one.
func failed(err error) bool { return err != nil && !errors.Is(err, ErrConflict) }

// Requests hands over what is to be asked of the store. Each is owed one [Node.Answer].
func (n *Node) Requests() []*Request {
	ready := n.store.ready
	n.store.ready = nil
	return ready
}

// Answer takes what came of a request.
func (n *Node) Answer(now time.Duration, r *Request, e Entry, err error, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	s := &n.store
	s.inFlight--
	if len(s.queued) > 0 && s.inFlight < maxInFlight {
		s.start(shift(&s.queued))
	}
	s.finish(r, e, err)
}

// Idle reports whether no request is under way.
func (n *Node) Idle() bool { return n.store.inFlight == 0 }

// shift takes the first element off a queue, and leaves no reference to it behind.
func shift[E any](queue *[]E) E {
	first := (*queue)[0]
	clear((*queue)[:1])
	*queue = (*queue)[1:]
	return first
}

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
