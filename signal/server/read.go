package server

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

// buffers are held only while a frame is read or written, not while a client is idle.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func newBuffer() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer)
	b.Reset()
	return b
}

// serve is the life of a connection. Most kinds of message double its stack, and
// an idle client would keep that, so after one it moves to a fresh goroutine.
func (c *conn) serve() {
	for !c.isClosing() {
		_, message, err := c.ws.Reader(context.Background())
		var kind frames.Kind
		if err == nil {
			kind, err = c.readFrame(message)
		}
		if err != nil {
			c.finish(err)
			return
		}
		if !kind.Routine() {
			go c.serve()
			return
		}
	}
	c.finish(nil)
}

func (c *conn) readFrame(message io.Reader) (kind frames.Kind, err error) {
	frame := newBuffer()
	// One byte too many is enough to refuse it.
	c.message = io.LimitedReader{R: message, N: signal.MaxFrame + 1}
	_, err = frame.ReadFrom(&c.message)
	cost := messageCost + int(c.socket.taken.Swap(0))
	kind = frames.KindOf(frame.Bytes())
	switch {
	case err != nil:
	case frames.IsSignIn(frame.Bytes()):
		if c.server.options.SignIn != nil {
			cost += c.beginSignIn(frame.Bytes())
		}
	case kind != frames.Packet:
		c.awaitSignIn(frame.Bytes())
		cost += c.server.receive(c, frame.Bytes())
	case c.carry(frame.Bytes(), cost-messageCost):
		cost = 0 // one that is dropped counts toward a flood
	}
	buffers.Put(frame)
	c.pay(&c.budget, cost)
	return kind, err
}

func (c *conn) finish(cause error) {
	c.close()
	c.server.unseat(c)
	c.check.end()
	<-c.closed
	// Not the error's text, which may quote the client.
	c.server.options.Logger.Debug("disconnected", "conn", c.id, "broken", cause != nil && websocket.CloseStatus(cause) < 0)
	c.server.release(c)
}

// receive gives a frame to the rooms, and returns how many bytes that queued.
func (s *Server) receive(c *conn, frame []byte) (queued int) {
	kind, limit := frames.KindOf(frame), s.options.Limits.MessageBytes
	switch kind {
	case frames.Join:
		limit = min(limit+signal.MaxRecord, signal.MaxFrame) // the record's size is the server's doing
	case frames.Packet:
		limit = signal.MaxFrame // a link's messages have a size of their own
	}
	oversized := len(frame) > limit
	if oversized && len(frame) <= signal.MaxFrame {
		s.expel(c, GuardMessageSize)
		return 0
	}
	out := s.begin(c.id)
	defer out.end()
	if now := s.now(); c.hear(now) {
		if oversized {
			_ = s.trip(GuardMessageSize, c.address) // the rooms refuse it, for its version first
		}
		if s.rooms.Forwards(c.id) && !kind.Routine() {
			out.queued += s.options.Limits.BytesPerSecond / forwardedPerSecond
		}
		s.rooms.Receive(now, c.id, frame, out)
	}
	return out.queued
}

// unseat tells the rooms of a connection that is closing, without waiting for
// its socket.
func (s *Server) unseat(c *conn) {
	out := s.begin(c.id)
	defer out.end()
	s.rooms.Disconnect(s.now(), c.id, out)
}
