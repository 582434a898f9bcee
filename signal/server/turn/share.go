package turn

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// ShareTLS is [Server.ServeTLS] on a port that serves HTTPS too, such as 443. Give the
// result to [net/http.Server.Serve], which closes it. That server speaks HTTP/1.1, and its
// time-outs and ConnState hold for each connection until the first byte shows it to be TURN's.
// A request's TLS field is set, but has no details.
func (s *Server) ShareTLS(listener *net.TCPListener, config *tls.Config) net.Listener {
	return sharedListener{listener, s, withProtocols(config, "http/1.1", alpnTURN)}
}

type sharedListener struct {
	*net.TCPListener

	server *Server
	config *tls.Config
}

func (l sharedListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &sharedConn{peekedConn: &peekedConn{Conn: tls.Server(conn, l.config)}, tcp: conn, server: l.server}, nil
}

// sharedConn is a connection as the HTTP server sees it. One of TURN's seems to end before
// its first byte, and goes to the TURN server when the HTTP server has let go of it.
// ALPN cannot tell the two apart, since clients of both may send none.
type sharedConn struct {
	*peekedConn

	tcp      *net.TCPConn
	server   *Server
	sorted   bool // only the reader uses it
	isTURN   atomic.Bool
	handOver sync.Once
}

func (c *sharedConn) Read(p []byte) (int, error) {
	if !c.sorted {
		first, err := c.peek()
		if err != nil {
			return 0, err
		}
		c.sorted = true
		c.isTURN.Store(startsSTUN(first)) // an HTTP method starts with a letter
	}
	if c.isTURN.Load() {
		return 0, io.EOF
	}
	return c.peekedConn.Read(p)
}

func (c *sharedConn) Close() error {
	if !c.isTURN.Load() {
		return c.peekedConn.Close()
	}
	c.handOver.Do(func() {
		_ = c.tcp.SetWriteBuffer(sendBuffer) // a broken socket shows at the first read
		c.server.serveStream(c.peekedConn)
	})
	return nil
}

// peekedConn is a TLS connection whose first byte can be looked at before it is read.
type peekedConn struct {
	*tls.Conn

	unread []byte
}

func (c *peekedConn) peek() (byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), streamTimeout)
	defer cancel()
	if err := c.HandshakeContext(ctx); err != nil {
		return 0, err
	}
	first := make([]byte, 1)
	if _, err := io.ReadFull(c.Conn, first); err != nil {
		return 0, err
	}
	c.unread = first
	return first[0], nil
}

func (c *peekedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
