package server

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/internal/room"
	"github.com/coopkit/coopkit/signal"
)

const (
	// queueBytes holds several times what a full room sends a host as it links.
	queueBytes = 256 << 10
	// itemCost is added to each frame's size, which bounds their number too.
	itemCost = 256
	// backlog is the length from which a queue counts as backed up.
	backlog = 32
)

// The kinds below 24 are a frame's first byte. No later kind starts with one of them.
var (
	relayKind   = signal.Encode(signal.Relay{})[0]
	rosterKind  = signal.Encode(signal.Roster{})[0]
	probeKind   = signal.Encode(signal.Probe{})[0]
	pingKind    = pingFrame[0]
	pongKind    = signal.Encode(signal.Pong{})[0]
	joinKind    = signal.Encode(signal.Join{})[0]
	welcomeKind = signal.Encode(signal.Welcome{})[0]
	errorKind   = signal.Encode(signal.Error{})[0]
)

// superseded are the kinds, as they open a frame, of which a reader needs only the latest.
var superseded = [][]byte{{rosterKind}, {pingKind}, {probeKind}, signal.Encode(signal.Progress{})[:2], signal.Encode(signal.Found{})[:2]}

type item struct {
	frame  []byte
	sender room.ConnID // whose message caused it
	passed int         // the cost of the packets that have gone ahead of it
}

func (it item) cost() int { return len(it.frame) + itemCost }

// queue is the bounded output of one connection. It never overflows in a way
// that costs its reader the seat, since other members decide what goes in.
// Instead a roster replaces the one before it, stale input is dropped, and so are relays
// from whoever has queued the most. Welcome and Error, one of each, always fit.
type queue struct {
	items   []item
	cost    int
	dropped shedding // not yet counted by the server
}

type shedding struct{ relays, packets uint64 }

// sheddable says that the frame is another member's to repeat.
func (it item) sheddable() bool { return it.frame[0] == relayKind || it.frame[0] == packetKind }

func (q *queue) push(it item) {
	for _, kind := range superseded {
		if len(q.items) < backlog || !bytes.HasPrefix(it.frame, kind) {
			continue
		}
		// In the old one's place, so that a newcomer is known before its relays.
		if i := q.last(func(old item) bool { return bytes.HasPrefix(old.frame, kind) }); i >= 0 {
			q.cost += it.cost() - q.items[i].cost()
			q.items[i] = it
			q.shed()
			return
		}
	}
	if len(q.items) >= freshInputs && it.isInput() {
		q.dropStale(it)
	}
	q.items = slices.Insert(q.items, q.place(it), it)
	q.cost += it.cost()
	q.shed()
}

// shed drops from the heaviest senders until the rest fits: the oldest input, and then
// the newest of the rest.
func (q *queue) shed() {
	for q.cost > queueBytes {
		heaviest := q.heaviestSender()
		i := slices.IndexFunc(q.items, func(it item) bool { return it.isInput() && it.sender == heaviest })
		if i < 0 {
			i = q.last(func(it item) bool { return it.sheddable() && it.sender == heaviest })
		}
		if i < 0 {
			return
		}
		q.drop(i)
	}
}

func (q *queue) drop(i int) {
	if q.items[i].frame[0] == packetKind {
		q.dropped.packets++
	} else {
		q.dropped.relays++
	}
	q.cost -= q.items[i].cost()
	q.items = slices.Delete(q.items, i, i+1)
}

func (q *queue) heaviestSender() (heaviest room.ConnID) {
	costs := map[room.ConnID]int{}
	for _, it := range q.items {
		if it.sheddable() {
			costs[it.sender] += it.cost()
			if costs[it.sender] > costs[heaviest] {
				heaviest = it.sender
			}
		}
	}
	return heaviest
}

func (q *queue) last(match func(item) bool) int {
	for i, it := range slices.Backward(q.items) {
		if match(it) {
			return i
		}
	}
	return -1
}

// pop returns the oldest frame, or nil.
func (q *queue) pop() []byte {
	if len(q.items) == 0 {
		q.items = nil // an idle connection keeps no array
		return nil
	}
	it := q.items[0]
	q.items[0] = item{}
	q.items = q.items[1:]
	q.cost -= it.cost()
	return it.frame
}
