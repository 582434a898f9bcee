package coop

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/internal/messaging"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// heldLapse is how long Held outlives the last Update. An engine stops in a
// hidden tab while the kit goes on, and its hero should stop too.
const heldLapse = 250 * time.Millisecond

// maxOrders bounds the calls that wait while one tick runs.
const maxOrders = 4096

// seatID numbers a client's seats, and the idle times between them.
type seatID uint64

// mailbox is where the app and the tick meet. Its lock is held only briefly,
// so that no call of the app waits for a tick.
type mailbox struct {
	sync.Mutex

	// waiting says, with no lock, that there is something to take.
	waiting atomic.Bool

	// From the app.
	wanted seatID
	// change is nil unless the present seat must make way.
	change *seatChange
	orders []func(*seat)
	// saves are of the present seat, even if it must make way.
	saves     []SaveStore
	held      [rules.MaxLocalPlayers][]byte
	updatedAt time.Duration
	updated   bool
	// commands and messages are those among the orders.
	commands    lockstep.Backlog
	messages    int
	messageRate messaging.Bucket
	attached    bool

	// From the tick.
	phase  Phase
	events eventQueue
	// backlog has the commands that wait, in the session or among the orders.
	backlog lockstep.Backlog
	// unrelayed counts the seat's messages that wait for a host.
	unrelayed int
	// arrived, if anyone listens, is closed by the next event.
	arrived chan struct{}

	// closing counts the seats that are not yet released, and closed is closed
	// whenever there are none.
	closing int
	closed  chan struct{}
}

// seatChange is the app's wish for another seat, or with nil for none.
type seatChange struct {
	next *seat
	// keep says that the present seat is to stay this player's.
	keep bool
}

// replace asks for another seat, or for none. All that was meant for the old
// one, or came from it, is forgotten, but for its saves and the loss of its replay.
func (m *mailbox) replace(next *seat, keep bool) (closed <-chan struct{}) {
	m.Lock()
	defer m.Unlock()
	m.wanted++
	m.waiting.Store(true)
	m.orders = nil
	m.commands, m.backlog = lockstep.Backlog{}, lockstep.Backlog{}
	m.messages, m.unrelayed = 0, 0
	m.phase, m.events = PhaseIdle, m.events.forNextSeat()
	if next != nil {
		next.id, m.phase = m.wanted, PhaseOpening
	}
	if m.change == nil {
		m.change = &seatChange{keep: keep}
		m.beginClosingLocked()
	}
	m.change.next = next
	return m.closed
}

func (m *mailbox) beginClosingLocked() {
	m.closing++
	if m.closing == 1 {
		m.closed = make(chan struct{})
	}
}

func (m *mailbox) beginClosing() {
	m.Lock()
	defer m.Unlock()
	m.beginClosingLocked()
}

func (m *mailbox) endClosing() {
	m.Lock()
	defer m.Unlock()
	m.closing--
	if m.closing == 0 {
		close(m.closed)
	}
}

func (m *mailbox) allClosed() bool {
	m.Lock()
	defer m.Unlock()
	return m.closing == 0
}

func (m *mailbox) post(order func(*seat)) {
	m.Lock()
	defer m.Unlock()
	m.postLocked(order)
}

func (m *mailbox) postIn(phase Phase, order func(*seat)) {
	m.Lock()
	defer m.Unlock()
	if m.phase == phase {
		m.postLocked(order)
	}
}

func (m *mailbox) postLocked(order func(*seat)) {
	if m.phase != PhaseIdle && len(m.orders) < maxOrders {
		m.orders = append(m.orders, order)
		m.waiting.Store(true)
	}
}

// postSave reports whether there was room.
func (m *mailbox) postSave(to SaveStore) bool {
	m.Lock()
	defer m.Unlock()
	if len(m.saves) >= maxWaitingSaves {
		return false
	}
	m.saves = append(m.saves, to)
	m.waiting.Store(true)
	return true
}

func (m *mailbox) idle() bool {
	m.Lock()
	defer m.Unlock()
	return m.phase == PhaseIdle
}

func (m *mailbox) hasMail() bool { return m.waiting.Load() }

func (m *mailbox) take() (saves []SaveStore, change *seatChange, orders []func(*seat)) {
	m.Lock()
	defer m.Unlock()
	saves, m.saves = m.saves, nil
	change, m.change = m.change, nil
	orders, m.orders = m.orders, nil
	m.commands = lockstep.Backlog{}
	m.messages, m.unrelayed = 0, m.unrelayed+m.messages
	m.waiting.Store(false)
	return saves, change, orders
}

func (m *mailbox) lapsed(now time.Duration) bool { return m.updated && now-m.updatedAt > heldLapse }

func (m *mailbox) appendHeld(dst []byte, player rules.LocalIndex, now time.Duration) []byte {
	m.Lock()
	defer m.Unlock()
	if m.lapsed(now) {
		return dst
	}
	return append(dst, m.held[player]...)
}

func (m *mailbox) publish(from seatID, phase Phase, backlog lockstep.Backlog, unrelayed int) {
	m.Lock()
	defer m.Unlock()
	if from == m.wanted {
		m.phase, m.unrelayed = phase, unrelayed
		m.backlog = lockstep.Backlog{Count: backlog.Count + m.commands.Count, Size: backlog.Size + m.commands.Size}
	}
}

// emit queues an event together with the phase that it belongs to, and reports
// whether there was room.
func (m *mailbox) emit(from seatID, phase Phase, e Event, now time.Duration) bool {
	m.Lock()
	defer m.Unlock()
	if from != m.wanted {
		return true
	}
	m.phase = phase
	m.wakeListeners()
	return m.events.push(e, m.lapsed(now))
}

// announce queues an event that belongs to no seat, unless the queue is full.
func (m *mailbox) announce(e Event) {
	m.Lock()
	defer m.Unlock()
	m.wakeListeners()
	m.events.push(e, false)
}

func (m *mailbox) wakeListeners() {
	if m.arrived != nil {
		close(m.arrived)
		m.arrived = nil
	}
}

func (m *mailbox) pop() Event {
	m.Lock()
	defer m.Unlock()
	return m.events.pop()
}

// popOrWait returns the next event, or else a channel to wait on for one.
func (m *mailbox) popOrWait() (Event, <-chan struct{}) {
	m.Lock()
	defer m.Unlock()
	if e := m.events.pop(); e != nil {
		return e, nil
	}
	if m.arrived == nil {
		m.arrived = make(chan struct{})
	}
	return nil, m.arrived
}
