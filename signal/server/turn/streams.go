package turn

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	pion "github.com/pion/turn/v5"
)

const (
	// A connection waits for its allocation for a few round trips, so these leave room for
	// a school whose players all link at once. The relay ports bound the other connections.
	maxWaiting, maxWaitingPerAddress = 8192, 2048
	// acceptPause is the wait after an error such as a lack of file descriptors.
	acceptPause = 100 * time.Millisecond
	// alpnTURN is TURN's name in a TLS handshake (RFC 7443). Most clients give none.
	alpnTURN = "stun.turn"
)

// ServeTCP also serves clients that connect to listener, for networks that let no UDP out.
// Their relay ports are UDP like any other, under the same limits. It returns at once, and
// [Server.Shutdown] closes listener. Name it in [Options.URLs], as "turn:HOST:PORT?transport=tcp".
func (s *Server) ServeTCP(listener *net.TCPListener) {
	s.accept(listener, func(conn net.Conn) net.Conn { return conn })
}

// ServeTLS is [Server.ServeTCP] within TLS. Its URL is "turns:HOST:PORT?transport=tcp",
// with a host that the certificate names.
func (s *Server) ServeTLS(listener *net.TCPListener, config *tls.Config) {
	config = withProtocols(config, alpnTURN)
	s.accept(listener, func(conn net.Conn) net.Conn { return tls.Server(conn, config) })
}

func withProtocols(config *tls.Config, names ...string) *tls.Config {
	config = config.Clone()
	config.NextProtos = slices.Concat(config.NextProtos, names)
	return config
}

func (s *Server) accept(listener *net.TCPListener, wrap func(net.Conn) net.Conn) {
	end, ok := s.streams.own(listener.Close)
	if !ok {
		return
	}
	go func() {
		defer end()
		for {
			conn, err := listener.AcceptTCP()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(acceptPause)
			default:
				_ = conn.SetWriteBuffer(sendBuffer) // a broken socket shows at the first read
				s.serveStream(wrap(conn))
			}
		}
	}()
}

// serveStream takes conn over, and returns at once.
func (s *Server) serveStream(conn net.Conn) {
	remote := addrPortOf(conn.RemoteAddr())
	stopWaiting, ok := s.streams.wait(remote.Addr())
	if !ok {
		s.refuse(refusedWaiting)
		_ = conn.Close()
		return
	}
	end, ok := s.streams.own(conn.Close)
	if !ok {
		stopWaiting()
		return
	}
	c := &stream{Conn: conn, server: s, remote: remote, stopWaiting: stopWaiting}
	c.end = func() {
		stopWaiting()
		end()
	}
	_ = conn.SetDeadline(time.Now().Add(streamTimeout))
	// pion knows a client by its address alone, which two connections can share. So each
	// gets a pion server of its own, which is one goroutine and ends with it.
	if _, err := pion.NewServer(s.pionConfig(c, c)); err != nil {
		c.end()
	}
}

// streams owns the TCP listeners and their connections, and limits those with no allocation.
type streams struct {
	stopped context.Context
	cancel  context.CancelFunc
	owned   sync.WaitGroup

	mu        sync.Mutex
	waiting   int
	waitingAt map[netip.Addr]int
	// requests is apart from UDP's, which packets with a forged address can use up.
	requests *requestLimiter
}

func newStreams() *streams {
	stopped, cancel := context.WithCancel(context.Background())
	return &streams{stopped: stopped, cancel: cancel, waitingAt: map[netip.Addr]int{}}
}

// own closes a socket at stop or at end, which its reader owes. After stop it closes
// the socket at once, and returns false.
func (t *streams) own(closeSocket func() error) (end func(), ok bool) {
	closeOnce := sync.OnceFunc(func() { _ = closeSocket() }) // nothing is left to do about an error
	t.mu.Lock()
	ok = t.stopped.Err() == nil
	if ok {
		t.owned.Add(1)
	}
	t.mu.Unlock()
	if !ok {
		closeOnce()
		return nil, false
	}
	forget := context.AfterFunc(t.stopped, closeOnce)
	return sync.OnceFunc(func() {
		forget()
		closeOnce()
		t.owned.Done()
	}), true
}

func (t *streams) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancel()
}

// wait counts a connection that has no allocation, until done.
func (t *streams) wait(ip netip.Addr) (done func(), ok bool) {
	address := subscriberOf(ip)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting >= maxWaiting || t.waitingAt[address] >= maxWaitingPerAddress {
		return nil, false
	}
	t.waiting++
	t.waitingAt[address]++
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.waiting--
		t.waitingAt[address]--
		if t.waitingAt[address] == 0 {
			delete(t.waitingAt, address)
		}
	}), true
}

func (t *streams) allowRequest(client netip.AddrPort) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests == nil { // a server with no TCP is spared its size
		t.requests = newRequestLimiter(time.Now())
	}
	return t.requests.allow(client, time.Now())
}
