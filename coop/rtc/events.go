package rtc

import (
	"sync"

	"github.com/coopkit/coopkit/coop"
)

const (
	// messageCost is added to each message's size, which bounds their number too.
	messageCost = 64
	// maxReliableQueued is above what the other end may have in flight.
	maxReliableQueued   = 2 * maxReliableBuffered
	maxUnreliableQueued = 256 << 10
)

// events is a link's bounded queue for Poll. It puts what pion reports from
// many goroutines into the order that [coop.Link] promises.
type events struct {
	mu       sync.Mutex
	ready    []event
	early    []event // messages that overtook the news that the link is open
	cost     [2]int  // of the messages in both, by channel
	isOpen   bool
	isClosed bool
}

type event struct {
	coop.LinkEvent

	channel coop.Channel
}

// signal needs no bound of its own: a handshake makes only so many.
func (q *events) signal(data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.push(coop.LinkEvent{Kind: coop.LinkSignal, Data: data})
}

func (q *events) open() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.isOpen || q.isClosed {
		return
	}
	q.push(coop.LinkEvent{Kind: coop.LinkOpened})
	q.ready, q.early = append(q.ready, q.early...), nil
	q.isOpen = true
}

// message queues data. An error means that the link must end, and has closed
// the queue, so that no later reliable message follows the gap.
func (q *events) message(ch coop.Channel, data []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	cost := q.cost[ch] + len(data) + messageCost
	switch {
	case q.isClosed, ch == coop.Unreliable && cost > maxUnreliableQueued:
		return nil
	case len(data) > coop.MaxMessage:
		return q.finish(errTooLarge)
	case cost > maxReliableQueued:
		return q.finish(errBacklog)
	}
	q.cost[ch] = cost
	e := event{coop.LinkEvent{Kind: coop.LinkMessage, Data: data}, ch}
	if q.isOpen {
		q.ready = append(q.ready, e)
	} else {
		q.early = append(q.early, e)
	}
	return nil
}

func (q *events) close(cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	_ = q.finish(cause)
}

// finish queues the last event and returns its cause. The caller holds mu.
func (q *events) finish(cause error) error {
	q.push(coop.LinkEvent{Kind: coop.LinkClosed, Err: cause})
	q.isClosed, q.early = true, nil
	return cause
}

func (q *events) push(e coop.LinkEvent) {
	if !q.isClosed {
		q.ready = append(q.ready, event{LinkEvent: e})
	}
}

func (q *events) pop() (coop.LinkEvent, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.ready) == 0 {
		return coop.LinkEvent{}, false
	}
	e := q.ready[0]
	q.ready[0] = event{}
	q.ready = q.ready[1:]
	if e.Kind == coop.LinkMessage {
		q.cost[e.channel] -= len(e.Data) + messageCost
	}
	return e.LinkEvent, true
}
