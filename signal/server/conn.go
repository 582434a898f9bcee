package server

import (
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// closeTimeout is how long a client has to take its last frames and hang up.
const closeTimeout = 2 * time.Second

var pingFrame = signal.Encode(signal.Ping{})

// conn is one client. It has one goroutine that reads, and one that writes only
// while output has to wait. Neither uses a context: one that expired would close
// the socket before the client had heard why. Its times are the server's now.
type conn struct {
	entry

	server  *Server
	id      room.ConnID
	names   []byte // the frame that follows its Welcome, or nil
	ws      *websocket.Conn
	socket  socket
	budget  budget
	packets *rate.Limiter    // the reader's, and nil until it has read one
	message io.LimitedReader // the reader's, kept here to spare an allocation
	check   *signInCheck     // the reader's, and nil until it has read a SignIn
	closing chan struct{}    // closed, under mu, once nothing more may be queued
	closed  chan struct{}    // closed by the last writer, after the socket

	// The server's mu guards these.
	wantsNames bool
	charged    bool // its Join has cost a guess, and has yet to be answered
	// unsigned is why its last SignIn was refused, or nil.
	unsigned *signal.Error

	// account is written under both locks, and read under either.
	account Account

	mu       sync.Mutex
	queue    queue
	writing  bool // a writer exists
	answered bool // the rooms have replied to its first message
	probed   bool // a ping has gone with a Probe, and has had no answer
	heard    time.Duration
	wrote    time.Duration // when the writer began its present batch
	renewAt  time.Duration // when it is due TURN credentials, or zero if it is no member
	timer    *time.Timer
}

func newConn(s *Server, e entry) *conn {
	c := &conn{entry: e, server: s, closing: make(chan struct{}), closed: make(chan struct{})}
	c.budget.setRate(s.options.Limits.BytesPerSecond)
	c.socket.overrun = func() { c.pay(&c.budget, int(c.socket.taken.Swap(0))) }
	return c
}

func (c *conn) awaitHello() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(c.server.options.HelloTimeout, c.keepAlive)
}

func (c *conn) isClosing() bool {
	select {
	case <-c.closing:
		return true
	default:
		return false
	}
}

func (c *conn) isAnswered() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answered
}

// hear notes a sign of life, and reports whether the client still has a say.
func (c *conn) hear(now time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = now
	return !c.isClosing()
}

// send queues a frame from the rooms. It returns whether the caller owes a flush,
// and what the queue shed.
func (c *conn) send(it item) (claimed bool, dropped shedding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosing() {
		return false, shedding{}
	}
	if !c.answered {
		c.answered = true
		c.timer.Reset(c.server.options.PingInterval)
	}
	c.queue.push(it)
	if frames.KindOf(it.frame) == frames.Welcome {
		c.lendTURN() // before the roster, on which a guest starts to link
		if c.wantsNames && c.names != nil {
			c.queue.push(item{frame: c.names})
		}
		if m := c.server.membership; m != nil {
			c.queue.push(item{frame: m.nodeFrame})
		}
	}
	dropped, c.queue.dropped = c.queue.dropped, shedding{}
	return c.claim(), dropped
}

// keepAlive runs on the connection's timer.
func (c *conn) keepAlive() {
	switch claimed, overdue := c.ping(); {
	case overdue != "":
		c.server.expel(c, overdue)
	case claimed:
		c.flush()
	}
}

// ping queues a ping, unless the client is overdue.
func (c *conn) ping() (claimed bool, overdue Guard) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, limit := c.server.now(), c.server.options.SilenceTimeout
	switch {
	case c.isClosing():
		return false, ""
	case !c.answered:
		return false, GuardHello
	case c.writing && now-c.wrote >= limit:
		return false, GuardUnread
	case now-c.heard >= limit:
		return false, GuardSilent
	case c.turnIsDue():
		c.lendTURN()
	}
	c.queue.push(item{frame: pingFrame})
	c.timer.Reset(c.server.options.PingInterval)
	return c.claim(), ""
}

// close ends the connection after what is queued.
func (c *conn) close() { c.closeAfter(nil, closeTimeout) }

func (c *conn) closeAfter(last []byte, timeout time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosing() {
		return
	}
	if last != nil {
		c.queue.push(item{frame: last})
	}
	close(c.closing)
	c.timer.Stop()
	_ = c.socket.SetDeadline(time.Now().Add(timeout)) // fails only if closed already
	if c.claim() {
		go c.write(nil, nil)
	}
}
