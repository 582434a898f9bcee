package server

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/signal"
)

// A client pays in bytes for each message: its size, the size of everything it
// makes the server send, and messageCost. One that overspends is read more
// slowly, never dropped, since a guest can make an honest host answer it. The
// burst covers a host that links to a full room all at once.
const (
	messageCost    = 256
	bytesPerSecond = 256 << 10
	burstBytes     = 1 << 20
)

// buffers are held only while a frame is read, not while a client is idle.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// serve is the life of a connection.
func (c *conn) serve() {
	err := c.read()
	c.close()
	c.server.unseat(c)
	<-c.closed
	c.server.options.Logger.Debug("disconnected", "conn", c.id, "error", err)
	c.server.release(c)
}

func (c *conn) read() error {
	budget := rate.NewLimiter(bytesPerSecond, burstBytes)
	for !c.isClosing() {
		cost, err := c.readFrame()
		if err != nil {
			return err
		}
		if wait := budget.ReserveN(time.Now(), min(cost, burstBytes)).Delay(); wait > 0 {
			select {
			case <-time.After(wait):
			case <-c.closing:
			}
		}
	}
	return nil
}

func (c *conn) readFrame() (cost int, err error) {
	_, message, err := c.ws.Reader(context.Background())
	if err != nil {
		return 0, err
	}
	frame := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(frame)
	frame.Reset()
	// One byte too many is enough for the rooms to refuse it.
	if _, err := frame.ReadFrom(io.LimitReader(message, signal.MaxFrame+1)); err != nil {
		return 0, err
	}
	return messageCost + frame.Len() + c.server.receive(c, frame.Bytes()), nil
}
