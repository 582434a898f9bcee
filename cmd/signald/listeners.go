package main

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/turn"
)

// listeners are the TCP ports that players reach. TURN's are nil unless asked for.
type listeners struct {
	web, turnTCP *net.TCPListener
	turnTLS      *net.TCPListener // web, if they share a port
}

// listen opens them all or none. The caller owes a close.
func (c *command) listen() (l listeners, err error) {
	l.web, err = listenTCP(c.Addr)
	if err == nil && c.TURN.TCPAddr != "" {
		l.turnTCP, err = listenTCP(c.TURN.TCPAddr)
	}
	if c.TURN.TLSAddr == c.Addr {
		l.turnTLS = l.web
	} else if err == nil && c.TURN.TLSAddr != "" {
		l.turnTLS, err = listenTCP(c.TURN.TLSAddr)
	}
	if err != nil {
		l.close()
	}
	return l, err
}

func listenTCP(addr string) (*net.TCPListener, error) {
	// signald's own pings find a dead peer, and so does the lifetime of a TURN allocation.
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", addr)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

func (l listeners) close() {
	for _, listener := range []*net.TCPListener{l.web, l.turnTCP, l.turnTLS} {
		if listener != nil {
			_ = listener.Close() // its server may have closed it
		}
	}
}

// serveTURN gives the embedded TURN server its listeners, if any. It returns the HTTP server's.
func (l listeners) serveTURN(lent server.TURN, secure *tls.Config, logger *slog.Logger) (web net.Listener) {
	relay, _ := lent.(*turn.Server) // TURN has listeners only with --turn-addr
	if l.turnTCP != nil {
		relay.ServeTCP(l.turnTCP)
		logger.Info("serving TURN over TCP", "addr", l.turnTCP.Addr().String())
	}
	if l.turnTLS != nil {
		logger.Info("serving TURN over TLS", "addr", l.turnTLS.Addr().String())
	}
	switch {
	case secure == nil:
		return l.web
	case l.turnTLS == l.web:
		return relay.ShareTLS(l.web, secure)
	case l.turnTLS != nil:
		relay.ServeTLS(l.turnTLS, secure)
	}
	return tls.NewListener(l.web, secure)
}
