package server

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	// queueBytes holds several times what a full room sends a host as it links.
	queueBytes = 256 << 10
	// itemCost is added to each frame's size, which bounds their number too.
	itemCost = 256
	// backlog is the length from which a queue counts as backed up.
	backlog = 32
	// freshInputs is how many of one sender's input packets wait for a reader. Each
	// repeats what the ones before it held.
	freshInputs = 8
)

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
func (it item) sheddable() bool { return frames.KindOf(it.frame).Sheddable() }

func (it item) isPacket() bool { return frames.KindOf(it.frame) == frames.Packet }
func (it item) isInput() bool  { return frames.IsInput(it.frame) }

func (q *queue) push(it item) {
	if kind := frames.Supersedes(it.frame); kind != nil && len(q.items) >= backlog {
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
	if q.items[i].isPacket() {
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

// dropStale makes way for a sender's newest input.
func (q *queue) dropStale(newest item) {
	oldest, waiting := 0, 0
	for i, it := range slices.Backward(q.items) {
		if it.sender == newest.sender && it.isInput() {
			oldest, waiting = i, waiting+1
		}
	}
	if waiting >= freshInputs {
		q.drop(oldest)
	}
}

// place returns where an item joins the queue. Input goes ahead of other senders' packets,
// so that one's bulk does not hold up another's steps. Each packet lets only a few
// times its own cost pass, so that input cannot starve it either.
func (q *queue) place(it item) int {
	i := len(q.items)
	for ; i > 0 && it.isInput(); i-- {
		ahead := &q.items[i-1]
		if !ahead.isPacket() || ahead.sender == it.sender || ahead.passed+it.cost() > 4*ahead.cost() {
			break
		}
		ahead.passed += it.cost()
	}
	return i
}
