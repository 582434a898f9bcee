package server

import (
	"bufio"
	"net"
	"net/http"
	"time"
)

const (
	readBuffer = 64 // larger reads bypass it
	// writeBuffer holds any control frame, which is all that the library writes, so
	// that each is one write.
	writeBuffer = 128
)

// hijacker puts the WebSocket on a [socket], with smaller buffers than net/http's.
type hijacker struct {
	http.ResponseWriter

	socket *socket
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	// Gin holds the status line back until it is asked for it.
	if gin, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	_ = conn.SetDeadline(time.Time{}) // a broken socket shows at the first read
	h.socket.attach(conn)
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(h.socket, readBuffer)
	}
	return h.socket, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.socket, writeBuffer)), nil
}
