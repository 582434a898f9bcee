package server

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/coder/websocket"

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
		var kind byte
		if err == nil {
			kind, err = c.readFrame(message)
		}
		if err != nil {
			c.finish(err)
			return
		}
		if kind != relayKind && kind != pongKind && kind != packetKind {
			go c.serve()
			return
		}
	}
	c.finish(nil)
}

func (c *conn) readFrame(message io.Reader) (kind byte, err error) {
	frame := newBuffer()
	// One byte too many is enough to refuse it.
	c.message = io.LimitedReader{R: message, N: signal.MaxFrame + 1}
	_, err = frame.ReadFrom(&c.message)
	cost := messageCost + int(c.socket.taken.Swap(0))
	if err == nil && frame.Len() > 0 {
		kind = frame.Bytes()[0]
	}
	switch {
	case err != nil:
	case kind != packetKind:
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
	<-c.closed
	// Not the error's text, which may quote the client.
	c.server.options.Logger.Debug("disconnected", "conn", c.id, "broken", cause != nil && websocket.CloseStatus(cause) < 0)
	c.server.release(c)
}
