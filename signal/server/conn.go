package server

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/internal/room"
	"github.com/coopkit/coopkit/signal"
)

// closeTimeout is how long a client has to take its last frames and hang up.
const closeTimeout = 2 * time.Second

var pingFrame = signal.Encode(signal.Ping{})

// conn is one client. It has one goroutine that reads, and one that writes only
// while there is output. Neither uses a context: one that expired would close
// the socket before the client had heard why.
type conn struct {
	server  *Server
	id      room.ConnID
	ws      *websocket.Conn
	socket  net.Conn
	closing chan struct{} // closed, under mu, once nothing more may be queued
	closed  chan struct{} // closed by the last writer, after the socket

	mu       sync.Mutex
	queue    queue
	writing  bool // a writer exists
	answered bool // the rooms have replied to its first message
	heard    time.Time
	wrote    time.Time // when the writer began its present frame
	timer    *time.Timer
}

func newConn(s *Server, id room.ConnID, ws *websocket.Conn, socket net.Conn) *conn {
	c := &conn{server: s, id: id, ws: ws, socket: socket, closing: make(chan struct{}), closed: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(s.options.HelloTimeout, c.keepAlive)
	return c
}

func (c *conn) isClosing() bool {
	select {
	case <-c.closing:
		return true
	default:
		return false
	}
}

// hear notes a sign of life, and reports whether the client still has a say.
func (c *conn) hear() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = time.Now()
	return !c.isClosing()
}

// send queues a frame from the rooms.
func (c *conn) send(it item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosing() {
		return
	}
	if !c.answered {
		c.answered = true
		c.timer.Reset(c.server.options.PingInterval)
	}
	c.queue.push(it)
	c.wake()
}

// keepAlive runs on the connection's timer.
func (c *conn) keepAlive() {
	if !c.ping() {
		c.server.options.Logger.Debug("dropping a silent client", "conn", c.id)
		c.refuse(signal.TooSlow)
		c.server.unseat(c)
	}
}

// ping queues a ping, unless the client is overdue: then it returns false.
func (c *conn) ping() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosing() {
		return true
	}
	limit := c.server.options.SilenceTimeout
	if !c.answered || time.Since(c.heard) >= limit || c.writing && time.Since(c.wrote) >= limit {
		return false
	}
	c.queue.push(item{frame: pingFrame})
	c.wake()
	c.timer.Reset(c.server.options.PingInterval)
	return true
}

// refuse closes the connection with a cause of the server's own.
func (c *conn) refuse(cause signal.Cause) {
	c.closeAfter(signal.Encode(signal.Error{Cause: cause}))
}

// close ends the connection after what is queued.
func (c *conn) close() { c.closeAfter(nil) }

func (c *conn) closeAfter(last []byte) {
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
	_ = c.socket.SetDeadline(time.Now().Add(closeTimeout)) // fails only if closed already
	c.wake()
}

// cut makes a closing connection's reads and writes fail now.
func (c *conn) cut() { _ = c.socket.SetDeadline(time.Now()) }

// wake starts a writer if there is none. The caller holds mu.
func (c *conn) wake() {
	if !c.writing {
		c.writing, c.wrote = true, time.Now()
		go c.write()
	}
}

func (c *conn) write() {
	for {
		frame, finish := c.next()
		if finish {
			break
		}
		if frame == nil {
			return
		}
		if c.ws.Write(context.Background(), websocket.MessageBinary, frame) != nil {
			c.close()
			c.cut()
			break
		}
	}
	// The handshake matters: closing a socket with unread input resets it, and
	// the client could lose the last frame.
	_ = c.ws.Close(websocket.StatusNormalClosure, "")
	close(c.closed)
}

// next gives the writer a frame, or tells it to close the socket, or neither:
// then the writer must end.
func (c *conn) next() (frame []byte, finish bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	frame = c.queue.pop()
	finish = frame == nil && c.isClosing()
	c.writing, c.wrote = frame != nil || finish, time.Now()
	return frame, finish
}
