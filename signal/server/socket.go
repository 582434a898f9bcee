package server

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	chunkSize = 4 << 10
	// sendBuffer bounds what the kernel holds for a client that does not read,
	// which would otherwise grow to megabytes.
	sendBuffer = 128 << 10
	// overrunBytes is more than a message takes, with its framing.
	overrunBytes = 32 << 10
	// finalClose is the first byte of a Close frame.
	finalClose = 0x88
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// socket is what a WebSocket runs on. On plain TCP it reads a whole offer in one
// system call but holds no buffer while it waits, and can write without waiting,
// which spares a relay the waking of another goroutine. Anything else, such as
// TLS, it reads and writes in the ordinary way.
type socket struct {
	net.Conn

	raw syscall.RawConn // nil unless it is plain TCP
	// taken counts the bytes read and not yet paid for. overrun is called when they
	// are too many for one message, as in an endless run of empty fragments.
	taken   atomic.Int64
	overrun func()

	// The WebSocket's read lock guards these.
	fill    func(fd uintptr) bool // fillChunk, bound once
	chunk   *[chunkSize]byte
	unread  []byte // of chunk
	readErr error

	writing   sync.Mutex
	spill     func(fd uintptr) bool // spillUnsent, bound once
	unsent    []byte                // the rest of what offer took, which goes before anything else
	closeSent bool
}

func (s *socket) attach(conn net.Conn) {
	s.Conn = conn
	if secure, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBuffer) // a broken socket shows at the first read
		limitUnsent(tcp)
		if rawSockets && conn == s.Conn {
			s.raw, _ = tcp.SyscallConn()
			s.fill, s.spill = s.fillChunk, s.spillUnsent
		}
	}
}

func (s *socket) Read(p []byte) (n int, err error) {
	if s.taken.Load() >= overrunBytes {
		s.overrun()
	}
	if s.raw == nil {
		n, err = s.Conn.Read(p)
	} else {
		n, err = s.readChunk(p)
	}
	s.taken.Add(int64(n))
	return n, err
}

func (s *socket) readChunk(p []byte) (int, error) {
	if s.chunk == nil {
		if err := s.raw.Read(s.fill); s.chunk == nil {
			return 0, cmp.Or(err, s.readErr, io.EOF)
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	if len(s.unread) == 0 {
		chunks.Put(s.chunk)
		s.chunk, s.unread = nil, nil
	}
	return n, nil
}

func (s *socket) fillChunk(fd uintptr) (done bool) {
	chunk := chunks.Get().(*[chunkSize]byte)
	n, err := readNow(fd, chunk[:])
	if n > 0 {
		s.chunk, s.unread = chunk, chunk[:n]
		return true
	}
	chunks.Put(chunk)
	s.readErr = err
	return err != syscall.EAGAIN //nolint:errorlint // a bare errno
}

// Write sends p, which is whole frames, in one piece, so that the library's frames cannot
// split ours. It drops whatever follows a Close frame (RFC 6455, section 5.5.1): the library
// sends one by itself when the client closes or breaks the protocol, and our writer cannot know.
func (s *socket) Write(p []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closeSent {
		return len(p), nil
	}
	s.closeSent = len(p) > 0 && p[0] == finalClose
	if unsent := s.unsent; unsent != nil {
		s.unsent = nil
		if _, err := s.Conn.Write(unsent); err != nil {
			return 0, err
		}
	}
	return s.Conn.Write(p)
}

// offer writes p if that takes no waiting. If not, the caller owes a Write of rest,
// even an empty one, before it offers more.
func (s *socket) offer(p []byte) (rest []byte, done bool) {
	if s.raw == nil || !s.writing.TryLock() {
		return p, false
	}
	defer s.writing.Unlock()
	if s.closeSent {
		return nil, true
	}
	s.unsent = p
	_ = s.raw.Write(s.spill) // that Write will meet the error again
	if len(s.unsent) == 0 {
		s.unsent = nil
		return nil, true
	}
	s.unsent = bytes.Clone(s.unsent)
	return nil, false
}

func (s *socket) spillUnsent(fd uintptr) (done bool) {
	s.unsent = s.unsent[writeNow(fd, s.unsent):]
	return true
}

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
