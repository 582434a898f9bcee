package server

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/internal/server/frames"
)

// batchBytes is the size past which no more frames join one write.
const batchBytes = 16 << 10

// controlPing is an empty ping of the WebSocket itself (RFC 6455, section 5.5.2).
const controlPing = "\x89\x00"

// claim makes the caller the writer, if there is none: it then owes a flush or a
// write. The caller holds mu.
func (c *conn) claim() bool {
	if c.writing {
		return false
	}
	c.writing, c.wrote = true, c.server.now()
	return true
}

// flush writes what is queued without waiting, and leaves to a goroutine whatever
// takes more. The caller holds no lock.
func (c *conn) flush() {
	batch := c.nextBatch()
	rest, done := c.socket.offer(batch.Bytes())
	if !done {
		go c.write(batch, rest)
		return
	}
	buffers.Put(batch)
	if c.goOn() {
		go c.write(nil, nil)
	}
}

// write sends the rest of a batch, if there is one, and then all that is queued.
func (c *conn) write(batch *bytes.Buffer, rest []byte) {
	for {
		if batch == nil {
			closing := c.isClosing() // asked first, since closing queues a last frame
			batch = c.nextBatch()
			rest = batch.Bytes()
			if closing && len(rest) == 0 {
				break
			}
		}
		_, err := c.socket.Write(rest)
		buffers.Put(batch)
		batch = nil
		if err != nil {
			c.close()
			c.cut()
			break
		}
		if !c.goOn() {
			return
		}
	}
	// The handshake matters: closing a socket with unread input resets it, and
	// the client could lose the last frame.
	_ = c.ws.Close(websocket.StatusNormalClosure, "")
	close(c.closed)
}

// nextBatch frames queued messages itself: the library would need a buffer for
// each connection, and a system call for each message.
func (c *conn) nextBatch() *bytes.Buffer {
	batch := newBuffer()
	c.mu.Lock()
	defer c.mu.Unlock()
	for batch.Len() < batchBytes {
		frame := c.queue.pop()
		if frame == nil {
			break
		}
		batch.Write(appendHeader(batch.AvailableBuffer(), len(frame)))
		batch.Write(frame)
		if frames.KindOf(frame) == frames.Probe {
			c.probed = true
			batch.WriteString(controlPing)
		}
	}
	return batch
}

// appendHeader starts a server's whole binary message (RFC 6455, section 5.2).
func appendHeader(b []byte, size int) []byte {
	const finalBinary, size16, size64 = 0x82, 126, 127
	switch {
	case size < size16:
		return append(b, finalBinary, byte(size))
	case size <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(b, finalBinary, size16), uint16(size))
	}
	return binary.BigEndian.AppendUint64(append(b, finalBinary, size64), uint64(size))
}

// goOn reports whether the writer has more to do. If not, it is the writer no more.
func (c *conn) goOn() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writing = len(c.queue.items) > 0 || c.isClosing()
	if c.writing {
		c.wrote = c.server.now()
	}
	return c.writing
}

// cut makes a closing connection's reads and writes fail now.
func (c *conn) cut() { _ = c.socket.SetDeadline(time.Now()) }
